"""Scores reduced to independent units, and the interval and test for their mean."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labkit._core import inputs, ranges
from labkit._core.inputs import Codes, Data, Floats
from labkit._core.ranges import Bounds
from labkit._core.results import Interval
from labkit.errors import UndefinedError
from labkit.stats._intervals import score, student

FEWEST_CLUSTERS = 5
# One dominant cluster leaves few in effect, however many small ones go with it.
FEWEST_EFFECTIVE = 3
_BLOCK = 2**15


@dataclass(frozen=True, eq=False)
class Sample:
    """The mean of each independent unit, which is a score or a cluster of scores.

    `shares` is each cluster's share of the scores, and None without clusters. `variance` is that
    of the estimate, and is 0 where the units differ only by rounding. `squares` sums the scores'
    squared deviations. The spread of `costs`, or else of `values`, can imply a skew.
    """

    values: Floats
    shares: Floats | None
    estimate: float
    variance: float
    df: float
    squares: float
    costs: Floats | None = None

    @staticmethod
    def of(values: Floats, codes: Codes | None = None, size: float | None = None) -> "Sample":
        """Reduce scores, whose rounding error is that of numbers of their size, or of `size`.

        The sample may keep `values`, so they must not be an array that a caller could change.
        """
        n, estimate = len(values), float(values.mean())
        ends = np.array([values.min(), values.max()])
        size = float(np.abs(ends).max()) if size is None else size
        squares = 0.0
        if ranges.varies(ends, size):
            # Blocks stay in the processor's cache, where a copy of a million scores would not.
            blocks = (values[start : start + _BLOCK] - estimate for start in range(0, n, _BLOCK))
            squares = sum(float(np.einsum("i,i", block, block)) for block in blocks)
        if codes is None:
            return Sample(values, None, estimate, squares / max(n * (n - 1), 1), n - 1, squares)
        counts = np.bincount(codes)
        means, shares = np.bincount(codes, values) / counts, counts / n
        variance = 0.0
        if ranges.varies(means, size):
            variance = float(((shares * (means - estimate)) ** 2 / (1 - shares)).sum())
        return Sample(means, shares, estimate, variance, cluster_df(shares), squares)

    @staticmethod
    def of_differences(x: Floats, y: Floats, codes: Codes | None = None) -> "Sample":
        """Reduce x minus y. A difference that is only rounding is 0."""
        size = np.abs(x).max() + np.abs(y).max()
        gaps = Sample.of(np.where(np.abs(x - y) > ranges.ROUNDING * size, x - y, 0.0), codes, size)
        # A difference of costs grows with the costs, so it has their tail, on its own side of 0.
        totals = Sample.of(x + y, codes)
        return replace(gaps, costs=totals.values * np.sign(gaps.estimate * totals.estimate))

    @property
    def effective(self) -> float:
        """The number of equal units that these are worth."""
        return len(self.values) if self.shares is None else effective_count(self.shares)

    @property
    def lean(self) -> float:
        """How the variance of the mean grows towards a long tail."""
        implied = student.implied_skewness(self.values if self.costs is None else self.costs)
        return student.lean(self.values, self.effective, implied) if self.variance else 0.0

    def se(self) -> float:
        """Give the standard error."""
        if self.df == 0:
            raise UndefinedError(
                "one score, or one cluster, cannot show how far a mean varies", code="too-few-units"
            )
        return math.sqrt(self.variance)

    def interval(self, bounds: Bounds | None, confidence: float) -> Interval:
        """Give the score interval on a bounded scale, and otherwise the t interval."""
        self.require_enough_clusters()
        if bounds is not None:
            return score.interval(self.values, bounds, confidence, self.shares)
        if (se := self.se()) == 0:
            raise UndefinedError(
                "the value never varies between units, so a t interval would have no width",
                advice="For scores on a known scale, use stats.bounded_mean",
                code="no-variance",
            )
        below, above = student.reaches(self.lean, self.df, confidence)
        return Interval(self.estimate - below * se, self.estimate + above * se)

    def pvalue(self, bounds: Bounds | None) -> float:
        """Test that the mean is 0, by the test that `interval` inverts."""
        self.require_enough_clusters()
        if bounds is not None:
            return score.pvalue(self.values, bounds, 0, self.shares)
        return student.pvalue(-self.estimate / self.se(), self.lean, self.df)

    def require_enough_clusters(self) -> None:
        """Refuse clusters that are too few for an interval to keep its coverage."""
        if self.shares is not None:
            require_enough_clusters(self.shares)


def effective_count(sizes: Floats | Codes) -> float:
    """Give Kish's count of the equal clusters that some of these sizes, or shares, are worth."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def require_enough_clusters(shares: Floats, what: str = "scores") -> None:
    """Refuse clusters, given by their shares of the scores, that are too few or too unequal."""
    if len(shares) < FEWEST_CLUSTERS:
        found = f"an interval needs {FEWEST_CLUSTERS}, and there are {len(shares)}"
        found = found if len(shares) > 1 else f"one cluster holds all the {what}"
    elif effective_count(shares) < FEWEST_EFFECTIVE:
        found = (
            f"the largest holds {shares.max():.0%} of the {what}, so the {len(shares)} are worth "
            f"fewer than the {FEWEST_EFFECTIVE} equal ones that an interval needs"
        )
    else:
        return
    raise UndefinedError(f"the clusters are too few: {found}", code="too-few-clusters")


def cluster_df(shares: Floats) -> float:
    """Give Bell and McCaffrey's degrees of freedom for a mean, from the clusters' shares of it."""
    if len(shares) == 1:
        return 0.0
    terms = shares**2 / (1 - shares)
    return float(1 / ((shares**2).sum() + terms.sum() ** 2 - (terms**2).sum()))


def clustered(data: Data, clusters: Data | None, name: str) -> tuple[Any, Codes | None]:
    """Give the data, readable again if it was an iterator, and the code of each row's cluster."""
    if clusters is None:
        return data, None
    data, clusters = inputs.aligned(data, clusters, (name, "clusters"))
    return data, inputs.groups(clusters, "clusters")
