import copy
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pytest import approx

from labkit.cli import main

ROOT = Path(__file__).parents[2]
LOGS = ROOT / "tests/logs/files"


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["compare", *map(str, arguments)])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def inspect_log(name, outcomes, *, scorer="match", task="sums", tokens=10, ask="Question"):
    """Fill a real log with other samples: a string for each task, with C, I or ! for each epoch."""
    log = json.loads(min(LOGS.glob("inspect-ai/as-json/*")).read_bytes())
    outcomes = outcomes if isinstance(outcomes, dict) else dict(enumerate(outcomes, 1))
    usage = {"mockllm/model": {"total_tokens": tokens, "total_cost": tokens / 1000}}
    blank = {key: copy.copy(log["samples"][0][key]) for key in ("metadata", "store")}
    log["samples"] = [
        blank
        | {
            "id": id_,
            "epoch": epoch,
            "input": f"{ask} {id_}",
            "target": f"{ask} answer",
            "model_usage": usage,
        }
        | (
            {"error": {"message": "Crashed"}}
            if value == "!"
            else {"scores": {scorer: {"value": value}}}
        )
        for id_, values in outcomes.items()
        for epoch, value in enumerate(values, 1)
    ]
    log["eval"] |= {"task": task, "dataset": {}}
    del log["results"]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(log))
    return name


@pytest.mark.parametrize(
    ("after", "status", "decision"),
    [
        (["CC"] * 200, 0, "better"),
        (["CC"] * 180 + ["II"] * 20, 0, "no worse than the margin"),
        (["II"] * 30 + ["CC"] * 150 + ["II"] * 20, 1, "worse"),
        (["II"] * 10 + ["CC"] * 180 + ["II"] * 10, 3, "undecided"),
        (["!!"] * 30 + ["CC"] * 170, 3, "undecided"),
    ],
)
def test_the_exit_status_is_the_decision(compare, after, status, decision):
    logs = inspect_log("a.json", ["CC"] * 180 + ["II"] * 20), inspect_log("b.json", after)
    found, text = compare(*logs, "--margin", 0.03, "--json")
    assert (found, json.loads(text)["decision"]) == (status, decision)
    assert [compare(*logs, "--margin", 0.03, *more)[0] for more in ([], ["--markdown"])] == [
        status
    ] * 2


def test_broken_fixed_flaky_and_missing_tasks_are_kept_apart(compare):
    before = {
        "broke": "CCC",
        "mended": "III",
        "slipped": "CCC",
        "shaky": "CCI",
        "crashed": "CCC",
        "gone": "CCC",
    }
    after = {"broke": "III", "mended": "CCC", "slipped": "CIC", "shaky": "III", "crashed": "II!"}
    logs = inspect_log("a.json", before), inspect_log("b.json", after, tokens=15)
    found = json.loads(compare(*logs, "--margin", 0.05, "--json")[1])
    assert (found["regressed"], found["fixed"]) == (["broke"], ["mended"])
    assert found["flaky"] == ["shaky", "slipped"]
    assert found["missing"] == {"baseline": [], "candidate": ["crashed", "gone"]}
    assert found["difference"] == approx((-1 + 1 - 1 / 3 - 2 / 3 - 1) / 5)
    assert (found["cost_ratio"], found["tokens_ratio"], found["extra_tokens"]) == approx(
        (1.5, 1.5, 5)
    )


def test_the_interval_is_tangos_and_an_open_question_gets_a_size(compare):
    before = inspect_log("a.json", "I" * 6 + "C" * 14)
    after = inspect_log("b.json", "C" * 6 + "II" + "C" * 12)
    found = json.loads(compare(before, after, "--margin", 0.05, "--json")[1])
    assert found["difference_interval"] == approx([-0.085830, 0.457008], abs=1e-6)
    assert f"About {found['more_tasks']} more tasks" in compare(before, after, "--margin", 0.05)[1]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"scorer": "graded"}, "in different ways, by 'match' and 'graded'"),
        ({"task": "products"}, "are of different tasks"),
        ({"ask": "Riddle"}, "are of different tasks"),
    ],
)
def test_logs_of_other_tasks_or_scorers_are_refused(compare, other, message):
    logs = inspect_log("a.json", "C" * 80), inspect_log("b.json", "C" * 80, **other)
    status, text = compare(*logs, "--margin", 0.05)
    assert status == 2 and message in text
    assert compare(*logs, "--margin", 0.05, "--same-tasks")[0] == (2 if "scorer" in other else 0)


def test_tables_need_the_same_tasks_and_can_meet_a_log(compare):
    pd.DataFrame({"id": range(1, 81), "passed": True}).to_csv("same.csv", index=False)
    pd.DataFrame({"id": range(71, 151), "passed": True}).to_csv("other.csv", index=False)
    assert compare("same.csv", inspect_log("b.json", "C" * 80), "--margin", 0.05)[0] == 0
    status, text = compare("same.csv", "other.csv", "--margin", 0.05)
    assert status == 2 and "they share 10" in text


