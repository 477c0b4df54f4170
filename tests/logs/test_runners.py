"""What real runners write in awkward cases, cut down to the parts that matter."""

import json
import math
import shutil

import pytest

from labkit import LabkitError, logs

pytestmark = pytest.mark.filterwarnings("error")


def case(name, outcome=""):
    return f'<testcase classname="c" name="{name}">{outcome and f"<{outcome}/>"}</testcase>'


@pytest.fixture
def read(tmp_path):
    def scores(*cases, root="", suite='name="s"', after=""):
        text = f"<testsuites {root}><testsuite {suite}>{''.join(cases)}</testsuite>{after}"
        (tmp_path / "run.xml").write_text(f"{text}</testsuites>")
        table = logs.read(tmp_path)
        return table.groupby(table.task.str.removeprefix("c::")).score.agg(list).to_dict()

    return scores


@pytest.mark.parametrize(
    "names",
    [{"suite": 'name="pytest" tests="3"'}, {"root": 'name="pytest tests"', "suite": 'tests="3"'}],
)
def test_pytests_failed_attempts_are_not_passes(read, names):
    broken, flaky = [case("broken")] * 3 + [case("broken", "failure")], [case("flaky")] * 2
    torn = [case("torn", "failure"), case("torn", "error")]
    assert read(*broken, *flaky, *torn, **names) == {"broken": [0], "flaky": [1], "torn": [0]}


def test_tests_that_share_a_title_each_count(read):
    each = [case("each"), case("each", "failure"), case("each", "failure")]
    with pytest.warns(UserWarning, match="share a title"):
        found = read(case("a"), *each)
    assert found == {"a": [1], "each": [1], "each #2": [0], "each #3": [0]}


@pytest.mark.parametrize("runner", ["go", "pytest"])
def test_a_suite_that_was_run_twice_has_repeats(read, runner):
    twice = [case("a", "failure"), case("b"), case("a"), case("b"), case("once")]
    found = read(*twice, suite=f'name="{runner}" tests="5"')
    assert found == {"a": [0, 1], "b": [1, 1], "once": [1]}


def node(*groups, suites=0, fail=0, cancelled=0):
    """Further groups, and Node's totals. A describe() is among ``suites``, and never ``fail``."""
    body = "".join(f'<testsuite name="s">{group}</testsuite>' for group in groups)
    return f"{body}<!-- suites {suites} --><!-- fail {fail} --><!-- cancelled {cancelled} -->"


@pytest.mark.parametrize(
    "rest",
    [
        node(case("z"), fail=3),
        node(case("z"), suites=2, fail=2),
        node(case("z"), fail=2, cancelled=1),
        node(case("y", "failure"), case("z"), fail=5),
        node(case("z", "failure"), suites=1, fail=4),
    ],
    ids=["subtests", "describe", "a timeout", "two groups of one name", "no group has passed"],
)
def test_node_counts_the_test_that_a_failed_one_is_inside(read, rest):
    found = read(case("a", "failure"), case("b", "failure"), after=rest)
    assert found["a"] == found["b"] == [0] and "z" in found


@pytest.mark.parametrize(
    ("failed", "rest"),
    [
        ("", node(case("z"), fail=1)),
        ("", node(case("z"), cancelled=1)),
        ("ab", node(case("z"), fail=4)),
        ("ab", node(case("z"), suites=1, fail=3)),
    ],
    ids=["alone", "a timeout", "beside failed subtests", "beside a describe with failures"],
)
def test_a_failure_that_node_does_not_mark_is_not_lost(read, failed, rest):
    with pytest.raises(LabkitError, match="fails after its subtests pass"):
        read(case("ok"), *(case(name, "failure") for name in failed), after=rest)


def test_nodes_todo_has_no_score_even_if_it_fails(read):
    found = read(case("a"), case("todo", 'skipped type="todo"/><failure'), after=node(suites=1))
    assert found["a"] == [1] and math.isnan(*found["todo"])


def test_jests_todo_is_not_taken_for_a_pass(read):
    jest = {"root": 'name="jest tests"', "suite": 'tests="2" failures="1" errors="0" skipped="0"'}
    assert read(case("a"), case("b", "failure"), **jest) == {"a": [1], "b": [0]}
    with pytest.raises(LabkitError, match="1 test that never ran"):
        read(case("a"), case("b", "failure"), case("todo"), **jest)
    jest["suite"] = 'tests="0" failures="0" errors="1" skipped="0"'
    assert list(read(case("did not load", "error"), **jest)) == ["did not load"]


def test_pytest_that_was_interrupted_or_collected_nothing_is_refused(read):
    with pytest.raises(LabkitError, match="was stopped"):
        read(case("a"), '<testcase time="0.000"/>')
    with pytest.raises(LabkitError, match="could not collect c::test_a"):
        read(case("test_a", 'error message="collection failure"'))


def test_the_modules_of_one_build_are_one_system(tmp_path):
    for module, name in ["aA", "aC", "bB"]:
        (folder := tmp_path / "build" / module / "reports").mkdir(parents=True, exist_ok=True)
        (folder / f"TEST-{name}.xml").write_text(f"<testsuite>{case(name)}</testsuite>")
    assert logs.read(tmp_path).system.tolist() == ["build"] * 3


def test_a_graders_outage_is_not_the_models_failure(saved):
    outage, wrong = {"pass": False, "metadata": {"graderError": True}}, {"pass": False}
    in_a_set = {"pass": False, "componentResults": [outage, {"pass": True}]}
    results = [
        {
            **{"promptIdx": 0, "testIdx": number, "provider": {"id": "echo"}},
            **{"success": False, "failureReason": 1, "error": "401"},
            "gradingResult": {"pass": False, "componentResults": parts},
        }
        for number, parts in enumerate([[outage], [in_a_set], [outage, wrong], [wrong]])
    ]
    table = logs.read(saved("out.json", {"results": {"results": results}}))
    assert table.score.fillna(-1).tolist() == [-1, -1, 0, 0]


def test_only_the_last_try_of_an_inspect_run_is_read(kept, tmp_path):
    finished = kept("inspect-ai/repeats/*")
    shutil.copy(kept("inspect-ai/stopped/*"), tmp_path / f"2001{finished.name[4:]}")
    shutil.copy(finished, tmp_path)
    assert logs.read(tmp_path).equals(logs.read(finished))


def test_a_cluster_on_inspects_second_standard_error_comes_along(kept, saved):
    log = json.loads(kept("inspect-ai/as-json/*").read_bytes())
    log["results"]["scores"][0]["metrics"]["stderr2"] = {"params": {"cluster": "topic"}}
    for sample in log["samples"]:
        sample["metadata"] = {"topic": sample["id"] % 2}
    assert set(logs.read(saved("log.json", log)).cluster) == {"0", "1"}


def test_a_group_that_weighs_its_subtasks_alike_gets_both_figures(saved, tmp_path):
    for task, scores in {"big": [1] * 9 + [0], "small": [0, 0]}.items():
        lines = [
            json.dumps({"doc_id": i, "filter": "none", "metrics": ["acc"], "acc": score})
            for i, score in enumerate(scores)
        ]
        (tmp_path / f"samples_{task}_2001.jsonl").write_text("\n".join(lines))
    totals = {
        **{"results": {}, "versions": {}, "n-shot": {}, "configs": {"big": {}, "small": {}}},
        "groups": {"all": {"acc,none": 0.45}},
        "group_subtasks": {"all": ["inner", "small"], "inner": ["big"]},
    }
    with pytest.warns(UserWarning, match="the group all is 0.45, but .* is 0.75"):
        logs.read(saved("results_2001.json", totals))
