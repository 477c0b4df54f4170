"""Proportions, means and the bootstrap."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from statsmodels.stats.proportion import confint_proportions_2indep

from labkit import LabkitError, UndefinedError, stats


@pytest.mark.parametrize("method", ["wilson", "exact"])
@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_proportion_matches_scipy(method, alternative):
    for k, n in [(0, 1), (0, 12), (1, 12), (59, 89), (23, 23), (3, 5000)]:
        expected = scipy_stats.binomtest(k, n, alternative=alternative).proportion_ci(0.9, method)
        result = stats.proportion(k, n, method=method, alternative=alternative, confidence=0.9)
        assert result.interval == pytest.approx(tuple(expected), abs=1e-10)
        assert result.estimate == k / n


def test_when_every_task_passed():
    assert stats.proportion(12, 12).interval == (pytest.approx(0.7575059933447591), 1)
    assert stats.proportion(12, 12, method="exact").interval.low == pytest.approx(0.025 ** (1 / 12))
    for scores in ([1] * 12, [False] * 12, [0.1] * 7, [0.3, 0.1 + 0.2] * 4):
        with pytest.raises(UndefinedError, match=r"stats\.proportion"):
            stats.bootstrap(scores, np.mean, n_resamples=50)
    for scores in ([5] * 12, [0.1] * 7, [0.3, 0.1 + 0.2] * 4):
        with pytest.raises(UndefinedError, match=r"stats\.bounded_mean"):
            _ = stats.mean(scores).interval


@pytest.mark.parametrize(
    ("successes", "trials", "cause"),
    [(5, 4, "cannot be 5"), (0, 0, "at least 1"), (-1, 4, "at least 0"), (0.5, 4, "whole number")],
)
def test_bad_counts(successes, trials, cause):
    with pytest.raises(LabkitError, match=cause):
        stats.proportion(successes, trials)


@pytest.mark.parametrize("seed", range(5))
def test_means_of_symmetric_scores_match_scipy(seed):
    a, b = np.random.default_rng(seed).normal(size=(2, 7))
    x, y = 0.3 + np.r_[a, -a], 1 + 3 * np.r_[b, -b]
    pairs = np.r_[x + 2 * y, x - 2 * y]
    for result, test in [
        (stats.mean(x), scipy_stats.ttest_1samp(x, 0)),
        (stats.mean(x, clusters=range(14)), scipy_stats.ttest_1samp(x, 0)),
        (stats.mean(pairs, clusters=[*range(14)] * 2), scipy_stats.ttest_1samp(x, 0)),
        (stats.mean_difference(x, pairs), scipy_stats.ttest_ind(x, pairs, equal_var=False)),
        (stats.mean_difference(x, y, paired=True), scipy_stats.ttest_rel(x, y)),
    ]:
        assert result.interval == pytest.approx(tuple(test.confidence_interval()))
        assert result.estimate / result.se == pytest.approx(test.statistic)


@pytest.mark.parametrize("sign", [1, -1])
def test_skewed_scores_lengthen_the_interval_only_towards_the_tail(sign):
    costs = sign * np.random.default_rng(0).lognormal(0, 1.5, 30)
    plain = scipy_stats.ttest_1samp(costs, 0).confidence_interval()
    near, far = np.subtract(stats.mean(costs).interval, plain)[::sign]
    assert near == pytest.approx(0, abs=1e-9) and sign * far > 0.1


def test_a_difference_of_two_pass_rates_gets_newcombes_interval():
    found = stats.mean_difference(np.arange(70) < 56, np.arange(80) < 48)
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert found.interval == pytest.approx(expected)


def test_uneven_clusters_match_the_matrix_definition():
    clusters = np.repeat(range(5), [1, 2, 3, 5, 9])
    scores = np.random.default_rng(0).normal(size=20)
    scores += 10 + clusters - (np.bincount(clusters, scores) / np.bincount(clusters))[clusters]
    residual = np.eye(20) - 1 / 20
    columns = []
    for cluster in range(5):
        rows = clusters == cluster
        values, vectors = np.linalg.eigh(residual[rows][:, rows])
        columns.append(residual[:, rows] @ (vectors / np.sqrt(values) @ vectors.T).sum(1) / 20)
    g = np.array(columns)
    se, df = np.linalg.norm(g @ scores), np.trace(g @ g.T) ** 2 / ((g @ g.T) ** 2).sum()
    expected = scipy_stats.t.interval(0.95, df, scores.mean(), se)
    assert stats.mean(scores, clusters=clusters).interval == pytest.approx(expected)


def test_means_without_an_interval_keep_their_estimate():
    for result, estimate in [
        (stats.mean([3]), 3),
        (stats.mean([1, 2], clusters=["a", "a"]), 1.5),
        (stats.mean_difference([3], [1, 2]), 1.5),
        (stats.mean_difference([3, 3], [2, 2]), 1),
        (stats.mean_difference([8.3, 0.3, 1.1], [8.2, 0.2, 1], paired=True), 0.1),
    ]:
        assert result.estimate == pytest.approx(estimate)
        with pytest.raises(UndefinedError):
            _ = result.interval


def test_bootstrap_matches_scipys_bca_at_the_widened_level():
    scores = np.random.default_rng(0).exponential(size=30) - 3
    level = 2 * scipy_stats.norm.cdf(np.sqrt(30 / 29) * scipy_stats.t.ppf(0.95, 29)) - 1
    result = stats.bootstrap(scores, np.mean, n_resamples=40_000, confidence=0.9, rng=0)
    expected = scipy_stats.bootstrap(
        (scores,), np.mean, confidence_level=level, n_resamples=100_000, random_state=1
    )
    assert result.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.025)
    assert result.se == pytest.approx(scores.std() / np.sqrt(30), rel=0.02)


def test_bootstrap_keeps_rows_and_clusters_whole():
    frame = pd.DataFrame({"task": list("abacbcc"), "x": range(7), "twice": range(0, 14, 2)})
    seen = []

    def statistic(sample):
        seen.append(sample)
        return sample["x"].mean()

    stats.bootstrap(frame, statistic, clusters="task", n_resamples=30, rng=0)
    for sample in seen[1:31]:
        assert (sample["twice"] == 2 * sample["x"]).all()
        copies = sample.groupby(["task", "x"]).size().groupby("task")
        assert (copies.nunique() == 1).all()
        assert copies.first().sum() == 3
        assert set(sample.index) == set(frame.index[frame["task"].isin(sample["task"])])


def test_bootstrap_is_the_same_for_any_container_and_kind_of_seed():
    table = np.random.default_rng(0).normal(size=(9, 2))
    draws = [
        stats.bootstrap(data, lambda d: np.asarray(d).mean(), n_resamples=20, rng=rng).draws
        for data, rng in [
            (table, 1),
            (table.tolist(), np.random.default_rng(1)),
            (pd.DataFrame(table), 1),
            (pd.Series(table.mean(axis=1), list("abcdefghi")), 1),
        ]
    ]
    assert np.allclose(draws, draws[0])


def test_bootstrap_counts_undefined_resamples():
    table = [[1, 1]] * 8 + [[0, 0], [0, 1, None]]
    result = stats.bootstrap(table, lambda t: stats.krippendorff_alpha(t).estimate, rng=0)
    assert result.n_undefined / 2000 == pytest.approx(0.8**10, abs=0.025)
    assert len(result.draws) == 2000 - result.n_undefined
    assert f"{result.n_undefined} resamples" in repr(result)
    mostly = stats.bootstrap(range(6), lambda x: x[0] if len(set(x)) > 4 else np.nan, rng=0)
    with pytest.raises(UndefinedError, match="most resamples"):
        _ = mostly.interval


@pytest.mark.parametrize(
    ("data", "statistic", "options", "cause"),
    [
        ([], np.mean, {}, "empty"),
        (pd.DataFrame(), np.mean, {}, "empty"),
        ([1], np.mean, {}, "at least two"),
        ([1, 2], np.mean, {"clusters": ["a", "a"]}, "at least two"),
        ([1, None, 2], np.mean, {}, "missing"),
        ([1, "NA", 2], np.mean, {}, "missing"),
        ([1, pd.NA, 2], np.mean, {}, "missing"),
        ([1, 2], "mean", {}, "must be a function"),
        ([1, 2], stats.mean, {}, r"\.estimate"),
        ([1, 2], np.sort, {}, "one number"),
        ([1, 2], np.mean, {"n_resamples": 1}, "at least 20"),
        ([1, 2], np.mean, {"rng": "seed"}, "rng must be"),
        (pd.DataFrame({"a": [1, 2]}), np.mean, {"clusters": "task"}, "no column 'task'"),
    ],
)
def test_bootstrap_refusals(data, statistic, options, cause):
    with pytest.raises(LabkitError, match=cause):
        stats.bootstrap(data, statistic, **options)


def test_shares_get_the_score_interval_and_costs_can_decline_it():
    shares = [1, 1, 1, 2 / 3, 1 / 3, 0]
    assert stats.mean(shares).interval == pytest.approx((0.341891, 0.878556), abs=1e-6)
    assert stats.mean([0] * 9 + [0.2]).interval.high < 1
    assert stats.mean_difference([0] * 9 + [0.6], [0] * 9 + [0.1]).interval.high < 1
    costs = np.array([0, 0.01, 0.02, 0.02, 0.03, 0.04])
    in_cents = stats.mean(100 * costs).interval
    assert stats.mean(costs, bounds=(-np.inf, np.inf)).interval == pytest.approx(
        np.divide(in_cents, 100)
    )


@pytest.mark.parametrize(
    ("n", "clusters", "reason"),
    [
        (4, None, "needs 5 rows"),
        (40, np.arange(40) % 4, "needs 5, and there are 4"),
        (40, np.maximum(np.arange(40), 30), "the largest holds 78% of the rows"),
    ],
)
def test_a_bootstrap_of_too_few_units_has_an_estimate_and_no_interval(n, clusters, reason):
    result = stats.bootstrap(np.arange(n), np.mean, clusters=clusters, n_resamples=50, rng=0)
    assert result.estimate == (n - 1) / 2
    with pytest.raises(UndefinedError, match=reason):
        _ = result.interval


def test_the_standard_error_of_many_scores_counts_every_one():
    # The whole numbers below n have a sample variance of n(n + 1)/12.
    n = 100_001
    assert stats.mean(np.arange(n)).se == pytest.approx(((n + 1) / 12) ** 0.5, rel=1e-12)
