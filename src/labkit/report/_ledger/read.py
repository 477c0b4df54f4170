"""A ledger of work and escalations."""

from collections.abc import Callable

import numpy as np

from labkit._core.inputs import Floats
from labkit._core.words import count
from labkit.errors import LabkitError
from labkit.report._reading.groups import find_clusters
from labkit.report._reading.observations import Observations, looks_numeric
from labkit.report._reading.ticks import only_mark
from labkit.stats._estimates.cascade import Ledger


def read_ledger(data: Observations, *, no_cluster: bool, outcome_named: bool) -> Ledger:
    def optional(role: str, convert: Callable[[str], Floats]) -> Floats:
        return convert(role) if role in data else np.broadcast_to(np.nan, len(data))

    items = data.ids("item")
    # A column that is merely headed "outcome" may hold categories, such as a refund.
    if (
        "outcome" in data
        and not outcome_named
        and not looks_numeric(data.table, data.headers["outcome"])
    ):
        data.unused.append(data.headers.pop("outcome"))
    costs = {
        role: optional(role, data.numbers) for role in ("work_cost", "handoff_cost", "alone_cost")
    }
    for role, values in costs.items():
        data.refuse(values < 0, role, "{} is negative.")
    work, handoff, alone_cost = costs.values()
    escalated = _escalations(data, handoff)
    data.refuse(
        (escalated == 1) & np.isnan(handoff),
        "handoff_cost",
        "the item was escalated but has no cost, and the span cannot be estimated without it.",
    )
    data.refuse(
        (escalated == 0) & (handoff > 0),
        "handoff_cost",
        "{} is a cost for an item that was not escalated. If it took the specialist's time, mark "
        "it as escalated. If it is what the specialist would have cost, give it a column of its "
        "own, named with --alone-cost.",
    )
    if "alone_outcome" in data and "outcome" not in data:
        raise LabkitError(
            f"{data.name} has the specialist's outcomes, and none to compare them with. Name the "
            "column that says whether each item ended well with --outcome."
        )
    if "alone_cost" in data and (gaps := ((escalated == 0) & np.isnan(alone_cost)).sum()):
        data.notes.append(
            f"Did not use {data.headers['alone_cost']!r}, which has no cost for "
            f"{count(gaps, 'item')} that the worker kept."
        )
    outcome, alone_outcome = (optional(role, data.truths) for role in ("outcome", "alone_outcome"))
    columns = escalated, work, np.nan_to_num(handoff), outcome, alone_cost, alone_outcome
    clusters = find_clusters(data, items, "item", no_cluster=no_cluster)
    groups = None if clusters is None else clusters[items]
    keep = data.unique_rows(items, columns, "item", "Add up each item's costs into a single row.")
    ledger = Ledger(*columns, groups).take(keep)
    if not ledger.work[ledger.complete].any():
        raise LabkitError(f"{data.name} has no complete row with a work_cost above zero.")
    return ledger


def _escalations(data: Observations, handoff: Floats) -> Floats:
    """Where only one answer is ever written, a blank is the other if the handoff cost agrees."""
    if not (mark := only_mark(data, "escalated")):
        return data.truths("escalated")
    if mark.casefold() == "x":
        escalated = np.where(data.text("escalated").isin(["x", "X"]), 1, np.nan)
    else:
        escalated = data.truths("escalated")
    other = not np.nanmax(escalated)
    if (implied := np.isnan(escalated) & ((handoff > 0) == other)).any():
        data.notes.append(
            f"Took {count(implied.sum(), 'blank')} in {data.headers['escalated']!r} as "
            f"{'yes' if other else 'no'}, since it holds only {mark!r} and those items have "
            f"{'a' if other else 'no'} handoff cost."
        )
    return np.where(implied, other, escalated)
