import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binom
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from labkit import LabkitError, report

# Sensitivity 0.9 and specificity 0.6. The judge passes 70% of the rest.
CELLS = {(1, 1): 45, (0, 1): 5, (1, 0): 20, (0, 0): 30, (1, None): 700, (0, None): 300}
# A random tenth is labelled. 7/8 of the judge's passes are good, and 1/5 of its fails.
RANDOM = {(1, 1): 70, (1, 0): 10, (0, 1): 4, (0, 0): 16, (1, None): 720, (0, None): 180}
# Fifty of each verdict are labelled, though the judge passes 90%.
BY_VERDICT = {(1, 1): 43, (1, 0): 7, (0, 1): 10, (0, 0): 40, (1, None): 850, (0, None): 50}


def table_of(cells):
    rows = [cell for cell, n in cells.items() for _ in range(n)]
    return pd.DataFrame(rows, columns=["verdict", "truth"])


TABLE = table_of(CELLS)


def test_items_chosen_by_truth_get_rogan_and_gladens_correction():
    found = report.judge(TABLE, chosen_by="truth").results
    assert found["pass_rate"] == approx((0.7 + 0.6 - 1) / (0.9 + 0.6 - 1))
    assert found["raw_pass_rate"] == approx(0.7)
    assert found["sensitivity_interval"] == approx(proportion_confint(45, 50, method="wilson"))
    assert found["specificity_interval"] == approx(proportion_confint(30, 50, method="wilson"))
    assert found["kappa"] == approx(cohens_kappa([[45, 20], [5, 30]]).kappa)


def test_items_chosen_by_verdict_are_weighted_by_verdict():
    found = report.judge(TABLE, chosen_by="verdict").results
    assert found["pass_rate"] == approx((765 * 45 / 65 + 335 * 5 / 35) / 1100)


def test_with_every_truth_known_the_rate_is_counted():
    found = report.judge(TABLE.dropna()).results
    assert found["pass_rate_interval"] == approx(proportion_confint(50, 100, method="wilson"))


def test_with_no_truth_there_is_only_the_raw_rate():
    made = report.judge(TABLE[["verdict"]])
    assert made.results["pass_rate"] is None
    assert made.results["raw_pass_rate"] == approx(765 / 1100)
    assert "add a truth column" in made.verdict


def test_a_judge_that_passes_everything_cannot_be_corrected():
    made = report.judge(TABLE.assign(verdict=1), chosen_by="truth")
    assert made.results["pass_rate"] is None and "Not met: rule 3 of" in str(made)


def test_labels_that_look_random_get_the_efficient_estimator():
    found, other = (report.judge(table_of(RANDOM), chosen_by=by).results for by in (None, "truth"))
    assert (found["chosen_by"], found["pass_rate"]) == ("random", approx(0.8 * 7 / 8 + 0.2 / 5))
    alone = proportion_confint(74, 100, method="wilson")
    width = np.ptp(found["pass_rate_interval"])
    assert width < np.ptp(alone) < np.ptp(other["pass_rate_interval"])


def test_a_random_sample_is_never_assumed_in_silence():
    # 17 good items and 9 bad, picked as such, look just like a random sample.
    picked = table_of({(1, 1): 14, (0, 1): 3, (1, 0): 3, (0, 0): 6, (1, None): 140, (0, None): 60})
    alone = report.judge(picked)
    assert "assumes that the labelled items are a random sample" in alone.verdict
    assert "--chosen-by truth" in alone.verdict
    for chosen_by in ("random", "truth", "verdict"):
        assert "assumes" not in report.judge(picked, chosen_by=chosen_by).verdict
    assert "assumes" not in report.judge(TABLE).verdict
    both = pd.concat([picked.assign(system="a"), TABLE.assign(system="b")], ignore_index=True)
    assert "labelled items of “a” are a random sample" in report.judge(both).verdict


def test_random_labels_need_nothing_of_a_judge_that_passes_everything():
    found = report.judge(table_of(RANDOM).assign(verdict=1)).results
    assert found["pass_rate_interval"] == approx(proportion_confint(74, 100, method="wilson"))


@pytest.mark.parametrize("cells", [BY_VERDICT, BY_VERDICT | {(1, 1): 46}])
def test_labels_that_are_plainly_not_random_are_asked_about(cells):
    made = report.judge(table_of(cells), bar=0.5)
    assert made.verdict.startswith("Undecided against the bar of 50%. How were the labelled items")
    assert made.results["pass_rate"] is None and made.results["sensitivity"] is None


