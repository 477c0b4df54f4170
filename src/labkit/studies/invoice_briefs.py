"""What do 1, 2, 4 and 8 agents buy on a job that divides, when each seat has a brief that works?

This is the invoice sweep with other instructions: a worker is told to start from zero, and an adder
writes out each addition. The predictions and the analysis plan are in
``data/recordings/invoice-briefs.md``.
"""

from collections.abc import Sequence
from functools import partial

from labkit.agents import CallId, Request, Run, Study
from labkit.studies._invoices import LABELS, assignment, invoices, sweep

_WORKER = """Add up your own lines of the invoice, starting from zero. \
Write only a row for each, like this:
Start: total 0
add 3*12=36; total 36
add 5*41=205; total 241"""
_ADDER = 'Add the subtotals, one at a time. End with "Total:" and the result.'


def _work(run: Run, call: CallId, lines: Sequence[str], own: str) -> Request:
    rows = [f"add {lines[LABELS.index(label)]}={{#}}; total {{#}}" for label in own]
    form = "\n".join(["Start: total 0", *rows])
    return Request(call, run.models["main"], assignment(lines, own), _WORKER, form, 160)


def _merge(run: Run, call: CallId, subtotals: Sequence[str], team: Sequence[CallId]) -> Request:
    """The model carries each result down to the next row itself."""
    first, second, *others = subtotals
    rows = [f"{first} + {second} = {{#}}", *(f"{{#}} + {other} = {{#}}" for other in others)]
    prompt, form = " + ".join(subtotals), "\n".join([*rows, "Total: {#}"])
    return Request(call, run.models["main"], prompt, _ADDER, form, 160, sees=tuple(team))


STUDY = Study(
    name="invoice-briefs",
    run=partial(sweep, work=_work, merge=_merge),
    models={"main": "HuggingFaceTB/SmolLM3-3B"},
    items=partial(invoices, n=32),
)
