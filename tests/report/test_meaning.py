"""What a table means is read rightly or asked about: totals, other measures, codes and gaps."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from labkit import LabkitError, course, report, stats

LONG = "task,system,score t1,old,1 t2,old,1 t3,old,0 t1,new,1 t2,new,1 t3,new,1"
WIDE = "task,old,new t1,1,1 t2,1,1 t3,0,1"


@pytest.mark.parametrize(
    "rows",
    [
        f"{LONG} Total,old,2 Total,new,3",
        f"{LONG} Total,,5",
        f"{LONG} old\xa0Total,old,2 new\xa0Total,new,3",
        f"{LONG} t1,mean,1 t2,mean,1 t3,mean,0.5",
        LONG.replace("t3,old,0", "t3,old,0 Subtotal,old,2") + " Subtotal,new,3",
        f"{WIDE} Total:,2,3 Average,67%,100% SD,0.58,0",
        f"{WIDE} Total,2/3,3/3",
        f"{WIDE} Total,,",
        WIDE.replace("new ", "new Mean,0.67,1 "),
        "task,old,new,Total t1,1,1,2 t2,1,1,2 t3,0,1,1 Total,2,3,5",
        "system,t1,t2,t3,mean old,1,1,0,0.667 new,1,1,1,1",
        "task,old,new t1,pass,pass t2,pass,pass t3,fail,pass Total,2,3",
    ],
)
def test_totals_are_left_out_wherever_they_stand(typed, rows):
    found = typed("scores", rows).results
    assert (found["means"], found["n_tasks"]) == (approx({"new": 1, "old": 2 / 3}), 3)
    assert any("summary of the rest" in note for note in found["notes"])


def test_a_rounded_average_of_measurements_is_left_out(typed):
    found = typed("scores", "task,x,y a,3.5,2 b,4.1,7 c,2.2,4 Average,3.27,4.33").results
    assert found["means"] == approx({"x": 9.8 / 3, "y": 13 / 3})


@pytest.mark.parametrize(
    ("rows", "means"),
    [
        ("task,old,new sort,1,1 split,1,1 join,1,1 merge,1,1 sum,1,0", {"old": 1, "new": 0.8}),
        ("task,old,new max,1,1 median,1,1 sort,1,1 zip,1,0", {"old": 1, "new": 0.75}),
        ("task,old,new a,0.2,0.3 b,0.4,0.3 mean,0.6,0.6", {"old": 0.4, "new": 0.4}),
        ("system,sort,join,sum old,1,1,1 new,1,1,0", {"old": 1, "new": 2 / 3}),
    ],
)
def test_a_task_with_the_name_of_a_total_is_kept(typed, rows, means):
    assert typed("scores", rows).results["means"] == approx(means)


@pytest.mark.parametrize(
    "rows", ["task,x,y a,1,0 b,0,0 sum,1,0", "task,x,y a,3,2 b,4,7 c,2,4 Total,30,40"]
)
def test_a_row_that_may_or_may_not_be_a_total_is_asked_about(typed, rows):
    with pytest.raises(LabkitError, match="could be data, or a summary"):
        typed("scores", rows)


def test_a_total_by_another_name_is_asked_about(typed):
    with pytest.raises(LabkitError, match="row 5: 'Gesamt' is the sum of the rest"):
        typed("scores", f"{WIDE} Gesamt,2,3")


def test_a_rubric_may_ask_for_an_overall_score(typed):
    found = typed("ratings", "unit,rater,tone,overall a,x,1,2 a,y,1,2 b,x,4,5 b,y,4,3").results
    assert set(found["item_alpha"]) == {"tone", "overall"}


@pytest.mark.parametrize(
    ("which", "rows", "total", "key"),
    [
        (
            "ledger",
            "item,escalated,work_cost,handoff_cost a,no,10,0 b,yes,30,8",
            "Total,,40,8",
            "span",
        ),
        (
            "judge",
            "item,verdict,truth a,pass,pass b,pass,fail c,fail,fail",
            "Total,2,1",
            "raw_pass_rate",
        ),
        ("votes", "item,truth,x,y a,A,A,B b,B,B,B", "Total,,2,1", "juror_accuracy"),
        ("ratings", "unit,x,y a,1,2 b,4,4 c,5,3", "Mean,3.33,3", "alpha"),
    ],
)
def test_every_kind_leaves_out_a_total(typed, which, rows, total, key):
    assert typed(which, f"{rows} {total}").results[key] == typed(which, rows).results[key]


@pytest.mark.parametrize(
    ("which", "rows", "named"),
    [
        ("scores", "task,old,new,old_cost,new_cost a,1,0,1.2,1.9 b,0,1,1.4,1.7", "'old_cost'"),
        ("scores", "task,old,new,diff a,1,0,-1 b,0,1,1", "'diff'"),
        ("scores", "task,old,new,latencyMs a,1,0,0.2 b,0,1,0.4", "'latencyMs'"),
        ("scores", "task,old,new,z a,1,0,2 b,0,1,3 c,1,1,2", "'z'"),
        ("scores", "system,t1,t2,total_tokens old,1,0,200 new,1,1,300", "'total_tokens'"),
        ("ratings", "unit,ann,bob,minutes a,1,1,5 b,2,2,3 c,5,5,4", "'minutes'"),
        ("ratings", "unit,ann,bob,z a,1,1,9 b,2,2,7 c,5,5,8", "'z'"),
        ("votes", "item,x,y,seconds a,1,1,2 b,2,2,1", "'seconds'"),
    ],
)
def test_a_column_of_costs_or_times_is_not_taken_for_scores(typed, which, rows, named):
    with pytest.raises(LabkitError, match=f"{named}.*--wide"):
        typed(which, rows)


def test_names_that_only_resemble_measures_are_read(typed):
    assert typed("scores", "system,count-words,sort x,1,0 y,1,1").results["n_tasks"] == 2
    assert len(typed("scores", "task,C,C++ a,1,0 b,1,1", wide=["C", "C++"]).results["means"]) == 2


@pytest.mark.parametrize("labels", [("1.1", "1.10", "2.1"), ("Mb", "MB", "kB"), ("007", "7", "8")])
def test_codes_that_differ_only_as_text_stay_apart(typed, labels):
    pairs = [(0, 1), (0, 0), (1, 0), (1, 1), (2, 2), (2, 2), (0, 1), (1, 0)]
    rows = " ".join(f"{unit},{labels[a]},{labels[b]}" for unit, (a, b) in enumerate(pairs))
    # Of 16 values, 8 disagree. The labels occur 6, 6 and 4 times: 1 - 8 * 15 / (256 - 88).
    assert typed("ratings", f"unit,x,y {rows}", level="nominal").results["alpha"] == approx(2 / 7)


def test_numbers_that_may_be_codes_are_asked_about(typed):
    with pytest.raises(LabkitError, match="--level nominal"):
        typed("ratings", "unit,x,y a,1.1,1.1 b,1.10,1.1")


@pytest.mark.parametrize("rows", ["a,1,1.0 b,2,2.0", "a,Good,good b,GOOD,good c,bad,Bad"])
def test_two_spellings_of_one_answer_agree(typed, rows):
    assert typed("ratings", f"unit,x,y {rows}", level="nominal").results["alpha"] == 1


@pytest.mark.parametrize("write", [list, json.dumps, "; ".join])
def test_label_sets_in_two_orders_are_not_a_disagreement(write):
    sets = [["tone", "facts"], ["facts", "tone"], ["tone"], ["tone"]]
    table = pd.DataFrame({"unit": [*"aabb"], "rater": [*"xyxy"], "score": map(write, sets)})
    with pytest.raises(LabkitError, match="label set"):
        report.ratings(table)


@pytest.mark.parametrize(
    ("which", "rows"),
    [
        ("scores", "task,system,score a,old,1 b,Old,0 a,new,1 b,new,1"),
        ("scores", "task,system,run,score a,old,1,1 a,Old,2,0 b,old,1,1 b,old,2,1"),
        ("scores", "task,system,score sort,old,1 Sort,new,1"),
        ("ratings", "unit,rater,item,score a,x,tone,1 a,y,Tone.,1"),
    ],
)
def test_a_name_that_seems_misspelt_is_asked_about(typed, which, rows):
    with pytest.raises(LabkitError, match=r"row 3.*spell them alike"):
        typed(which, rows)


@pytest.mark.parametrize(
    ("first", "second", "marker", "is_label"),
    [
        *(("1", "2", marker, False) for marker in ["?", "missing", "\\N", "−", "none", "NA"]),
        *(("minor", "major", marker, True) for marker in ["?", "missing", "none", "NA"]),
        *(("minor", "major", marker, False) for marker in ["N/A", "-", "null"]),
        ("+", "0", "-", True),
    ],
)
def test_a_marker_means_the_same_to_stats_and_to_a_report(typed, first, second, marker, is_label):
    units = [[first, first], [second, second], [first, marker]]
    # As a label it makes one unit of three disagree: 1 - 2 * 5 / (36 - 14).
    expected = approx(6 / 11 if is_label else 1)
    rows = " ".join(f"{unit},{x},{y}" for unit, (x, y) in enumerate(units))
    assert typed("ratings", f"unit,x,y {rows}", level="nominal").results["alpha"] == expected
    assert stats.krippendorff_alpha(units, "nominal").estimate == expected


FORM = "time,rater,unit,item,score,revision,scale,text_hash,question_hash,format\n" + "".join(
    f'"2026-01-01",{rater},u{i},q,{i},1,from 1 to 5,h{i},h0,labkit-ratings-v1\n'
    for rater in "xy"
    for i in range(1, 5)
)


def routes(folder):
    path = folder / "ratings.csv"
    return [
        lambda: report.ratings(path),
        lambda: report.ratings(folder),
        lambda: report.ratings(course.read_ratings(path)),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y,u4,q,4", "y,u4,q,44", "44 is not a score from 1 to 5"),
        ("h4,h0", "h4,h9", "question 'q' is not the same"),
        ("y,u4,q,4,1", "y,u3,q,4,1", "different answers to one question"),
        ("h4,h0,labkit-ratings-v1", "h4,h0,labkit-ratings-v2", "Update labkit"),
    ],
)
def test_a_faulty_form_file_is_refused_by_every_route(tmp_path, old, new, message):
    (tmp_path / "ratings.csv").write_text(FORM.replace(old, new))
    for route in [*routes(tmp_path), lambda: report.ratings(pd.read_csv(tmp_path / "ratings.csv"))]:
        with pytest.raises(LabkitError, match=message):
            route()


def test_a_torn_row_and_a_withdrawn_answer_are_left_out_by_every_route(tmp_path):
    withdrawn = '"2026-01-02",y,u4,q,,2,from 1 to 5,h4,h0,labkit-ratings-v1\n'
    (tmp_path / "ratings.csv").write_text(f'{FORM}{withdrawn}"2026-01-02","y","u')
    for route in routes(tmp_path):
        found = route().results
        assert (found["alpha"], found["n_ratings"]) == (1, 7)


def test_a_frames_numbers_are_never_text():
    table = pd.DataFrame({"task": [2**60, 2**60 + 1], "x": [1.25, np.nan], "y": [1.5, 1.234]})
    table.attrs["delimiter"] = ";"
    found = report.scores(table).results
    assert (found["means"]["x"], found["n_tasks"]) == (1.25, 2)


def numeric_votes(truths, **jurors):
    return pd.DataFrame(
        {"item": i, "juror": juror, "vote": vote, "truth": truths[i]}
        for juror, votes in jurors.items()
        for i, vote in enumerate(votes)
    )


def test_one_number_written_in_two_ways_is_asked_about():
    truths = ["1.5", "-0.5", "7", "12345678901234567891"]
    padded = ["1.50", "-.5", "07", "12345678901234567892"]
    table = numeric_votes(truths, a=truths, b=padded, c=padded)
    with pytest.raises(LabkitError, match=r"'1\.5' and '1\.50'.*--numerals value"):
        report.votes(table)
    assert report.votes(table, numerals="value").results["majority_accuracy"] == approx(3 / 4)
    assert report.votes(table, numerals="text").results["majority_accuracy"] == 0