@pytest.mark.parametrize("bad", [10, 20])
def test_a_round_number_of_good_and_of_bad_items_is_not_taken_for_a_random_sample(bad):
    # Sensitivity 0.9 and specificity 0.7. The judge passes 63% of the rest, so 55% are good.
    cells = {(1, 1): 27, (0, 1): 3, (1, 0): 3 * bad // 10, (0, 0): 7 * bad // 10}
    found = report.judge(table_of(cells | {(1, None): 630, (0, None): 370}), bar=0.55).results
    assert (found["chosen_by"], found["decision"]) == ("either", "undecided")


@pytest.mark.parametrize(("n", "bar"), [(20, 0.95), (100, 0.99), (100, 0.01), (500, 0.99)])
def test_work_that_is_just_at_an_extreme_bar_is_seldom_placed_on_the_far_side(n, bar):
    # Every item is checked. This is the most of the rarer result that over 4% of runs reach.
    rare = int(binom.isf(0.04, n, min(bar, 1 - bar)))
    good = n - rare if bar > 0.5 else rare
    found = report.judge(table_of({(1, 1): good, (0, 0): n - good}), bar=bar).results
    assert found["decision"] == "undecided"


def test_systems_with_as_many_labels_each_are_pooled_by_their_shares_of_the_items():
    # The judge passes everything. One system did 60% of the items and is good on 48 of its 51.
    large, small = (
        table_of({(1, 1): good, (1, 0): 51 - good, (1, None): n - 51})
        for good, n in [(48, 600), (13, 400)]
    )
    table = pd.concat({"large": large, "small": small}, names=["model", None]).reset_index("model")
    assert report.judge(table).results["pass_rate"] == approx((0.6 * 48 + 0.4 * 13) / 51)


def test_the_answer_to_that_question_gives_the_rate():
    found = report.judge(table_of(BY_VERDICT), chosen_by="verdict").results
    assert found["pass_rate"] == approx(0.9 * 0.86 + 0.1 * 0.2)


def test_where_the_choice_matters_little_the_interval_holds_either_way():
    found = report.judge(TABLE).results
    ends = [
        report.judge(TABLE, chosen_by=by).results["pass_rate_interval"]
        for by in ("truth", "verdict")
    ]
    assert found["pass_rate"] == approx(0.6)
    assert found["pass_rate_interval"] == [np.min(ends), np.max(ends)]


@pytest.mark.parametrize(
    ("bar", "decision", "words"),
    [
        (0.6, "above", "The work clears"),
        (0.74, "undecided", "Undecided"),
        (0.9, "below", "The work falls"),
    ],
)
def test_the_whole_interval_is_held_against_the_bar(bar, decision, words):
    made = report.judge(table_of(RANDOM), bar=bar)
    assert made.results["decision"] == decision and made.verdict.startswith(words)


@pytest.mark.parametrize(
    ("missing", "decision", "rate"),
    [(None, "undecided", 0.74), ("drop", "above", 0.74), ("fail", "below", 0.74 * 1000 / 1500)],
)
def test_a_judge_that_crashes_does_not_help_the_work_over_the_bar(missing, decision, rate):
    table = table_of(RANDOM | {(None, None): 500}).reset_index(names="item")
    made = report.judge(table, bar=0.6, missing=missing)
    assert (made.results["decision"], made.results["pass_rate"]) == (decision, approx(rate))
    assert ("--missing fail" in made.verdict) == (missing is None)


def test_each_system_is_corrected_with_its_own_labels():
    # The judge passes 80% of each one's work, but only half of the flatterer's passes are good.
    flatterer = table_of(RANDOM | {(1, 1): 40, (1, 0): 40})
    tables = {
        "plain": table_of(RANDOM),
        "flatterer": flatterer,
        "new": flatterer.assign(truth=None),
    }
    table = pd.concat(tables, names=["model", "item"]).reset_index()
    made = report.judge(table, bar=0.6)
    assert made.results["pass_rates"] == {
        "plain": approx(0.74),
        "flatterer": approx(0.44),
        "new": None,
    }
    assert made.results["decisions"] == {"plain": "above", "flatterer": "below", "new": "undecided"}
    assert made.results["pass_rate"] is None and "Label some of the work of “new”" in made.verdict


def test_copies_of_an_item_in_one_cluster_add_nothing():
    once = table_of(RANDOM).rename_axis("conversation_id").reset_index()
    copied = pd.concat([once] * 9, ignore_index=True)
    plain, clustered, naive = (
        np.ptp(made.results["pass_rate_interval"])
        for made in (
            report.judge(once),
            report.judge(copied),
            report.judge(copied, no_cluster=True),
        )
    )
    assert (clustered, naive) == approx((plain, plain / 3), rel=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bar": 80}, "0.8 for 80%"),
        ({"missing": "zero"}, "'drop', 'fail'"),
        ({"chosen_by": "eye"}, "'random'"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(LabkitError, match=message):
        report.judge(TABLE, **options)
