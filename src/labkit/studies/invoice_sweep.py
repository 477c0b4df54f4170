"""What do 1, 2, 4 and 8 agents buy on a job that divides, when all read prompts of one length?

A job is an invoice of eight lines. Every worker sees all of it, and is told which lines are its
own. The predictions and the analysis plan are in ``data/recordings/invoice-sweep.md``.
"""

from collections.abc import Sequence
from functools import partial

from labkit.agents import CallId, Request, Run, Study
from labkit.studies._invoices import LABELS, assignment, invoices, sweep

_INSTRUCTION = """Add up your own lines of the invoice. Write only a row for each, like this:
3*12=36; running total 36
5*41=205; running total 241
2*70=140; running total 381
If there is nothing to multiply:
410; running total 410
275; running total 685"""


def _work(run: Run, call: CallId, lines: Sequence[str], own: str) -> Request:
    form = "\n".join(f"{lines[LABELS.index(label)]}={{#}}; running total {{#}}" for label in own)
    return Request(call, run.models["main"], assignment(lines, own), _INSTRUCTION, form, 160)


def _merge(run: Run, call: CallId, subtotals: Sequence[str], team: Sequence[CallId]) -> Request:
    prompt = assignment(subtotals, LABELS[: len(team)])
    form = "\n".join(f"{subtotal}; running total {{#}}" for subtotal in subtotals)
    return Request(call, run.models["main"], prompt, _INSTRUCTION, form, 160, sees=tuple(team))


STUDY = Study(
    name="invoice-sweep",
    run=partial(sweep, work=_work, merge=_merge),
    models={"main": "HuggingFaceTB/SmolLM3-3B"},
    items=invoices,
)
