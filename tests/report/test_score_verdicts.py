"""What the report on scores says about runs with repeats, crashes, clusters and other scales."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from labkit import LabkitError, report

CASES = Path(__file__).with_name("cases")
LOGS = Path(__file__).parents[1] / "logs/files"
GATE = {"baseline": "old", "margin": 0.05}
RANK = ["worse", "undecided", "no worse than the margin", "better"]


def long(**systems):
    """Make a table from an array of tasks by runs for each system."""
    return pd.DataFrame(
        {"task": task, "system": name, "run": run, "score": score}
        for name, runs in systems.items()
        for (task, run), score in np.ndenumerate(np.array(runs, float).reshape(len(runs), -1))
    )


def decision(table, **options):
    return report.scores(table, **GATE | options).results["decisions"]["new"]


def test_one_failed_run_does_not_turn_undecided_into_no_worse():
    new = np.ones((50, 3))
    assert decision(long(old=new, new=new)) == "undecided"
    new[0, 0] = 0
    (found,) = report.scores(long(old=np.ones((50, 3)), new=new), **GATE).results["comparisons"]
    assert found["decision"] == "undecided"
    assert found["difference_interval"] == approx([-0.077539, 0.065157], abs=1e-6)
    assert decision(CASES / "rare-breaks.csv") == "undecided"


@pytest.mark.parametrize("seed", range(4))
def test_a_failure_or_a_crash_in_place_of_a_pass_never_improves_the_decision(seed):
    rng = np.random.default_rng(seed)
    old, new = (rng.random((40, 2)) < 0.8).astype(float), np.ones((40, 2))
    ranks = []
    for cells in rng.permutation(80).reshape(20, 4):
        new.flat[cells] = np.nan if rng.random() < 0.2 else 0
        ranks.append(RANK.index(decision(long(old=old, new=new), margin=0.1)))
    assert ranks == sorted(ranks, reverse=True) and ranks[0] > ranks[-1]


def test_crashing_on_most_tasks_does_not_pay():
    made = report.scores(CASES / "crashes-win.csv", **GATE)
    assert made.results["decisions"] == {"new": "undecided"}
    for words in ("30 of 50 tasks", "--missing fail", "--missing drop"):
        assert words in made.verdict
    assert "+25" not in made.verdict
    assert decision(CASES / "crashes-win.csv", missing="fail") == "worse"
    board = report.scores(CASES / "mostly-crashed.csv")
    assert board.results["leader"] is None and board.verdict.startswith("No leader")


def test_a_decision_that_no_missing_score_could_change_stands():
    made = report.scores(long(old=[0] * 60, new=[1] * 57 + [np.nan] * 3), **GATE)
    assert made.results["decisions"] == {"new": "better"}
    assert "wherever those scores lie" in " ".join(str(made).split())
    # A crash of the baseline's is not counted against it either.
    assert decision(long(old=[1] * 160 + [np.nan] * 40, new=[1] * 160 + [0] * 40)) == "undecided"


def test_a_gain_in_one_repository_is_not_a_gain_in_general():
    made = report.scores(CASES / "one-repo.csv")
    assert made.results["rivals"] == ["old"] and "6 clusters are too few" in made.verdict
    assert "by 16.7 points" in made.verdict
    assert "beats “old”" in report.scores(CASES / "one-repo.csv", no_cluster=True).verdict
    alone = report.scores(CASES / "one-repo.csv", no_cluster=True, **GATE).verdict
    gap = alone[alone.index("+16.7 points (") :]
    assert made.verdict.endswith(gap)
    gated = report.scores(CASES / "one-repo.csv", **GATE).verdict
    assert gated.endswith(f"--no-cluster gives “better”, with “new” at {gap}")


def test_a_tiny_run_with_a_gap_shows_the_interval_that_decides_and_promises_no_power():
    made = report.scores(long(old=[0, 0, 0, 1, 0], new=[1, 1, 1, 1, np.nan]), **GATE)
    assert "from +60.0 points to +80.0 points, and its interval from -" in made.verdict
    assert made.results["comparisons"][0]["detectable"] is None


def test_with_few_clusters_the_gap_to_a_distant_system_is_shown():
    systems = {f"s{k}": np.arange(120) // 4 >= k for k in range(13)}
    made = report.scores(long(**systems).assign(cluster=lambda table: table.task % 4))
    assert "“s12” by 40.0 points" in made.verdict and "cannot be told" not in made.verdict


@pytest.mark.parametrize(
    "header",
    ["latency", "Latency (ms)", "total_cost", "errorRate", "seconds", "wall_clock_s", "runtime"],
)
def test_less_of_a_cost_or_a_delay_is_better(header):
    table = long(fast=np.arange(20) + 11.5, slow=np.arange(20) * 1.1 + 30)
    table = table.rename(columns={"score": header})
    made = report.scores(table, score=header)
    assert made.results["leader"] == "fast" and "Lower scores count as better" in made.verdict
    assert report.scores(table, score=header, lower_is_better=False).results["leader"] == "slow"


@pytest.mark.parametrize(
    "header",
    [
        *("tokens_per_second", "error_free", "on_time", "steps", "n_turns", "toolCalls"),
        *("attempts", "lines_changed", "peak_mb", "attack_success", "refusal_rate"),
        *("leaked", "violated", "regressed", "flagged", "blocked", "has_typo", "isRude", "pii"),
    ],
)
def test_a_header_that_could_go_either_way_is_asked_about(header):
    table = long(a=[1, 0], b=[0, 1]).rename(columns={"score": header})
    with pytest.raises(LabkitError, match="--lower-is-better or --higher-is-better"):
        report.scores(table, score=header)


@pytest.mark.parametrize(
    "header",
    ["is_correct", "succeeded", "tests_passed", "model_graded_qa", "is_helpful", "issue_resolved"],
)
def test_an_event_that_is_plainly_wanted_is_not_asked_about(header):
    table = long(a=[0, 0], b=[1, 1]).rename(columns={"score": header})
    assert report.scores(table, score=header).results["leader"] == "b"


def test_an_amount_with_an_unknown_header_is_asked_about_but_a_mark_is_not():
    amounts = long(a=[12.5, 30], b=[14, 41])
    with pytest.raises(LabkitError, match="Is more of 'watts' better or worse"):
        report.scores(amounts.rename(columns={"score": "watts"}), score="watts")
    for table, header in [(amounts, "judge_points"), (long(a=[1, 3], b=[4, 5]), "tone")]:
        made = report.scores(table.rename(columns={"score": header}), score=header)
        assert made.results["leader"] == "b"


def test_runs_that_crashed_and_left_no_row_do_not_pay():
    # Each system fails two runs of three on half of the tasks, and the new one logs no failure.
    rows = [(t, s, r, t % 2 or r == 0) for t in range(60) for s in ("old", "new") for r in range(3)]
    table = pd.DataFrame(rows, columns=["task", "system", "run", "score"]).astype({"score": int})
    table = table[(table.system == "old") | (table.score == 1)]
    made = {m: report.scores(table, baseline="old", missing=m) for m in (None, "drop", "fail")}
    assert made[None].results["decisions"] == {"new": "undecided"}
    assert "“new” has no score on 60 runs" in made[None].verdict
    assert made["drop"].results["decisions"] == {"new": "better"}
    assert made["fail"].results["means"] == pytest.approx({"old": 2 / 3, "new": 2 / 3})


def test_minus_one_among_marks_is_a_missing_score_unless_the_bounds_hold_it():
    table = long(a=[8, 9, -1, 10], b=[1, 5, 6, 8])
    made = report.scores(table)
    assert made.results["means"] == {"a": 9, "b": 5} and "Took -1, in 1 row" in str(made)
    assert report.scores(table, bounds=(-1, 10)).results["means"]["a"] == 6.5
    with pytest.raises(LabkitError, match=r"row 3.*'-1' could be a score, or.*--bounds LOW HIGH"):
        report.scores(long(a=[8, 9, -1, 10], b=[0, 5, 6, 8]))
    assert report.scores(long(a=[1, 0, -1, 1])).results["means"] == {"a": 0.25}


@pytest.mark.parametrize(("penalty", "rewards"), [(-1, [10, 10, 10]), (-100, [240, 300, 270])])
def test_a_penalty_among_rewards_is_not_taken_for_a_missing_score(penalty, rewards):
    table = long(a=[*rewards, penalty])
    with pytest.raises(LabkitError, match="could be a score, or stand for a missing one"):
        report.scores(table)
    found = report.scores(table, bounds=(penalty, float("inf"))).results
    assert found["means"] == {"a": (sum(rewards) + penalty) / 4}


def test_a_margin_in_points_is_refused_for_percentages():
    with pytest.raises(LabkitError, match=r"write 0\.05 for 5 points"):
        report.scores(CASES / "percent-margin.csv", baseline="old", margin=5)


@pytest.mark.parametrize(("top", "margin"), [(5, 0.2), (100, 5), (37.5, 2)])
def test_on_other_scales_a_rare_fall_is_allowed_for(top, margin):
    old = [top] * 19 + [0]
    assert decision(long(old=old, new=[0.8 * top, *old[1:]]), margin=margin) == "undecided"


def test_given_bounds_are_used_and_checked():
    table = long(old=[3.5] * 50, new=[3.5] * 50)
    (found,) = report.scores(table, baseline="old", bounds=(1, 5)).results["comparisons"]
    assert found["difference_interval"] == approx([-4 * 0.071348, 4 * 0.071348], abs=1e-5)
    with pytest.raises(LabkitError, match="outside the bounds"):
        report.scores(table, bounds=(0, 3))


def test_the_tasks_section_gives_pass_k_and_the_tasks_that_say_nothing():
    passes = np.arange(5) < np.array([5, 4, 3, 0])[:, None]
    found = report.scores(long(a=passes[:, [0, 4]], b=passes[:, :2])).results["tasks"]
    assert (found["k"], found["pass_all_k"]) == (2, {"b": 0.75, "a": 0.25})
    assert (found["all_pass"], found["all_fail"], found["suspect"]) == (["0"], ["3"], [])


def test_a_task_that_only_weak_systems_pass_is_suspect():
    systems = {f"s{k}": [k < 4, *(np.arange(24) < 3 * k)] for k in range(8)}
    made = report.scores(long(**systems))
    assert made.results["tasks"]["suspect"] == ["0"]
    assert "Stronger systems do worse on “0”" in " ".join(str(made).split())


def test_logs_are_read_directly_and_beside_tables(tmp_path):
    mine = tmp_path / "mine.csv"
    mine.write_text("task,score\n" + "".join(f"{task},pass\n" for task in range(1, 7)))
    made = report.scores([LOGS / "inspect-ai/repeats", mine])
    assert made.results["means"] == approx({"mine": 1, "mockllm/model": 0.7})
    assert "crashed as not passed" in " ".join(report.scores(LOGS / "promptfoo").results["notes"])
    subtasks = report.scores(LOGS / "lm-eval", scorer="flexible").results
    assert (subtasks["means"], subtasks["n_clusters"]) == (approx({"dummy": 4 / 6}), 2)


def test_a_log_is_never_replaced_by_its_page(tmp_path):
    shutil.copy(LOGS / "pytest/junit.xml", tmp_path)
    with pytest.raises(LabkitError, match="the data itself"):
        report.scores(tmp_path).save(tmp_path / "junit.xml", force=True)


def test_one_system_on_too_few_clusters_is_told_why_it_has_no_interval():
    table = pd.DataFrame({"task": range(6), "score": [1, 1, 0] * 2, "cluster": [*"aaabbb"]})
    verdict = report.scores(table).verdict
    assert "It has no interval" in verdict
    # Wilson's interval for 4 of 6.
    assert "--no-cluster gives 66.7% (30.0% to 90.3%)" in verdict
