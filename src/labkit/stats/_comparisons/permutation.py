"""Permutation tests of a difference in means."""

import math
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd

from labkit._core import inputs, ranges, scalars
from labkit._core.inputs import Codes, Data, Floats
from labkit._core.results import Result, lazy
from labkit._core.scalars import Seed
from labkit.errors import LabkitError, UndefinedError
from labkit.stats._comparisons import subset_sums
from labkit.stats._comparisons.subset_sums import Block


class PermutationTest(Result):
    """The result of :func:`permutation_test`.

    Attributes
    ----------
    statistic
        The mean of x minus the mean of y.
    pvalue, alternative
        The share of assignments at least as extreme, and the direction that counts as extreme.
    exact
        Whether every assignment was counted.
    n_assignments
        How many assignments the design allows, whether or not they were sampled.
    n_resamples
        How many were sampled, or None if the test is exact.
    """

    _title = "Permutation test"
    statistic: float
    pvalue: float
    alternative: str
    exact: bool
    n_assignments: int
    n_resamples: int | None


class _Design(NamedTuple):
    """A design reduced to a random sum. The statistic is linear in it, and rises with it."""

    statistic: float
    blocks: list[Block]
    observed: float
    expected: float
    slope: float
    blur: float
    tolerance: float
    shapes: list[tuple[int, int]]


def permutation_test(
    x: Data,
    y: Data,
    paired: bool = False,
    alternative: str = "two-sided",
    n_resamples: int | None = None,
    rng: Seed = None,
    *,
    blocks: tuple[Data, Data] | None = None,
) -> PermutationTest:
    r"""Ask how often random assignment alone would give so large a difference in means.

    The exact p-value is the share of all assignments at least as extreme as the real one. If b
    of m sampled assignments are, the p-value counts the real one too, and so is never zero:

    .. math:: p = (b + 1) / (m + 1)

    Parameters
    ----------
    x, y
        The scores in each arm. Differences that match but for rounding error count as ties.
    paired
        Whether both arms ran the same units. If so, labels are swapped within each pair.
    alternative
        ``"greater"`` or ``"less"`` for x against y. ``"two-sided"`` counts assignments at least
        as far from the statistic's mean under the null, which is 0 unless blocks are uneven.
        SciPy doubles the smaller tail instead; the two agree for pairs and for equal arms.
    n_resamples
        How many assignments to sample. None asks for the exact test, which reaches 22 against 22
        or 44 pairs for any scores, and hundreds or thousands for scores on a coarse scale.
    rng
        A seed or a NumPy generator, used only when sampling.
    blocks
        The block of each score in x, and of each in y. Labels are shuffled within blocks.

    References
    ----------
    Phipson, B. and Smyth, G. K. (2010). Permutation p-values should never be zero.
    *Statistical Applications in Genetics and Molecular Biology*, 9, article 39.

    Examples
    --------
    >>> result = permutation_test([7, 8, 9], [1, 2, 3], alternative="greater")
    >>> result.pvalue, result.n_assignments
    (0.05, 20)
    """
    scalars.choice(alternative, "alternative", scalars.ALTERNATIVES)
    if n_resamples is not None:
        n_resamples = scalars.count(n_resamples, "n_resamples", 1)
    random = scalars.generator(rng)
    design = _design(x, y, paired, blocks)
    low = high = design.observed
    if alternative == "two-sided":
        low, high = sorted([design.observed, 2 * design.expected - design.observed])
    low = -math.inf if alternative == "greater" else low + design.tolerance
    high = math.inf if alternative == "less" else high - design.tolerance

    if not design.blocks or low >= high:
        pvalue = 1.0
    elif n_resamples is None:
        pvalue = _exact(design, low, high)
    else:
        sums = _sample(design.blocks, n_resamples, random)
        pvalue = (int(((sums <= low) | (sums >= high)).sum()) + 1) / (n_resamples + 1)
    return PermutationTest(
        statistic=design.statistic,
        pvalue=pvalue,
        alternative=alternative,
        exact=n_resamples is None,
        n_assignments=lazy(_assignments, design.shapes),
        n_resamples=n_resamples,
    )


def null_distribution(
    x: Data, y: Data, *, paired: bool = False, blocks: tuple[Data, Data] | None = None
) -> "pd.Series[float]":
    """List every difference in means that random assignment could give, with its probability.

    Parameters
    ----------
    x, y, paired, blocks
        As for :func:`permutation_test`. The design must be small or its scores coarse.

    Returns
    -------
    pandas.Series
        Probabilities, indexed by the mean of x minus the mean of y, in increasing order.

    Examples
    --------
    >>> null_distribution([1, 1], [0, 0], paired=True).to_dict()
    {-1.0: 0.25, 0.0: 0.5, 1.0: 0.25}
    """
    design = _design(x, y, paired, blocks)
    found = (np.zeros(1), np.ones(1))
    if design.blocks:
        if (listed := subset_sums.distribution(design.blocks, design.blur)) is None:
            raise LabkitError(
                "this design has too many possible differences to list. "
                "Use fewer scores or round them; stats.permutation_test needs no list"
            )
        found = listed
    sums, chances = found
    starts = np.flatnonzero(np.diff(sums, prepend=-math.inf) > design.tolerance)
    gaps = sums[starts] - design.observed
    values = design.statistic + design.slope * np.where(np.abs(gaps) > design.tolerance, gaps, 0)
    # Tidy 0.30000000000000004, but keep the observed value exactly as the test reports it.
    digits = 12 - math.ceil(math.log10(np.abs(values).max() or 1))
    if digits < 100 and len(np.unique(tidy := values.round(digits) + 0.0)) == len(values):
        values = np.where(values == design.statistic, values, tidy)
    return pd.Series(
        _as_exact_fractions(np.add.reduceat(chances, starts), design),
        index=pd.Index(values, name="statistic"),
        name="probability",
    )


