"""A judge's true pass rate, by the estimator that suits how its items were chosen for labels."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from labkit._core.codes import Mask, selection
from labkit._core.inputs import Codes, Floats
from labkit._core.results import Interval
from labkit._core.values import Undefined, Value
from labkit.stats._agreement.kappa import cohen_kappa
from labkit.stats._comparisons.bars import Missing, spanning
from labkit.stats._estimates.shares import mean_share
from labkit.stats._intervals.clustering import clustered_coefficient, clustered_rate
from labkit.stats._judges.pass_rate import corrected_pass_rate
from labkit.stats._judges.prediction_powered import prediction_powered_mean

ChosenBy: TypeAlias = Literal["random", "truth", "verdict"]
# With "all" or "none" labelled there was no choice. With "either", it is unknown but matters
# little, and with "unknown" it matters.
Design: TypeAlias = ChosenBy | Literal["all", "none", "either", "unknown"]

_DOUBTFUL, _PLAIN = 0.05, 0.01
# Fewer labels than this often split evenly by chance.
_FEWEST_QUOTA = 20
_DEPENDS = Value.absent("it depends on how the labelled items were chosen")


@dataclass(frozen=True)
class Judged:
    """A verdict on each item, and its truth or NaN."""

    verdict: Floats
    truth: Floats
    clusters: Codes | None = None

    @property
    def known(self) -> Mask:
        return np.asarray(~np.isnan(self.truth))

    def take(self, rows: Mask) -> "Judged":
        kept = selection(rows)
        clusters = None if self.clusters is None else self.clusters[kept]
        return Judged(self.verdict[kept], self.truth[kept], clusters)


@dataclass(frozen=True)
class TrueRate:
    """``if_chosen_by`` has both answers, where the design is ``"either"`` or ``"unknown"``."""

    design: Design
    value: Value
    if_chosen_by: dict[ChosenBy, Value]


def true_rate(
    items: Judged, chosen_by: ChosenBy | None, confidence: float = 0.95, family: int = 1
) -> TrueRate:
    """Estimate the share of good work. Without ``chosen_by``, go by how the labels look.

    In a ``family`` of samples, one may look odd by chance, so each has to look the odder.
    """
    known = items.known
    if not known.any():
        reason = "no item has a truth, so the judge's errors cannot be measured"
        return TrueRate("none", Value.absent(reason), {})
    if known.all():
        return TrueRate("all", mean_share(items.truth, items.clusters, confidence=confidence), {})
    if chosen_by:
        return TrueRate(chosen_by, _rate(items, chosen_by, confidence), {})
    pvalue = family * _equal_shares(items.verdict == 1, known.astype(np.intp))
    quota_of_truths = _splits_evenly(items.truth[known])
    quota = quota_of_truths or _splits_evenly(items.verdict[known])
    # A quota of verdicts does the estimate for random labels no harm, but one of truths does.
    if pvalue >= _DOUBTFUL and not quota and not _could_be_quotas(items.truth[known]):
        return TrueRate("random", _rate(items, "random", confidence), {})

    by_truth, by_verdict = _rate(items, "truth", confidence), _rate(items, "verdict", confidence)
    both: dict[ChosenBy, Value] = {"truth": by_truth, "verdict": by_verdict}
    agree = _holds(by_truth, by_verdict.point) and _holds(by_verdict, by_truth.point)
    if not agree and (quota or pvalue < _PLAIN):
        return TrueRate("unknown", _DEPENDS, both)
    if math.isnan(by_truth.low + by_verdict.low):
        return TrueRate("random", _rate(items, "random", confidence), {})
    first, second = (by_truth, by_verdict) if quota_of_truths else (by_verdict, by_truth)
    return TrueRate("either", spanning(first, second), both)


def evenly_labelled(items: Judged, systems: Codes) -> bool:
    """Say whether several systems' labels can be pooled, as each has a like share of them."""
    return _equal_shares(items.known, systems) >= _PLAIN


def over_systems(rate: TrueRate, items: Judged, systems: Codes) -> TrueRate:
    """Weight each system's labels by its share of the items, since each may have had a quota."""
    if rate.design == "truth" or not rate.value.exists:
        return rate
    known = items.known
    truth = pd.Series(items.truth[known])
    surprises = (truth - truth.groupby(items.verdict[known]).transform("mean")).groupby(
        systems[known]
    )
    means = surprises.mean()
    shift = float(means @ np.bincount(systems)[means.index]) / len(systems)
    moved = rate.value.map(lambda x: x + shift).clipped(0, 1)
    return replace(rate, value=spanning(moved, rate.value))


def for_a_bar(rate: TrueRate, n_labels: int) -> TrueRate:
    """Lengthen the interval by half a label towards the nearer end of the scale.

    A score interval's misses fall mostly on that side: three failures in 100 would rule out 99%,
    though such work has three or more 8% of the time.
    """
    step = math.copysign(0.5 / max(n_labels, 1), rate.value.point - 0.5)
    moved = rate.value.map(lambda x: x + step).clipped(0, 1)
    return replace(rate, value=spanning(rate.value, moved))


