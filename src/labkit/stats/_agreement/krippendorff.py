"""Krippendorff's alpha, in time and memory linear in the number of ratings."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labkit._core import categories, inputs, ranges, scalars
from labkit._core.inputs import Codes, Data, Floats
from labkit._core.results import Interval, Result, lazy
from labkit.errors import LabkitError, UndefinedError
from labkit.stats._agreement import distances, rare
from labkit.stats._agreement.distances import group_sums, midranks
from labkit.stats._agreement.jackknife import fisher_interval, score_interval


class KrippendorffAlpha(Result):
    """The result of :func:`krippendorff_alpha`.

    Attributes
    ----------
    estimate, interval, confidence
        Alpha, its interval, and the coverage that the interval aims for.
    level
        The level of measurement.
    observed_disagreement, expected_disagreement
        The mean squared distance between ratings of one unit, and between any two ratings.
    n_units, n_ratings
        The units with at least two ratings, and the ratings that they hold.
    """

    _title = "Krippendorff's alpha"
    estimate: float
    interval: Interval
    confidence: float
    level: str
    observed_disagreement: float
    expected_disagreement: float
    n_units: int
    n_ratings: int


def krippendorff_alpha(
    table: Data, level: str = "nominal", *, order: Data | None = None, confidence: float = 0.95
) -> KrippendorffAlpha:
    r"""Measure how far raters agree beyond chance, with any number of raters and gaps.

    .. math:: \alpha = 1 - D_o / D_e

    :math:`D_o` is the mean squared distance between two ratings of the same unit, and :math:`D_e`
    that between any two ratings. Units with fewer than two ratings are left out.

    Parameters
    ----------
    table
        Units in rows and raters in columns, or a list of each unit's ratings, of any lengths.
    level
        Sets the squared distance between values c and k. ``"nominal"``: 1 if they differ.
        ``"ordinal"``: the squared difference of their mid-ranks among all the ratings.
        ``"interval"``: (c − k)². ``"ratio"``: ((c − k)/(c + k))², for values of 0 or more.
    order
        Every label, from lowest to highest. Text at the ordinal level needs this, unless the
        columns are ordered Categoricals. At the nominal level it lists the labels allowed.
    confidence
        The coverage of the interval, a jackknife over units on Fisher's z scale (for ratings
        with only two values, the score interval of :func:`cohen_kappa`). It is computed when
        first read, treats the raters as fixed, and is undefined if they always agree.

    Raises
    ------
    labkit.UndefinedError
        If no unit has two ratings, or all the ratings are the same.

    References
    ----------
    Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability.

    Examples
    --------
    >>> ratings = [["pass", "pass"], ["fail", "fail", None], ["pass", "fail"], ["pass", "pass"]]
    >>> round(krippendorff_alpha(ratings).estimate, 3)
    0.533
    """
    scalars.choice(level, "level", ("nominal", "ordinal", "interval", "ratio"))
    confidence = scalars.fraction(confidence, "confidence")
    values, sizes, notes = pairable(table, level, order)
    n = len(values)
    if level == "nominal":
        within, counts = distances.nominal(values, sizes)
        total = float(n * n - (counts**2).sum())
    elif level == "ordinal":
        within, counts = distances.ordinal(values, sizes)
        total = 2.0 * n * (counts * (midranks(counts) - n / 2) ** 2).sum()
    elif level == "interval":
        within = distances.interval(values, sizes)
        total = 2.0 * n * n * (values - values[0]).var()
    else:
        within = group_sums(distances.ratio_from_each(values, sizes, np.ones(n)), sizes)
        total = _ratio_to_all(values).sum()
    if not total > 0:
        raise LabkitError("the ratings are too small to square: multiply them by a constant")
    observed, expected = float((within / (sizes - 1)).sum() / n), float(total / (n * (n - 1)))
    estimate = 1 - observed / expected
    return KrippendorffAlpha(
        estimate=estimate,
        interval=lazy(_interval, estimate, values, sizes, level, within, total, confidence),
        confidence=confidence,
        level=level,
        observed_disagreement=observed,
        expected_disagreement=expected,
        n_units=len(sizes),
        n_ratings=n,
        _notes=notes,
    )


def pairable(
    table: Data, level: str, order: Data | None
) -> tuple[NDArray[Any], Codes, tuple[str, ...]]:
    """Give the usable ratings unit by unit, each unit's count, and notes for the reader.

    Nominal and ordinal ratings come back as codes from 0, which may be 16-bit for speed.
    """
    cells, sizes = inputs.rows(table, "table")
    if order is not None and level in ("interval", "ratio"):
        raise LabkitError(f"order gives no distances: at the {level} level, map labels to numbers")
    if order is None and level == "ordinal":
        order = _categorical_order(table)
    values: Any
    notes: tuple[str, ...] = ()
    labelled = order is not None or (level == "nominal" and cells.dtype.kind == "O")
    if labelled:
        values, labels = categories.as_labels(cells, "table", order)
        notes = categories.marker_notes(labels) if order is None else ()
        keep = values >= 0
    else:
        advice = ". For labels use level='nominal', or 'ordinal' with order=[lowest, ..., highest]"
        values = inputs.as_numbers(cells, "table", advice)
        keep = values == values
    rated = _count(keep, sizes)
    if (rated == 1).any():
        keep &= np.repeat(rated > 1, sizes)
    values = values[keep]
    if not len(values):
        raise UndefinedError(
            "no unit has two ratings, so there is no agreement to measure",
            advice="Put units in rows and at least two raters in columns",
        )
    if level == "ratio" and values.min() < 0:
        raise LabkitError(f"the ratio level needs ratings of 0 or more, not {values.min():g}")
    if not labelled and level in ("nominal", "ordinal"):
        values = _codes(values)
    if not ranges.varies(values):
        raise UndefinedError(
            "every rating is the same, so there is no variance and alpha is 0/0",
            advice="Report that, and the share of passes with stats.proportion",
            code="no-variance",
        )
    if unpaired := (rated < 2).sum():
        notes += (f"Units left out for having under two ratings: {unpaired}.",)
    return values, rated[rated > 1] if unpaired else rated, notes


def _count(present: NDArray[np.bool_], sizes: Codes) -> Codes:
    if sizes.min() == sizes.max() <= 16:
        # For a narrow table, this is several times quicker than adding along each row.
        small = np.zeros(len(sizes), dtype=np.uint8)
        for column in present.view(np.uint8).reshape(len(sizes), -1).T:
            small += column
        return small.astype(np.intp)
    counts = np.zeros(len(sizes), dtype=np.intp)
    starts = (np.cumsum(sizes) - sizes)[sizes > 0]
    counts[sizes > 0] = np.add.reduceat(present, starts, dtype=np.intp)
    return counts


def _categorical_order(table: Data) -> list[Any] | None:
    kinds = list(table.dtypes) if isinstance(table, pd.DataFrame) else []
    orders = {
        tuple(k.categories) for k in kinds if isinstance(k, pd.CategoricalDtype) and k.ordered
    }
    if len(orders) > 1:
        raise LabkitError("the columns' ordered categories differ: pass order= to settle it")
    return list(orders.pop()) if orders else None


def _codes(values: Floats) -> NDArray[Any]:
    """Number the values in increasing order, as one where they differ only by rounding."""
    if (low := values.min()) > -1000 and values.max() < 1000:
        whole = values.astype(np.int16)
        if (whole == values).all():
            whole -= int(low)
            return whole
    codes, distinct = pd.factorize(values, sort=True)
    fractional = distinct != np.rint(distinct)
    blur = ranges.ROUNDING * np.abs(distinct[1:]) * (fractional[1:] | fractional[:-1])
    apart = np.diff(distinct) > blur
    return np.concatenate([[0], np.cumsum(apart)])[codes]


def _ratio_to_all(values: Floats) -> Floats:
    codes, distinct = pd.factorize(values)
    counts = np.bincount(codes).astype(np.float64)
    return distances.ratio_from_each(distinct, np.array([len(distinct)]), counts)[codes]


def _interval(
    estimate: float,
    values: NDArray[Any],
    sizes: Codes,
    level: str,
    within: Floats,
    total: float,
    confidence: float,
) -> Interval:
    n = len(values)
    if level == "ordinal":
        observed, expected = _ordinal_left_out(values, sizes, within)
    else:
        if level == "nominal":
            to_all = n - np.bincount(values)[values]
        elif level == "interval":
            squares = (values - values.mean()) ** 2
            to_all = n * squares + squares.sum()
        else:
            to_all = _ratio_to_all(values)
        observed = (within / (sizes - 1)).sum() - within / (sizes - 1)
        expected = total - 2 * group_sums(to_all, sizes) + within
    expected[expected < 1e-11 * total] = np.nan
    left_out = 1 - (n - sizes - 1) * observed / expected
    raters = float(1 + 1 / (1 / (sizes - 1)).mean())
    if (raters - 1) * estimate < -0.75:
        # Uneven units can take alpha below the floor for the typical unit, but never below -1.
        raters = 2
    two_valued = ((values == values.min()) | (values == values.max())).all()
    method = score_interval if two_valued else fisher_interval
    found = method(estimate, left_out, confidence, raters)
    rarity = _rarity(values, level, total)
    if level == "interval" and not two_valued:
        # A sample that misses the long tail understates alpha, on top of its ordinary error.
        found = rare.with_unseen_units(found, found.high, rarity, len(sizes), confidence)
    return rare.with_unseen_units(found, estimate, rarity, len(sizes), confidence)


def _rarity(values: NDArray[Any], level: str, total: float) -> float:
    if level == "nominal":
        return rare.label_rarity(total / len(values) ** 2)
    if level == "ordinal":
        values = midranks(np.bincount(values))[values]
    elif level == "ratio":
        values = (values - values.mean()) / (values + values.mean())
    return rare.skewness(values) ** 2


def _ordinal_expected(codes: Codes, sizes: Codes, counts: Floats) -> Floats:
    """Give the sum of all distances without each unit."""
    # The variance of mid-ranks depends only on the sum of the cubed counts.
    own = distances.matches(codes, sizes)
    # If k values leave a count of c, each takes 3c(c - k) + k² from its cube.
    lost = 3 * group_sums((counts[codes] - own) * counts[codes], sizes)
    cubes = (counts**3).sum() - lost - group_sums(own * own, sizes)
    rest = (len(codes) - sizes).astype(np.float64)
    expected: Floats = rest * (rest**3 - cubes) / 6
    return expected


def _ordinal_left_out(codes: Codes, sizes: Codes, within: Floats) -> tuple[Floats, Floats]:
    """Give both sums of distances without each unit, whose removal shifts the others' ranks."""
    places: NDArray[Any] = np.cumsum(np.bincount(codes) > 0, dtype=np.int32) - 1
    codes = places[codes]
    counts = np.bincount(codes).astype(np.float64)
    ranks, width = midranks(counts), len(counts)
    expected = _ordinal_expected(codes, sizes, counts)

    if max(len(sizes), width) * width <= 250_000:
        tally = np.zeros((len(sizes), width))
        np.add.at(tally, (np.repeat(np.arange(len(sizes)), sizes), codes), 1)
        pairs = tally.T @ (tally / (sizes - 1)[:, None])
        shifted = ranks - midranks(tally)
        everyone = shifted**2 @ pairs.sum(axis=1) - (shifted @ pairs * shifted).sum(axis=1)
        itself = sizes * (tally * shifted**2).sum(axis=1) - (tally * shifted).sum(axis=1) ** 2
        return 2 * (everyone - itself / (sizes - 1)), expected
    # In a large table one unit barely moves the ranks, so the first-order effect is enough.
    gaps = ranks[codes]
    gaps -= np.repeat(group_sums(gaps, sizes) / sizes, sizes)
    gradient = np.bincount(codes, gaps * np.repeat(4 * sizes / (sizes - 1), sizes))
    shift = group_sums((gradient.sum() - midranks(gradient))[codes], sizes)
    return (within / (sizes - 1)).sum() - within / (sizes - 1) - shift, expected
