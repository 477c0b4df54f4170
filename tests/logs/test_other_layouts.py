"""Older releases, other runners, files with only the essential fields, and mixed folders."""

import json

import pytest

from labkit import LabkitError, logs, report

pytestmark = pytest.mark.filterwarnings("error")

TRIALS = [{"task_id": task, "trial": 0, "reward": task % 2} for task in range(6)]
PROMPTFOO = [{"testIdx": i, "promptIdx": 0, "provider": {"id": "p"}, "success": i} for i in (0, 1)]


def inspect_log(scores):
    samples = [{"id": value, "epoch": 1, **scores({"value": value})} for value in "IC"]
    return {"status": "success", "eval": {"task": "t", "model": "m"}, "samples": samples}


@pytest.mark.parametrize(
    "document",
    [
        inspect_log(lambda score: {"scores": {"match": score}}),
        inspect_log(lambda score: {"score": score}),
        {"results": {"results": PROMPTFOO}},
        {"results": {"results": [run | {"vars": {"q": run["testIdx"]}} for run in PROMPTFOO]}},
        {"unresolved_ids": ["a__b-1"], "resolved_ids": ["a__b-2"]},
        [{"task_id": i, "reward": i, "traj": []} for i in (0, 1)],
    ],
)
def test_a_log_needs_only_its_tasks_and_scores(saved, document):
    table = logs.read(saved("log.json", document))
    assert (table.task.nunique(), table.score.tolist()) == (2, [0, 1])


def test_lm_eval_lines_that_do_not_name_their_filter_are_not_repeats(saved):
    totals = {"alias": "t", "acc,strict": 0.0, "acc,flexible": 0.5}
    results = {"results": {"t": totals}, "versions": {}, "n-shot": {}, "configs": {"t": {}}}
    folder = saved("results_2024-05-01.json", results).parent
    lines = [
        {"doc_id": doc, "target": 3, "filtered_resps": [], "acc": score}
        for doc, score in [(0, 0), (1, 0), (0, 1), (1, 0)]
    ]
    (folder / "samples_t_2024-05-01.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert logs.read(folder, scorer="flexible").score.tolist() == [1, 0]
    with pytest.raises(LabkitError, match=r": 'acc,strict', 'acc,flexible'\."):
        logs.read(folder)


def test_junit_keeps_tests_outside_suites_and_does_not_pass_disabled_ones(tmp_path):
    (tmp_path / "run.xml").write_text(
        """<testsuites><testcase classname="test" name="alone"><failure/></testcase>
        <testsuite name="add"><testcase classname="test" name="works"/></testsuite>
        <testsuite name="sort"><testcase classname="test" name="works"><failure/></testcase>
        <testcase name="off" status="notrun" result="suppressed"/></testsuite></testsuites>"""
    )
    assert logs.read(tmp_path).set_index("task").score.fillna(-1).to_dict() == {
        "test::alone": 0,
        "add::test::works": 1,
        "sort::test::works": 0,
        "sort::off": -1,
    }


def test_a_table_with_terminal_benchs_keys_keeps_its_systems(saved):
    rows = [{"task_id": t, "model": m, "is_resolved": m == "a"} for t in "xyz" for m in "ab"]
    with pytest.raises(LabkitError) as refusal:
        logs.read(saved("mine.json", {"results": rows}))
    assert refusal.value.code == "not-a-log"


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("SWE-bench's leaderboard", {"no_generation": ["a__b-1"], "resolved": ["a__b-2"]}),
        (
            "release of promptfoo",
            {
                "results": {
                    "results": [dict.fromkeys(["provider", "vars", "success", "namedScores"])]
                }
            },
        ),
    ],
)
def test_a_layout_that_is_not_read_is_named(saved, name, document):
    with pytest.raises(LabkitError, match=name):
        logs.read(saved("theirs.json", document))


def test_naming_a_column_does_not_get_a_failed_grading_averaged(saved):
    path = saved("theirs.json", [{"question_id": 1, "judgment": "", "score": -1, "turn": 1}])
    for source in (path, path.parent):
        with pytest.raises(LabkitError, match="is from MT-Bench"):
            report.scores(source, task="question_id")


def test_tables_beside_logs_are_read_or_named(saved):
    log = saved("runs/agent.json", TRIALS)
    (log.parent / "mine.csv").write_text("task,score\n" + "".join(f"{t},1\n" for t in range(6)))
    (log.parent / "questions.csv").write_text("id,low,high\n0,1,2\n1,2,3\n")
    made = report.scores(log.parent)
    assert made.results["leader"] == "mine"
    assert "2 systems on 6 tasks" in str(made) and "Left out questions.csv" in made.to_html()
    assert "mine.csv and questions.csv" in report.compare(log, log.parent, margin=0.1).to_html()


def test_promptfoos_names_hold_no_credentials_and_still_tell_its_tests_apart(saved):
    results = [
        {
            "promptIdx": 0,
            "testIdx": number,
            "provider": {"id": "https://me:secret@host.example/secret?key=secret"},
            "vars": {
                "keyword": "A",
                "apiKey": f"secret-{number}",
                "user": dict.fromkeys(["token", "api_keys", "cookies", "accessTokens"], "secret"),
            },
            "success": True,
        }
        for number in range(2)
    ]
    table = logs.read(saved("out.json", {"results": {"results": results}}))
    assert set(table.system) == {"https://host.example"}
    assert table.task.nunique() == 2
    assert table.task.str.startswith('{"keyword": "A", "user": {}} [').all()
    assert "secret" not in table.to_csv()