def _design(x: Data, y: Data, paired: bool, blocks: tuple[Data, Data] | None) -> _Design:
    if scalars.flag(paired, "paired") and blocks is not None:
        raise LabkitError("pairs are already blocks of two: pass paired=True or blocks, not both")
    if paired:
        x, y = inputs.aligned(x, y, ("x", "y"))
    elif blocks is not None:
        if not isinstance(blocks, tuple | list) or len(blocks) != 2:
            raise LabkitError("blocks must be a pair: (the labels of x, the labels of y)")
        x, of_x = inputs.aligned(x, blocks[0], ("x", "its blocks"))
        y, of_y = inputs.aligned(y, blocks[1], ("y", "its blocks"))
    raw_x, raw_y = inputs.vector(x, "x"), inputs.vector(y, "y")
    a = inputs.complete(x if inputs.is_labelled(x) else raw_x, "x")
    b = inputs.complete(y if inputs.is_labelled(y) else raw_y, "y")
    values = np.concatenate([a, b])
    codes: Codes = np.zeros(len(values), dtype=np.intp)
    if paired:
        codes = np.tile(np.arange(len(a)), 2)
    elif blocks is not None:
        labels = [*inputs.vector(of_x, "blocks"), *inputs.vector(of_y, "blocks")]
        codes = inputs.groups(labels, "blocks")

    # Whole numbers are stored exactly. Others carry the error of their own rounding, and
    # perhaps a little more from the arithmetic that made them.
    precision = max(ranges.precision(raw_x), ranges.precision(raw_y))
    blur = 0.0 if (values == np.rint(values)).all() else 2 * precision * np.abs(values).max()
    blur += 1e-15 * np.ptp(values) + 1e-12 * np.median(np.abs(values - np.median(values)))

    sizes = np.bincount(codes)
    in_x = np.bincount(codes[: len(a)], minlength=len(sizes))
    if not (mixed := (in_x > 0) & (in_x < sizes)).any():
        raise UndefinedError("no block holds scores from both x and y, so none can be swapped")
    # Choosing most of a block is choosing the rest of its negation, and that is less work.
    flip = 2 * in_x > sizes
    taken = (np.arange(len(values)) < len(a)) != flip[codes]
    signed = np.where(flip[codes], -values, values)
    order, ends = np.lexsort((signed, codes)), np.cumsum(sizes)
    signed -= signed[order[ends - sizes]][codes]
    ordered, chosen = signed[order], np.minimum(in_x, sizes - in_x)
    live = mixed & (ordered[ends - 1] > blur)
    statistic = float((a - values[0]).mean() - (b - values[0]).mean())
    return _Design(
        statistic=statistic if abs(statistic) > blur / len(values) else 0.0,
        blocks=[
            Block(ordered[end - size : end], int(k))
            for end, size, k in zip(ends[live], sizes[live], chosen[live], strict=True)
        ],
        observed=float(signed[taken & live[codes]].sum()),
        expected=float((signed * (live * chosen / sizes)[codes]).sum()),
        slope=1 / len(a) + 1 / len(b),
        blur=float(blur),
        tolerance=float(2 * blur * chosen[live].sum()),
        shapes=list(zip(sizes.tolist(), in_x.tolist(), strict=True)),
    )


def _assignments(shapes: list[tuple[int, int]]) -> int:
    return math.prod(math.comb(*shape) for shape in shapes)


def _as_exact_fractions(chances: Floats, design: _Design) -> Floats:
    """Make small designs' probabilities exact fractions, so that 1/20 is not above 0.05."""
    total = 1
    for values, chosen in design.blocks:
        if chosen > 40 or (total := total * math.comb(len(values), chosen)) > 1e11:
            return chances
    return np.rint(chances * total) / total


def _exact(design: _Design, low: float, high: float) -> float:
    pvalue = subset_sums.tail_probability(design.blocks, low, high, design.blur)
    if pvalue is None:
        raise LabkitError(
            "an exact test is out of reach for so many finely divided scores. "
            "Pass n_resamples=9999 to sample the assignments"
        )
    return float(np.clip(_as_exact_fractions(np.array(pvalue), design), sys.float_info.min, 1))


def _sample(blocks: list[Block], n_resamples: int, random: np.random.Generator) -> Floats:
    alike: dict[tuple[int, int], list[Floats]] = {}
    for values, chosen in blocks:
        alike.setdefault((len(values), chosen), []).append(values)
    sums = np.zeros(n_resamples)
    for (size, chosen), members in alike.items():
        stack = np.array(members)
        batch = max(1, 1_000_000 // stack.size)
        for part in np.split(sums, range(batch, n_resamples, batch)):
            if size == 2:
                part += random.integers(2, size=(len(part), len(stack)), dtype=bool) @ stack[:, 1]
            else:
                shuffled = random.permuted(np.tile(stack, (len(part), 1, 1)), axis=2)
                part += shuffled[:, :, :chosen].sum(axis=(1, 2))
    return sums
