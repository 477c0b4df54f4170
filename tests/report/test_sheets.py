"""Sheets as people keep them: helper columns, numbered labels, ticks, and a survey's layout."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from labkit import LabkitError, report

ROWS = np.arange(40)
ANN = ROWS * 7 % 5 + 1
BOB = np.where(ROWS % 3 == 0, np.minimum(ANN + 1, 5), ANN)
MARKS = pd.DataFrame({"id": ROWS, "ann": ANN, "bob": BOB})
PASSES = pd.DataFrame({"id": ROWS, "ann": 1 * (ANN > 2), "bob": 1 * (BOB > 2)})
WORDS = ["Poor", "Fair", "Good", "Very good", "Excellent"]


def alpha(level="ordinal", *raters):
    return approx(krippendorff.alpha(np.array(raters or (ANN, BOB)), level_of_measurement=level))


@pytest.fixture
def saved(tmp_path):
    def make(kind, table, **options):
        table.to_csv(tmp_path / "sheet.csv", index=False)
        return getattr(report, kind)(tmp_path / "sheet.csv", **options).results

    return make


@pytest.mark.parametrize(
    ("kind", "header"),
    [
        *((kind, h) for kind in ("ratings", "votes", "scores") for h in ("Agree?", "batch", "OK?")),
        *((kind, h) for kind in ("ratings", "votes") for h in ("Final label", "majority")),
    ],
)
def test_a_helper_column_is_asked_about(saved, kind, header):
    with pytest.raises(LabkitError, match=r"may not hold.*--wide ann bob$"):
        saved(kind, PASSES.assign(**{header: ROWS // 20}))


def test_the_flag_that_is_offered_gives_the_raters_own_alpha(saved):
    table = MARKS.set_axis(["id", "Rater A", "Rater B"], axis=1).assign(Endwert=BOB)
    with pytest.raises(LabkitError, match=r"'Endwert'.*--wide 'Rater A' 'Rater B'$"):
        saved("ratings", table)
    assert saved("ratings", table, wide=["Rater A", "Rater B"])["alpha"] == alpha()


@pytest.mark.parametrize("kind", ["ratings", "votes", "scores"])
@pytest.mark.parametrize("compare", [np.equal, np.not_equal])
def test_a_column_that_compares_two_others_is_known_by_its_cells(saved, kind, compare):
    with pytest.raises(LabkitError, match="'z' seems only to say whether 'ann' and 'bob' agree"):
        saved(kind, PASSES.assign(z=compare(PASSES.ann, PASSES.bob)))


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        ("ratings", "r1_facts r1_style r2_facts r2_style"),
        ("ratings", "facts.ann style.ann facts.bob style.bob"),
        ("scores", "old_accuracy old_tone new_accuracy new_tone"),
    ],
)
def test_several_questions_for_each_rater_are_asked_about(saved, kind, headers):
    table = pd.DataFrame({"id": ROWS, **dict(zip(headers.split(), [ANN, BOB] * 2, strict=True))})
    with pytest.raises(LabkitError, match=r"one question at a time.*--wide"):
        saved(kind, table)


@pytest.mark.parametrize("names", ["base final", "a_cot a_plain b_cot b_plain", "old new-batch"])
def test_systems_may_have_such_names(saved, names):
    table = pd.DataFrame({"id": ROWS, **dict.fromkeys(names.split(), ANN)})
    assert saved("scores", table)["means"] == approx(dict.fromkeys(names.split(), 3))


def test_an_empty_column_is_no_item_juror_or_system(saved):
    long = MARKS.melt("id", var_name="rater", value_name="clarity")
    table = long.assign(facts=long.clarity)
    found = saved("ratings", table.assign(**{"Anything else?": ""}))
    assert found["verdict"] == saved("ratings", table)["verdict"]
    assert found["item_alpha"] == {"clarity": alpha(), "facts": alpha()}
    votes = PASSES.assign(truth=PASSES.ann)
    assert saved("votes", votes.assign(Comments=""))["verdict"] == saved("votes", votes)["verdict"]
    assert set(saved("scores", PASSES.assign(Comments=""))["means"]) == {"ann", "bob"}


def labelled(spell):
    return MARKS.assign(ann=list(map(spell, ANN)), bob=list(map(spell, BOB)))


@pytest.mark.parametrize(
    "spell",
    [
        lambda n: f"{n} - {WORDS[n - 1]}",
        lambda n: f"{WORDS[n - 1]} ({n - 3:+})",
        lambda n: f"{n}/5",
        lambda n: f"{n} - {WORDS[n - 1]}" if n in (1, 5) else str(n),
    ],
)
def test_numbered_labels_are_read_at_the_level_that_is_named(saved, spell):
    with pytest.raises(LabkitError, match=r"numbered labels.*--level ordinal.*--level nominal"):
        saved("ratings", labelled(spell))
    for level in ("nominal", "ordinal", "interval"):
        assert saved("ratings", labelled(spell), level=level)["alpha"] == alpha(level)


def test_a_numbered_label_for_no_rating_is_missing_and_a_bare_one_is_refused(saved):
    table = labelled(lambda n: f"{n} - {WORDS[n - 1]}")
    table.loc[0, "ann"] = "6 - N/A"
    found = saved("ratings", table, level="ordinal")
    assert found["alpha"] == alpha("ordinal", ANN[1:], BOB[1:])
    assert any("'6 - N/A' as missing" in note for note in found["notes"])
    with pytest.raises(LabkitError, match="'Unsure' has no number"):
        saved("ratings", table.replace("6 - N/A", "Unsure"), level="ordinal")


def test_labels_that_share_a_number_are_never_merged(saved):
    table = labelled(lambda n: ["1a", "1b", "2a", "3a", "4a"][n - 1])
    assert saved("ratings", table)["alpha"] == alpha("nominal")
    with pytest.raises(LabkitError, match="--order"):
        saved("ratings", table, level="ordinal")


def test_label_studios_stars_are_numbers(saved):
    assert saved("ratings", labelled(lambda n: f'[{{"rating": {n}}}]'))["alpha"] == alpha()


@pytest.mark.parametrize(("yes", "no"), [("Yes", ""), ("x", ""), ("1", "-"), ("", "no")])
def test_a_ledger_may_write_only_one_answer(typed, yes, no):
    rows = f"item,escalated,work_cost,handoff_cost a,{yes},2,4 b,{no},4, c,{no},6,0"
    found = typed("ledger", rows).results
    assert (found["span"], found["n_escalated"]) == (12 / 4, 1)
    assert any("in 'escalated' as" in note for note in found["notes"])


TICKS = np.where(ROWS % 4 > 0, "Yes", "")
YES_NO = np.where(ROWS % 3 > 0, "yes", "no")
COSTS = {"escalated": ROWS % 2, "work_cost": 1, "handoff_cost": ROWS % 2}


@pytest.mark.parametrize(
    ("kind", "columns", "flag"),
    [
        ("scores", {"old": TICKS, "new": TICKS}, "--missing fail"),
        ("scores", {"score": np.where(ROWS > 0, "✓", "")}, "--missing fail"),
        ("judge", {"verdict": TICKS}, "write that in"),
        ("judge", {"verdict": YES_NO, "truth": TICKS}, "write that in.*--chosen-by"),
        ("votes", {"ann": TICKS, "bob": TICKS, "truth": YES_NO}, "write that in"),
        ("votes", {"ann": YES_NO, "bob": YES_NO, "truth": TICKS}, "write that in"),
        ("ratings", {"ann": np.where(ANN > 2, "x", ""), "bob": "x"}, "write that in"),
        ("ledger", {**COSTS, "outcome": TICKS}, "--missing fail"),
    ],
)
def test_ticks_and_blanks_are_asked_about(saved, kind, columns, flag):
    with pytest.raises(LabkitError, match=f"If a blank means the opposite.*{flag}"):
        saved(kind, pd.DataFrame({"id": ROWS, **columns}))


@pytest.mark.parametrize(
    ("kind", "columns", "key", "rate"),
    [
        ("scores", {"old": TICKS}, "means", {"old": 0.75}),
        ("ledger", {**COSTS, "outcome": TICKS}, "success_rate", 0.75),
    ],
)
def test_blanks_beside_ticks_can_be_failures(saved, kind, columns, key, rate):
    assert saved(kind, pd.DataFrame({"id": ROWS, **columns}), missing="fail")[key] == approx(rate)


def test_a_survey_has_a_column_for_each_unit(saved):
    marks = np.array([ANN, BOB, ANN])
    marks[:, 0] = 1
    table = pd.DataFrame(marks).add_prefix("Rate response ")
    table = table.assign(Timestamp=["1/2/2026 10:00", "1/3/2026 9:00", "1/3/2026 9:30"])
    table = table.assign(Email=["a@example.org", "b@example.org", "c@example.org"])
    assert saved("ratings", table, rater="Email")["alpha"] == alpha("ordinal", *marks)
    with pytest.raises(LabkitError, match="'Age' is on a far larger scale than 'Rate response"):
        saved("ratings", table.assign(Age=[34, 27, 51]), rater="Email")


@pytest.mark.parametrize(
    "raters",
    [
        ["Judge A", "Judge B", "Claude"],
        ["annotator1", "annotator2", "llm_judge"],
        ["judge_1", "judge_2", "human"],
        ["human_1", "human_2", "llm_1", "llm_2"],
        ["llama-2-8b", "llama-2-70b", "llama-3-8b", "llama-3-70b"],
    ],
)
def test_people_and_models_side_by_side_are_all_raters(raters):
    table = pd.DataFrame({"unit": range(10), **dict.fromkeys(raters, [1, 2, 3, 4, 5] * 2)})
    assert report.ratings(table).results["n_raters"] == len(raters)
