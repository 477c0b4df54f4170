"""The rules for reading data, seen through the public functions."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from labkit import LabkitError, stats

BLANKS = [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.ma.masked, "", "  ", "nan", "<NA>"]
MARKERS = ["NA", "n/a", " N/A ", "#N/A", "None", "null", "-", "–", ".", "?"]
X, Y = [0, 1, 1, 0, 1, 1], [0, 0, 1, 0, 1, 0]
ON_TABLES = [stats.krippendorff_alpha, stats.cronbach_alpha, stats.icc]
ON_PAIRS = {
    "kappa": stats.cohen_kappa,
    "correlation": stats.correlation,
    "components": stats.variance_components,
    "clustered mean": lambda x, y: stats.mean(x, clusters=y),
    "difference": lambda x, y: stats.mean_difference(x, y, paired=True),
    "permutation": lambda x, y: stats.permutation_test(x, y, paired=True),
    "blocks": lambda x, y: stats.permutation_test(x, [1, 5], blocks=(y, [0, 1])),
    "bootstrap": lambda x, y: stats.bootstrap(x, np.mean, clusters=y, n_resamples=50, rng=0),
    "calibration": stats.calibration,
}
ON_SCORES = [
    stats.mean,
    lambda x: stats.mean_difference(x, Y),
    lambda x: stats.permutation_test(Y, x),
    lambda x: stats.null_distribution(x, Y),
    lambda x: stats.score_spread(x, maximum=1),
    lambda x: stats.sprt(x, null_rate=0.5, alternative_rate=0.7),
]


@pytest.mark.parametrize("gap", BLANKS + MARKERS, ids=repr)
def test_every_spelling_of_missing_among_numbers(gap):
    table = [[1, 2], [3, "3"], [4, 5.0], [2, 1], [gap, 5]]
    clean = [[1, 2], [3, 3], [4, 5], [2, 1]]
    for function in [*ON_TABLES, lambda t: stats.krippendorff_alpha(t, "interval")]:
        assert function(table).estimate == pytest.approx(function(clean).estimate)
    for function in (stats.cohen_kappa, stats.correlation):
        result = function([*X, gap], [*Y, 0])
        assert (result.estimate, result.n_missing) == (function(X, Y).estimate, 1)
    for function in ON_SCORES:
        with pytest.raises(LabkitError, match="missing 1 of 7 values, the first at position 6"):
            function([*X, gap])


@pytest.mark.parametrize("gap", BLANKS, ids=repr)
def test_blanks_are_missing_among_text(gap):
    assert stats.krippendorff_alpha([["a", "a ", gap], ["b", "b", gap]]).n_ratings == 4
    with pytest.raises(LabkitError, match="missing 1 of 3 labels"):
        stats.mean([1, 2, 3], clusters=["a", "b", gap])


@pytest.mark.parametrize("gap", ["n/a", " N/A ", "#N/A", "null", "-", "."])
def test_markers_that_are_no_answer_are_missing_among_text_unless_order_lists_them(gap):
    table = [["a", "a", gap], ["b", "b", gap]]
    assert stats.krippendorff_alpha(table).n_ratings == 4
    assert stats.krippendorff_alpha(table, order=["a", "b", gap]).n_ratings == 6


@pytest.mark.parametrize(
    ("one", "other"), [("1.1", "1.10"), ("Mb", "MB"), ("1e3", "1000"), ("+5", "5"), (".5", "0.5")]
)
def test_labels_that_differ_only_as_text_stay_apart(one, other):
    assert stats.cohen_kappa([one, other], [other, one]).estimate == -1
    for order in (None, [one, other]):
        table = [[one, one], [other, other], [one, other]]
        assert stats.krippendorff_alpha(table, order=order).estimate == pytest.approx(4 / 9)


def test_text_matches_the_number_that_the_data_or_the_order_holds():
    assert stats.cohen_kappa(["1.50", "2"], [1.5, 2]).estimate == 1
    assert stats.krippendorff_alpha([["1.50", "1.5"], ["2", "2.00"]], order=[1.5, 2]).estimate == 1


@pytest.mark.parametrize("label", ["NA", "None", "?"])
def test_markers_that_could_be_answers_are_labels_among_text_and_the_result_says_so(label):
    table = [["EU", "EU"], [label, label], ["EU", label]]
    result = stats.krippendorff_alpha(table)
    assert result.estimate == pytest.approx(4 / 9)
    assert "Read as labels" in repr(result)
    assert stats.cohen_kappa(*zip(*table, strict=True)).n_units == 3
    assert stats.mean([1, 2, 5, 6], clusters=[1, 1, label, label]).se == 2


def test_numerals_are_numbers_but_padded_codes_are_labels():
    assert stats.cohen_kappa(["1", "2.0", 0.1 + 0.2], [1.0, 2, 0.3]).estimate == 1
    assert stats.cohen_kappa(["007", "7"], ["7", "007"]).estimate == -1
    assert stats.mean([Decimal("1.5"), " 2.5", True, 3]).estimate == 2


@pytest.mark.parametrize("function", ON_TABLES)
def test_containers_are_alike(function):
    table = np.array([[1, 2], [3, 3], [4, 5], [2, 1], [np.nan, 5]])
    frame = pd.DataFrame(table)
    masked = np.ma.masked_equal(np.nan_to_num(table, nan=99).astype(int), 99)
    for same in (
        frame.astype("Int64"),
        frame.astype("string"),
        frame.astype("category"),
        table.astype(str),
        table.astype(np.float32),
        masked,
        list(masked),
        [row for _, row in frame.iterrows()],
    ):
        assert function(same).estimate == pytest.approx(function(table[:4]).estimate)


@pytest.mark.parametrize("function", ON_TABLES)
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([], "empty"),
        ([[], []], "empty"),
        (pd.DataFrame(columns=["a", "b"]), "empty"),
        ([1, 2, 3], "two dimensions"),
        (["ab", "cd"], "two dimensions"),
        (np.ones((2, 2, 2)), "two dimensions"),
        ([[[1], [2]], [[3], [4]]], "single values"),
        ({"a": [1, 2], "b": [2, 3]}, "DataFrame"),
        ([{"a": 1}, {"a": 2}], "not dict"),
        ("ratings.csv", "not str"),
        (None, "not NoneType"),
        ([[1, np.inf], [2, 3]], "infinite"),
        ([[1, -np.inf], [None, 3]], "infinite"),
    ],
)
def test_bad_tables(function, table, cause):
    with pytest.raises(LabkitError, match=cause):
        function(table)


@pytest.mark.parametrize("function", ON_SCORES)
@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ([], "empty"),
        (3, "not int"),
        ({0, 1}, "not set"),
        (np.ones((3, 2)), "one column"),
        ([[0, 1], [1, 0]], "single values"),
        ([1, "0,5"], "'0,5', which is not a number"),
        ([1, 1j], "not a number"),
        (pd.to_datetime(["2026-01-01"]), "not a number"),
        ([1, np.inf], "infinite"),
        ([1, 10**400], "infinite"),
        ([1e-170, 3e-170], "too small"),
    ],
)
def test_bad_scores(function, scores, cause):
    with pytest.raises(LabkitError, match=cause):
        function(scores)


@pytest.mark.parametrize("function", ON_PAIRS.values(), ids=ON_PAIRS)
def test_series_are_paired_by_label(function):
    x, y = pd.Series(X, list("abcdef")), pd.Series(Y, list("abcdef"))
    shuffled = y.loc[list("bcdefa")]
    assert repr(function(x, shuffled)) == repr(function(X, Y))
    assert repr(function(x, shuffled.to_numpy())) != repr(function(X, Y))
    assert repr(function(x.set_axis([0] * 6), y.set_axis([0] * 6))) == repr(function(X, Y))
    with pytest.raises(LabkitError, match=r"different labels.*'a'"):
        function(x, y.rename({"a": "z"}))
    with pytest.raises(LabkitError, match="labels repeat"):
        function(x, y.rename({"a": "b"}))
    with pytest.raises(LabkitError, match="equally long"):
        function(X, Y[:-1])


def test_rows_given_as_series_are_matched_by_label():
    frame = pd.DataFrame({"a": [1, 2, 4], "b": [5, 7, 8]})
    rows = [frame.iloc[0], frame.iloc[1, ::-1], frame.iloc[2]]
    assert stats.icc(rows).estimate == stats.icc(frame).estimate


def test_an_option_in_the_wrong_place_is_not_taken_for_true():
    with pytest.raises(LabkitError, match="paired must be True or False"):
        stats.permutation_test(X, Y, "greater")


def test_a_rater_whose_booleans_were_read_as_text_still_agrees():
    table = pd.read_csv(io.StringIO("a,b\n" + "True,True\nFalse,False\n" * 2 + "True,unsure\n"))
    # They agree on 4 of 5, and by chance on (3 × 2 + 2 × 2) / 25.
    assert stats.cohen_kappa(table.a, table.b).estimate == pytest.approx((0.8 - 0.4) / 0.6)
    coded = [[1, 1], [0, 0], [1, 1], [0, 0], [1, 2]]
    assert stats.krippendorff_alpha(table).estimate == stats.krippendorff_alpha(coded).estimate


def test_words_that_differ_only_in_capitals_are_asked_about():
    table = [["Pass", "pass"], ["fail", "fail"], ["Pass", "Pass"]]
    with pytest.raises(LabkitError, match="'Pass' and 'pass'"):
        stats.krippendorff_alpha(table)
    apart = stats.krippendorff_alpha(table, order=["Pass", "pass", "fail"]).estimate
    assert apart == stats.krippendorff_alpha([[0, 1], [2, 2], [0, 0]]).estimate


def test_series_that_share_some_tasks_are_not_sent_to_be_paired_by_position():
    x, y = pd.Series([1, 2, 3], [*"abc"]), pd.Series([1, 2, 3], [*"bcd"])
    with pytest.raises(LabkitError, match='join="inner"') as refusal:
        stats.paired_comparison(x, y)
    assert "to_numpy" not in str(refusal.value)
    with pytest.raises(LabkitError, match="at label d"):
        stats.permutation_test(*x.align(y), paired=True)
