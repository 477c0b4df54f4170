import tracemalloc
from itertools import permutations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats

from labkit import LabkitError, UndefinedError
from labkit.stats import krippendorff_alpha
from labkit.stats._agreement import distances

LEVELS = ["nominal", "ordinal", "interval", "ratio"]
# Krippendorff (2011), with units in rows.
PUBLISHED = np.array(
    [
        [np.nan if cell == "." else float(cell) for cell in rater]
        for rater in ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    ]
).T


def ragged(seed, n=15, values=(0, 1, 2, 5, 9)):
    rng = np.random.default_rng(seed)
    truth = rng.choice(values, size=(n, 1))
    table = np.where(rng.random((n, 4)) < 0.6, truth, rng.choice(values, size=(n, 4))).astype(float)
    table[:, 2:][rng.random((n, 2)) < 0.4] = np.nan
    return table


@pytest.mark.parametrize(
    ("level", "alpha"),
    list(zip(LEVELS, [113 / 152, 108577 / 133160, 951 / 1120, 0.797403], strict=True)),
)
def test_published_example(level, alpha):
    result = krippendorff_alpha(PUBLISHED, level)
    assert result.estimate == pytest.approx(alpha, abs=5e-7 if level == "ratio" else 1e-13)
    assert (result.n_units, result.n_ratings) == (11, 40)
    assert "under two ratings: 1" in repr(result)


def test_published_disagreements():
    result = krippendorff_alpha(PUBLISHED)
    assert result.observed_disagreement == pytest.approx(8 / 40)
    assert result.expected_disagreement == pytest.approx((40**2 - 384) / (40 * 39))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("values", [(0, 1, 2, 5, 9), (0.5, 2000, 1e6), np.linspace(0, 7, 90) ** 3])
def test_matches_the_krippendorff_package(level, values):
    for seed in range(3):
        table = ragged(seed, 120, values)
        expected = krippendorff.alpha(table.T, level_of_measurement=level)
        assert krippendorff_alpha(table, level).estimate == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("level", LEVELS)
def test_layout_and_scale_do_not_matter(level):
    table, rng = ragged(0), np.random.default_rng(0)
    expected = krippendorff_alpha(table, level)
    lists = [[], *(list(row[~np.isnan(row)]) for row in table), [3], []]
    shuffled = rng.permuted(rng.permutation(table), axis=1)
    shifted = table + (0 if level == "ratio" else 1e9)
    for same in (lists, pd.Series(lists), iter(lists), shuffled, table * 1e-7, shifted):
        result = krippendorff_alpha(same, level)
        assert result.estimate == pytest.approx(expected.estimate)
        assert result.interval == pytest.approx(expected.interval, rel=1e-5)


@pytest.mark.parametrize(
    ("level", "table", "tolerance"),
    [(level, ragged(1), 1e-9) for level in LEVELS]
    + [("ordinal", ragged(1, 450, np.arange(5000)), 5e-4)],
)
def test_interval_matches_a_jackknife_done_the_slow_way(level, table, tolerance):
    result, n = krippendorff_alpha(table, level, confidence=0.9), len(table)
    left_out = [krippendorff_alpha(np.delete(table, i, 0), level).estimate for i in range(n)]
    m = 1 + scipy_stats.hmean((~np.isnan(table)).sum(axis=1) - 1)
    alpha = result.estimate
    slope = (m - 1) / (1 + (m - 1) * alpha) + 1 / (1 - alpha)
    half = scipy_stats.t.ppf(0.95, n - 1) * slope * np.sqrt((n - 1) * np.var(left_out))
    odds = (1 + (m - 1) * alpha) / (1 - alpha) * np.exp([-half, half])
    low, high = (odds - 1) / (odds + m - 1)
    if level == "interval":
        # As if z² more units from the long tail, each worth skewness² others, had agreed.
        tail = (scipy_stats.norm.ppf(0.95) * scipy_stats.skew(table[~np.isnan(table)])) ** 2
        high = (n * high + tail) / (n + tail)
    assert result.interval == pytest.approx((low, high), abs=tolerance)


def test_interval_survives_alpha_far_below_chance_in_uneven_units():
    table = [[1, 9], [9, 2], [1, 8], [8, 2], *[[5, 5, 5, 5, 5, 4]] * 8]
    result = krippendorff_alpha(table, "interval")
    assert -1 < result.interval.low < result.estimate < result.interval.high < -0.5


