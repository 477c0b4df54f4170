"""Expected values come from the toys' scripts, and from the figures that each harness printed."""

import os
from math import comb, nan
from pathlib import Path

import pytest
from pytest import approx

from labkit import LabkitError, logs

pytestmark = pytest.mark.filterwarnings("error")


def runs(table, column="score"):
    return table.sort_values("run").groupby("task")[column].agg(list).to_dict()


def test_inspects_epochs_are_repeats_and_a_crash_has_no_score(written_by):
    table = logs.read(written_by("inspect-ai") / "repeats")
    expected = {"1": [1, 1], "2": [1, 1], "3": [1, 0], "4": [0, 0], "5": [1, nan], "6": [nan, nan]}
    assert runs(table) == {task: approx(values, nan_ok=True) for task, values in expected.items()}
    assert table.groupby("task").score.mean().mean() == approx(0.7)
    assert (table.status == "error").tolist() == table.score.isna().tolist()
    assert table.error.dropna().str.contains("The tool crashed").tolist() == [True] * 3
    assert (set(table.system), set(table.tokens)) == ({"mockllm/model"}, {10})
    assert table.cost.isna().all() and table.cluster.isna().all()


def test_inspects_two_formats_give_one_table(written_by):
    archive, document = (logs.read(written_by("inspect-ai") / n) for n in ("repeats", "as-json"))
    assert archive[archive.task != "6"].reset_index(drop=True).equals(document)


@pytest.mark.parametrize(
    ("scorer", "mean"), [("includes", 0.75), ("style.tidy", 0.5), ("style.brief", 0.25)]
)
def test_several_scorers_are_listed_and_each_can_be_chosen(written_by, scorer, mean):
    folder = written_by("inspect-ai") / "scorers"
    with pytest.raises(LabkitError, match=f"--scorer.*'{scorer}'"):
        logs.read(folder)
    table = logs.read(folder, scorer=scorer)
    assert (len(table), table.score.mean()) == (4, mean)


def test_a_headline_that_is_not_the_mean_is_explained(written_by):
    with pytest.warns(UserWarning, match=r"is 0\.75, but .* is 0\.625\. .* by 'max'"):
        logs.read(written_by("inspect-ai") / "best-epoch")


@pytest.mark.parametrize(("name", "code"), [("unscored", "no-scores"), ("stopped", "unfinished")])
def test_an_inspect_log_with_nothing_to_report_is_refused(written_by, name, code):
    with pytest.raises(LabkitError) as refusal:
        logs.read(written_by("inspect-ai") / name)
    assert refusal.value.code == code


@pytest.mark.parametrize("pattern", ["dummy", "dummy/results_*"])
def test_lm_evals_filters_are_scorers_and_its_subtasks_are_clusters(written_by, pattern):
    (path,) = written_by("lm-eval").glob(pattern)
    with pytest.raises(LabkitError, match="'exact_match,strict', 'exact_match,flexible'"):
        logs.read(path)
    table = logs.read(path, scorer="flexible")
    assert table.groupby("cluster").score.mean().to_dict() == {"greet": 0.75, "part": 0.5}
    assert (table.task.nunique(), set(table.run), set(table.system)) == (6, {1}, {"dummy"})
    assert logs.read(path, scorer="exact_match,strict").score.tolist() == [0] * 6


def test_promptfoos_repeats_share_a_task_and_a_failed_assertion_is_no_crash(written_by):
    with pytest.warns(UserWarning, match="crashed as not passed") as said:
        table = logs.read(written_by("promptfoo"))
    assert "is 0.25, but the mean over the tasks here is 0.3333" in str(said[0].message)
    scored, crashed = table[table.status == "scored"], table[table.status == "error"]
    assert {name: runs(rows) for name, rows in scored.groupby("system")} == {
        "echo: plain": {"exact": [1, 1], "manners": [0, 0], '{"word": "three"}': [0, 0]},
        "echo: polite": {"exact": [0, 0], "manners": [1, 1], '{"word": "three"}': [1, 1]},
    }
    assert scored.error.isna().all() and crashed.score.isna().all()
    assert crashed.task.tolist() == ["crash"] * 4
    assert 0.5 in logs.read(written_by("promptfoo"), scorer="score").score.tolist()


def test_junit_keeps_failures_crashes_and_skips_apart(written_by):
    table = logs.read(written_by("pytest") / "junit.xml").set_index("task")
    table.index = table.index.str.removeprefix("pytest_toy::test_")
    assert table.score.dropna().to_dict() == {"passes[1]": 1, "passes[2]": 1, "fails": 0}
    assert table.status[table.score.isna()].to_dict() == {
        "crashes": "error",
        "is_skipped": "skipped",
    }
    assert "No database" in table.error["crashes"] and set(table.system) == {"junit"}


def test_terminal_benchs_attempts_are_repeats_and_its_lists_are_not_swe_benchs(written_by):
    for given in (written_by("terminal-bench"), written_by("terminal-bench") / "results.json"):
        table = logs.read(given)
        assert runs(table) == {"steady": [1, 1], "flaky": [1, 0], "crashes": [0, 0]}
        assert (set(table.harness), set(table.system)) == ({"Terminal-Bench"}, {"bot small"})
        assert table.error.dropna().tolist() == ["test_timeout"]


def test_harbor_leaves_out_the_rewards_that_it_calls_invalid(written_by):
    table = logs.read(written_by("harbor"))
    assert runs(table[table.status == "scored"]) == {"steady": [1, 1], "slow": [1, 0]}
    assert table.task[table.score.isna()].tolist() == ["throttled"] * 2


def test_swe_benchs_own_report_keeps_each_kind_of_failure_apart(written_by):
    with pytest.warns(UserWarning, match="1 of 5 instances were not submitted"):
        table = logs.read(written_by("swebench"))
    assert table.score.tolist() == [1, 0, 0, 0, 0]
    assert table.status.tolist() == ["scored", "scored", "scored", "error", "skipped"]


@pytest.fixture
def published():
    """A copy of ``tests/data`` in evaleval/every_eval_ever, whose files real models produced."""
    if "LABKIT_EXAMPLE_LOGS" not in os.environ:
        pytest.skip("LABKIT_EXAMPLE_LOGS names no folder of published logs.")
    return Path(os.environ["LABKIT_EXAMPLE_LOGS"])


def test_published_logs_match_their_headlines(published):
    table = logs.read(published / "inspect")
    assert table.groupby("system").score.agg(["sum", "size"]).values.tolist() == [[5, 5], [1, 3]]
    with pytest.warns(UserWarning, match="has 10 of the run's 5,000 documents"):
        table = logs.read(min(published.glob("lm-eval/samples_*")))
    assert table.score.tolist() == [0] * 10


@pytest.mark.public_data("tau_bench")
def test_tau_benchs_published_pass_rates():
    table = logs.read(Path(os.environ["LABKIT_DATA"], "tau_bench"))
    passes = table.groupby("task").score.sum().astype(int)
    rates = [sum(comb(c, k) / comb(4, k) for c in passes) / 50 for k in (1, 2, 3, 4)]
    assert rates == approx([0.420, 0.273, 0.220, 0.200], abs=0.0005)
    assert table.cost.isna().all() and set(table.run) == {1, 2, 3, 4}