def error_rates(items: Judged, design: Design) -> tuple[Value, Value]:
    """Give the judge's sensitivity and specificity."""
    if design == "verdict":
        return _corrected(items, "verdict", "sensitivity"), _corrected(
            items, "verdict", "specificity"
        )
    good, bad = items.take(items.truth == 1), items.take(items.truth == 0)
    counted = (
        mean_share(good.verdict, good.clusters, if_empty="no item is known to be good"),
        mean_share(1 - bad.verdict, bad.clusters, if_empty="no item is known to be bad"),
    )
    if design == "unknown":
        return _DEPENDS, _DEPENDS
    if design == "either":
        weighted = error_rates(items, "verdict")
        return spanning(counted[0], weighted[0]), spanning(counted[1], weighted[1])
    return counted


def kappa(items: Judged) -> Value:
    """Give Cohen's kappa between the verdicts and the truth, on the labelled items."""
    if not items.known.any():
        return Value.absent("no item has a truth")
    known = items.take(items.known)

    def on(rows: Mask) -> Value:
        return Value.of(lambda: cohen_kappa(known.verdict[rows], known.truth[rows]))

    return clustered_coefficient(on, len(known.truth), known.clusters)


def with_unjudged(
    rate: Value, judged: Judged, unjudged: Judged, missing: Missing, confidence: float
) -> Value:
    """Extend a rate to the items with no verdict, which mostly have no truth either.

    Those with neither are failures with ``"fail"``, and otherwise might be anything.
    """
    if missing == "drop" or not len(unjudged.truth):
        return rate
    extend = partial(_extended, rate, judged, unjudged, confidence)
    if missing == "fail" or unjudged.known.all():
        return extend(0)
    return Value(rate.estimate, spanning(extend(0), extend(1)).interval)


def _extended(
    rate: Value, judged: Judged, unjudged: Judged, confidence: float, unknown: float
) -> Value:
    """Add the luck of how many items had no verdict, and of how good those were, to a rate's."""
    n = len(judged.truth)
    values = np.append(np.full(n, rate.point), np.nan_to_num(unjudged.truth, nan=unknown))
    point = float(values.mean())
    errors = (values - point) / len(values)
    if judged.clusters is not None and unjudged.clusters is not None:
        errors = np.bincount(np.append(judged.clusters, unjudged.clusters), errors).astype(float)
    luck = special.ndtri((1 + confidence) / 2) * math.sqrt(errors @ errors)
    # The spread of a few truths says little when they are all alike, so their own interval counts.
    known = unjudged.take(unjudged.known)
    theirs = mean_share(known.truth, known.clusters, confidence=confidence)

    def reach(end: float, their_end: float) -> float:
        own = abs(end - rate.point) * n / len(values)
        added = np.fmax(luck, abs(their_end - theirs.point) * len(known.truth) / len(values))
        # Items with and without a verdict may share a cluster, and then the two errors add up.
        return float(math.hypot(own, added) if judged.clusters is None else own + added)

    ends = rate.interval
    if not isinstance(ends, Undefined):
        ends = Interval(point - reach(ends.low, theirs.low), point + reach(ends.high, theirs.high))
    return Value(point if rate.exists else rate.estimate, ends).clipped(0, 1)


def _rate(items: Judged, chosen_by: ChosenBy, confidence: float) -> Value:
    if chosen_by != "random":
        return _corrected(items, chosen_by, "", confidence)
    return Value.of(
        lambda: prediction_powered_mean(
            items.truth, items.verdict, (0, 1), clusters=items.clusters, confidence=confidence
        )
    )


def _corrected(items: Judged, chosen_by: str, field: str, confidence: float = 0.95) -> Value:
    names = (field, f"{field}_interval") if field else ()
    correct = partial(corrected_pass_rate, chosen_by=chosen_by, confidence=confidence)

    def on(rows: Mask) -> Value:
        return Value.of(lambda: correct(items.verdict[rows], items.truth[rows]), *names)

    cells = (3 * items.verdict + np.nan_to_num(items.truth, nan=2)).astype(np.intp)
    return clustered_rate(on, cells, items.clusters, confidence)


def _equal_shares(hits: Mask, groups: Codes) -> float:
    """Give Pearson's p-value for hits being equally common in every group."""
    sizes, share = np.bincount(groups), hits.mean()
    if not 0 < share < 1:
        return 1.0
    excess = (np.bincount(groups, hits) - share * sizes)[sizes > 0]
    statistic = (excess**2 / sizes[sizes > 0]).sum() / (share * (1 - share))
    return float(special.chdtrc(max(len(excess) - 1, 1), statistic))


def _splits_evenly(passes: Floats) -> bool:
    return len(passes) >= _FEWEST_QUOTA and 2 * passes.sum() == len(passes)


def _could_be_quotas(passes: Floats) -> bool:
    """Say whether the counts are such as people choose: equal, or 30 and 15, or 150 and 75."""
    good, bad = int(passes.sum()), int((1 - passes).sum())
    steps = (5,) if len(passes) <= 100 else (10, 25)
    return min(good, bad) > 0 and (good == bad or any(math.gcd(good, bad) % s == 0 for s in steps))


def _holds(value: Value, point: float) -> bool:
    return value.low <= point <= value.high