def test_a_run_cannot_pass_the_gate_against_itself(compare):
    status, text = compare(inspect_log("a.json", "C" * 80), "./a.json", "--margin", 0.05)
    assert status == 2 and "are both a.json" in text


def test_a_file_of_several_systems_is_asked_about(compare):
    both = [LOGS / "promptfoo/results.json"] * 2
    status, text = compare(*both, "--margin", 0.05)
    assert status == 2 and "--baseline-system" in text
    chosen = ["--baseline-system", "plain", "--candidate-system", "polite", "--json"]
    found = json.loads(compare(*both, "--margin", 0.05, *chosen)[1])
    assert (found["regressed"], len(found["fixed"])) == (["exact"], 2)


def test_instances_that_neither_side_submitted_do_not_thin_out_a_loss(compare):
    ids = [f"one__repo-{i}" for i in range(500)]
    for name, resolved in [("a.json", 30), ("b.json", 20)]:
        lists = {"resolved_ids": ids[:resolved], "unresolved_ids": ids[resolved:50]}
        Path(name).write_text(
            json.dumps({"total_instances": 500, **lists, "incomplete_ids": ids[50:]})
        )
    status, text = compare("a.json", "b.json", "--margin", 0.05, "--json")
    assert (status, json.loads(text)["difference"]) == (1, approx(-0.2))


def test_names_stay_text_in_a_comment(compare):
    names = ["@team #1 <img src=x>", "```\n# Heading", "a | b </details> [x](y)", "`" * 9]
    many = [f"task-{i}-{'x' * 300}" for i in range(400)]
    logs = [inspect_log(f"<b>{v}.json", dict.fromkeys(names + many, v)) for v in "CI"]
    text = compare(*logs, "--margin", 0.05, "--markdown")[1]
    tokens = MarkdownIt().enable("table").parse(text)
    fenced = "".join(token.content for token in tokens if token.type == "fence")
    outside = "".join(token.content for token in tokens if token.type != "fence")
    assert all(name.replace("\n", " ") in fenced for name in names)
    assert not re.search(r"@team|Heading|<img|<b>|\[x\]", outside) and len(text) < 65_536


def test_the_guides_commands_give_what_it_shows(compare):
    guide = (ROOT / "book/guides/gate.md").read_text("utf-8")
    inspect_log("logs/before/run.json", ["CCC"] * 150 + ["CCI"] * 10 + ["III"] * 40)
    after = ["III"] * 2 + ["CCC"] * 152 + ["CCI"] * 6 + ["CCC"] * 3 + ["III"] * 37
    inspect_log("logs/after/run.json", after, tokens=8)
    commands = re.findall(r"labkit compare (logs/[^>|\n]*)", guide)
    results = [compare(*shlex.split(command, comments=True)) for command in commands]
    assert [status for status, _ in results] == [0] * len(commands) and len(commands) > 2
    assert re.search(r"```text\n(.*?)\n```", guide, re.S)[1] in results[0][1]


def test_shares_in_one_table_and_points_in_the_other_are_refused(compare):
    for name, score in [("a.csv", 0.8), ("b.csv", 80)]:
        pd.DataFrame({"task": range(9), "score": score}).to_csv(name, index=False)
    status, text = compare("a.csv", "b.csv", "--margin", 0.05)
    assert status == 2 and "Put them on one scale" in text


def test_runs_and_clusters_in_one_file_alone_are_supplied_for_the_other(compare):
    rows = pd.DataFrame({"task": [*range(40)] * 2, "score": [1] * 40 + [0] * 40})
    rows.to_csv("b.csv", index=False)
    rows.assign(run=rows.score, cluster=rows.task % 8, score=1).to_csv("a.csv", index=False)
    found = json.loads(compare("a.csv", "b.csv", "--margin", 0.05, "--json")[1])
    assert (found["difference"], found["n_clusters"]) == (-0.5, 8)


def test_a_fault_in_labkit_is_not_the_status_for_worse(compare, monkeypatch):
    monkeypatch.setattr("labkit.report.compare", lambda *_, **__: 1 / 0)
    status, printed = compare("a.csv", "b.csv", "--margin", 0.1)
    assert status == 2 and "ZeroDivisionError" in printed and "Nothing was decided" in printed


def test_with_no_task_scored_on_both_sides_the_verdict_says_so(compare):
    Path("a.csv").write_text("task,score\nx,1\ny,0\n")
    Path("b.csv").write_text("task,score\nx,\ny,\n")
    status, printed = compare("a.csv", "b.csv", "--margin", 0.1, "--missing", "drop")
    assert status == 3 and "No task has a score from both" in " ".join(printed.split())


def test_the_systems_of_one_file_are_offered_under_names_that_work(compare):
    both = [LOGS / "promptfoo/results.json"] * 2
    said = " ".join(compare(*both, "--margin", 0.1)[1].split())
    before, after = re.search(r"holds '(.*?)' and '(.*?)'", said).groups()
    names = ["--baseline-system", before, "--candidate-system", after]
    assert (before, after) == ("echo: plain", "echo: polite")
    assert compare(*both, "--margin", 0.1, *names)[0] == 3
