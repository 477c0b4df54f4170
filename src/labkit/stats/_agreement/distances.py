"""Krippendorff's squared distances, summed within groups without listing the pairs.

Each function takes values laid out group after group, and the size of each group. It returns each
group's sum over ordered pairs, except `ratio_from_each`, which returns each value's share of it.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labkit._core.inputs import Codes, Floats


def group_sums(values: Floats | Codes, sizes: Codes) -> Floats:
    """Add up each group's values."""
    return np.add.reduceat(values, np.cumsum(sizes) - sizes).astype(np.float64, copy=False)


def matches(codes: Codes, sizes: Codes) -> Codes:
    """Count, for each value, the values in its group that equal it, itself included."""
    width = int(codes.max()) + 1
    keys = _keys(codes, sizes, width)
    if len(sizes) * width > 4 * len(codes):
        keys = pd.factorize(keys)[0]
    return np.bincount(keys)[keys]


def _keys(codes: Codes, sizes: Codes, width: int) -> Codes:
    keys = np.repeat(np.arange(0, len(sizes) * width, width), sizes)
    keys += codes
    return keys


def _tally(codes: Codes, sizes: Codes) -> Codes | None:
    """Count each code in each group, unless the counts would far outnumber the values."""
    width = int(codes.max()) + 1
    if len(sizes) * width > 4 * len(codes):
        return None
    return np.bincount(_keys(codes, sizes, width), minlength=len(sizes) * width).reshape(-1, width)


def nominal(codes: Codes, sizes: Codes) -> tuple[Floats, Codes]:
    """Count the ordered pairs that differ, and how often each code occurs in all the groups."""
    if (tally := _tally(codes, sizes)) is None:
        return sizes * sizes - group_sums(matches(codes, sizes), sizes), np.bincount(codes)
    differ = np.subtract(sizes * sizes, np.einsum("uc,uc->u", tally, tally), dtype=np.float64)
    return differ, np.einsum("uc->c", tally)


def ordinal(codes: Codes, sizes: Codes) -> tuple[Floats, Codes]:
    """Sum the squared differences between mid-ranks, and count each code as `nominal` does."""
    # Below this size, the sums of the squared ranks are exact.
    if len(codes) * int(sizes.max()) > 4e7 or (tally := _tally(codes, sizes)) is None:
        counts = np.bincount(codes)
        return interval(midranks(counts)[codes], sizes), counts
    counts = np.einsum("uc->c", tally)
    # Twice a mid-rank is a whole number, which spares turning the tally into floats.
    doubled = 2 * counts.cumsum() - counts
    total, squares = tally @ doubled, tally @ doubled**2
    return (sizes * squares - total**2) / 2, counts


def midranks(counts: NDArray[Any]) -> Floats:
    """Give the mid-rank of each value, from how often each occurs."""
    ranks: Floats = np.cumsum(counts, axis=-1) - counts / 2
    return ranks


def interval(values: Floats, sizes: Codes) -> Floats:
    """Sum the squared differences."""
    # Measuring from a member of the group avoids cancellation, and makes agreement exactly 0.
    gaps = np.repeat(values[np.cumsum(sizes) - sizes], sizes)
    gaps -= values
    total = group_sums(gaps, sizes)
    gaps *= gaps
    return 2 * (sizes * group_sums(gaps, sizes) - total**2)


def ratio_from_each(values: Floats, sizes: Codes, weights: Floats) -> Floats:
    """Sum ((c - k) / (c + k))² from each value c to the weighted values k of its group."""
    sums = np.zeros(len(values))
    if sizes.max() <= 64:
        group = np.repeat(np.arange(len(sizes)), sizes)
        for lag in range(1, sizes.max()):
            c, k = values[lag:], values[:-lag]
            paired = (group[lag:] == group[:-lag]) & (c != k)
            distance = np.divide(c - k, c + k, out=np.zeros(len(c)), where=paired) ** 2
            sums[lag:] += distance * weights[:-lag]
            sums[:-lag] += distance * weights[lag:]
        return sums
    # The distance is the integral of (tc - tk)² exp(-tc) exp(-tk) over log t, and at each t the
    # sum over k is a weighted variance. This trapezoid rule is good to 1e-11 for every pair.
    step = 0.3
    first, last = -15 - np.log(values.max()), 3.6 - np.log(max(values[values > 0].min(), 1e-200))
    for t in np.exp(np.arange(first, last + step, step)):
        scaled = np.minimum(t * values, 200)
        decay = np.exp(-scaled)
        weight = weights * decay
        mass = group_sums(weight, sizes)
        squares = (scaled - np.repeat(group_sums(weight * scaled, sizes) / mass, sizes)) ** 2
        spread = group_sums(weight * squares, sizes)
        sums += step * decay * (np.repeat(mass, sizes) * squares + np.repeat(spread, sizes))
    return sums