def test_ratio_quadrature_is_accurate_over_many_orders_of_magnitude():
    rng = np.random.default_rng(0)
    units = [np.append(rng.lognormal(0, 12, 70), [0, 0]), 1e3 + rng.random(80)]
    direct = [
        sum(((c - k) / (c + k)) ** 2 for c, k in permutations(unit, 2) if c != k) for unit in units
    ]
    sums = distances.ratio_from_each(np.concatenate(units), np.array([72, 80]), np.ones(152))
    assert [sums[:72].sum(), sums[72:].sum()] == pytest.approx(direct, rel=1e-10, abs=0)


def test_continuous_scores():
    table = [[0.13, 0.21], [0.58, 0.47], [0.92, 0.99], [0.35, 0.61], [0.74, None]]
    assert krippendorff_alpha(table, "interval").estimate == pytest.approx(0.8813249869587898)
    large = np.arange(2000)[:, None] + [0, 0.5]
    assert krippendorff_alpha(large, "interval").estimate == pytest.approx(
        0.9999996250937265, abs=1e-14
    )


@pytest.mark.parametrize("level", LEVELS)
def test_memory_is_linear_for_continuous_scores(level):
    table = np.random.default_rng(0).lognormal(size=(10_000, 3))
    table[::2, 0] = table[::2, 1]
    tracemalloc.start()
    low, high = krippendorff_alpha(table, level).interval
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert low < high
    assert peak < 30 * table.nbytes


def test_text_labels_need_an_order_to_be_ordinal():
    order, table = ["poor", "fair", "good", "unused", "great"], ragged(2, values=(0, 1, 2, 4))
    words = pd.DataFrame(table).map(lambda v: None if np.isnan(v) else order[int(v)])
    expected = pytest.approx(krippendorff.alpha(table.T, level_of_measurement="ordinal"))
    assert krippendorff_alpha(words, "ordinal", order=order).estimate == expected
    assert krippendorff_alpha(words.fillna("n/a"), "ordinal", order=order).estimate == expected
    categorical = words.astype(pd.CategoricalDtype(order, ordered=True))
    assert krippendorff_alpha(categorical, "ordinal").estimate == expected
    with pytest.raises(LabkitError, match="order="):
        krippendorff_alpha(words, "ordinal")
    with pytest.raises(LabkitError, match="'great', which is not in order"):
        krippendorff_alpha(words, "ordinal", order=order[:3])
    categorical[0] = categorical[0].cat.reorder_categories(order[::-1])
    with pytest.raises(LabkitError, match="categories differ"):
        krippendorff_alpha(categorical, "ordinal")


@pytest.mark.parametrize("level", LEVELS)
def test_one_dissent_gives_zero_and_one_unanimous_failure_gives_one(level):
    dissent = krippendorff_alpha([[2, 2, 2], [2, 2, None], [2, 5, 2], [2, 2, 2]], level)
    assert dissent.estimate == pytest.approx(0, abs=1e-14)
    with pytest.raises(UndefinedError, match="one unit"):
        _ = dissent.interval
    assert krippendorff_alpha([[1, 1, 1]] * 22 + [[0, 0, 0]], level).estimate == 1
    with pytest.raises(UndefinedError, match="proportion"):
        _ = krippendorff_alpha([[0.1, 0.1, 0.1], [0.7, 0.7, 0.7]] * 5, level).interval


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([[3], [1], [2], [3]], "no unit has two ratings"),
        ([[1, None], [None, 2]], "no unit has two ratings"),
        ([[None, None]], "no unit has two ratings"),
        ([[1, 1, 1]] * 23, "no variance"),
        ([[0, 0], [0, 0], [4, None]], "no variance"),
        ([[0.3, 0.1 + 0.2], [0.3, 8.5 - 8.2]], "no variance"),
        ([[0.3, 0.1 + 0.2], [0.3, 8.5 - 8.2, None]], "no variance"),
    ],
)
def test_undefined(table, cause, level):
    with pytest.raises(UndefinedError, match=cause):
        krippendorff_alpha(table, level)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": "ratio"}, "0 or more"),
        ({"level": "Nominal"}, "level must be one of"),
        ({"level": "interval", "order": [-1, 2]}, "no distances"),
        ({"level": "ordinal", "order": [-1, 2, 2]}, "each label once"),
        ({"confidence": 95}, "below 1"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(LabkitError, match=cause):
        krippendorff_alpha([[-1, 2], [2, 2]], **options)
