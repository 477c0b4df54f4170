"""The figures of the report on a judge."""

from dataclasses import dataclass, replace

import numpy as np

from labkit._core.values import Value
from labkit.report._judge.read import JudgeTable
from labkit.stats._comparisons.bars import Missing, Side, side_of
from labkit.stats._comparisons.families import SIGNIFICANCE
from labkit.stats._estimates.shares import mean_share
from labkit.stats._judges import labels
from labkit.stats._judges.labels import ChosenBy, Judged, TrueRate


@dataclass(frozen=True)
class Rates:
    """The pass rates of one system, or of the whole file.

    ``true`` is for the items that have a verdict, and ``overall`` allows for those that do not.
    ``widened`` says that items with no verdict and no truth left the rate more in doubt.
    """

    judged: Judged
    n_missing: int
    raw: Value
    true: TrueRate
    overall: Value
    side: Side | None
    widened: bool


@dataclass(frozen=True)
class JudgeFigures:
    """``systems`` is empty unless there are several. ``confidence`` is that of their true rates."""

    pooled: Rates
    systems: dict[str, Rates]
    confidence: float
    bar: float | None
    sensitivity: Value
    specificity: Value
    kappa: Value


def measure(
    table: JudgeTable,
    *,
    chosen_by: ChosenBy | None = None,
    bar: float | None = None,
    missing: Missing = None,
) -> JudgeFigures:
    def rates(rows: Judged, confidence: float, family: int, *, pools: bool = False) -> Rates:
        unjudged = np.isnan(rows.verdict)
        judged = rows.take(~unjudged)
        true = labels.true_rate(judged, chosen_by, confidence, family)
        if pools:
            true = labels.over_systems(true, judged, table.system[~unjudged])
        if bar is not None:
            true = labels.for_a_bar(true, int(judged.known.sum()))
        # Rogan and Gladen's correction describes the items with no truth.
        described = judged.take(~judged.known) if true.design == "truth" else judged
        blank = rows.take(unjudged)
        overall = labels.with_unjudged(true.value, described, blank, missing, confidence)
        raw = mean_share(described.verdict, described.clusters, if_empty="there are no verdicts")
        side = None if bar is None else side_of(overall, bar)
        is_wider = overall.high - overall.low > true.value.high - true.value.low
        widened = is_wider and missing is None and not blank.known.all()
        return Rates(judged, int(unjudged.sum()), raw, true, overall, side, widened)

    rows, confidence, systems = table.rows, 1 - SIGNIFICANCE, {}
    if len(table.systems) > 1:
        if bar is not None:
            # Any of them could clear the bar by luck, so they share the error rate.
            confidence = 1 - SIGNIFICANCE / len(table.systems)
        each = {
            name: rates(rows.take(table.system == i), confidence, len(table.systems))
            for i, name in enumerate(table.systems)
        }
        systems = dict(
            sorted(each.items(), key=lambda e: -np.nan_to_num(e[1].overall.point, nan=-1))
        )
        if rows.clusters is None and table.item.max() + 1 < len(table.item):
            rows = replace(rows, clusters=table.item)
    pooled = rates(rows, 1 - SIGNIFICANCE, 1, pools=bool(systems))
    sensitivity, specificity = labels.error_rates(pooled.judged, pooled.true.design)
    if systems and not labels.evenly_labelled(rows, table.system):
        uneven = Value.absent("some systems have far more of their items labelled than others")
        true = replace(pooled.true, value=uneven)
        pooled = replace(pooled, true=true, overall=uneven, side=pooled.side and "undecided")
    return JudgeFigures(
        pooled, systems, confidence, bar, sensitivity, specificity, labels.kappa(pooled.judged)
    )
