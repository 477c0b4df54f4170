"""SWE-bench scores a crash as 0. A candidate must not pass because the baseline crashed."""

import json

import pandas as pd
import pytest
from pytest import approx

from labkit import LabkitError, logs, report

SOLVED = set(range(0, 500, 2))


@pytest.fixture
def run(tmp_path):
    def write(name, solved, crashed=(), key="error_ids"):
        crashed = set(crashed)
        lists = {
            "resolved_ids": solved - crashed,
            "unresolved_ids": set(range(500)) - solved - crashed,
            key: crashed,
        }
        lists = {name: [f"repo__{i}-1" for i in tasks] for name, tasks in lists.items()}
        (path := tmp_path / f"{name}.json").write_text(json.dumps({"total_instances": 500} | lists))
        return path

    return write


def by_files(before, after, **options):
    return report.compare(before, after, margin=0.05, **options).results["decision"]


def by_tables(before, after, **options):
    return by_files(logs.read(before), logs.read(after), **options)


def by_scores(before, after, **options):
    made = report.scores([before, after], baseline="before", margin=0.05, **options)
    return made.results["decisions"]["after"]


def by_one_csv(before, after, **options):
    pd.concat(map(logs.read, (before, after))).to_csv(path := before.with_name("runs.csv"))
    made = report.scores(path, baseline="before", margin=0.05, **options)
    return made.results["decisions"]["after"]


@pytest.mark.filterwarnings("ignore:.*not submitted")
@pytest.mark.parametrize("key", ["error_ids", "incomplete_ids"])
@pytest.mark.parametrize("decide", [by_files, by_tables, by_scores, by_one_csv])
def test_a_candidate_that_only_broke_tasks_does_not_pass(run, decide, key):
    # Of the 250 tasks that both ran, 50 broke. The harness's rates are 25% and 40%.
    before = run("before", SOLVED, range(250), key)
    after = run("after", SOLVED - set(range(400, 500)))
    assert decide(before, after) == "undecided"
    assert decide(before, after, missing="drop") == "worse"
    assert decide(before, after, missing="fail") == "better"


def test_the_user_is_told_why_and_how_to_get_the_harnesss_figures(run):
    made = report.compare(run("before", SOLVED, range(250)), run("after", SOLVED), margin=0.05)
    assert "“baseline” has no score on 250 of 500 tasks" in made.verdict
    assert "--missing fail" in made.verdict


def test_crashes_that_cannot_change_the_decision_leave_the_harnesss_figures(run):
    found = report.compare(run("before", SOLVED, [0, 1]), run("after", SOLVED), margin=0.05).results
    assert found["decision"] == "no worse than the margin"
    assert found["means"] == approx({"baseline": 249 / 500, "candidate": 250 / 500})


@pytest.mark.parametrize("missing", [None, "drop", "fail"])
def test_the_candidates_crashes_count_against_it(run, missing):
    pair = run("before", SOLVED), run("after", SOLVED, range(250))
    assert by_files(*pair, missing=missing) == "worse"


def test_a_baseline_that_never_finished_a_run_is_refused(run):
    with pytest.raises(LabkitError, match="Every run of the baseline crashed"):
        by_files(run("before", SOLVED, range(500)), run("after", SOLVED))
