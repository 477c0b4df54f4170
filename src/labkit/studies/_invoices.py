"""Invoices of eight lines, and a sweep of teams that total them. A study supplies the wording."""

import re
from collections.abc import Callable, Sequence

from labkit.agents import CallId, Item, Question, Request, Run
from labkit.errors import LabkitError
from labkit.studies._drawing import generate, shuffled

LABELS = "ABCDEFGH"
_SIZES = (1, 2, 4, 8)
_QUANTITIES = {1: range(2, 10), 2: range(11, 20), 3: range(11, 100)}
_INVOICE = re.compile(rf"(?:\d+\*\d+ \+ ){{{len(LABELS) - 1}}}\d+\*\d+")
# In "Total: 166 + 470 = 636", the total is the last number.
_TOTAL = re.compile(
    r"total(?: is)?[\s:=*$£]*(?:\d[-\d.,+* ]*=[ *]*)?(-?\d+(?:,\d{3})*(?:\.\d+)?)", re.IGNORECASE
)

# A worker's request, from the invoice's lines and the labels of its own.
Work = Callable[[Run, CallId, Sequence[str], str], Request]
# An adder's request, from the subtotals and the calls that gave them.
Merge = Callable[[Run, CallId, Sequence[str], Sequence[CallId]], Request]


def invoices(*, n: int = 48, difficulty: int = 1, pilot: bool = False) -> list[Item]:
    """Each line is a quantity, which grows with ``difficulty``, times a price of two digits."""
    if difficulty not in _QUANTITIES:
        raise LabkitError(f"difficulty must be 1, 2 or 3, not {difficulty}.")

    def invoice(name: str, place: int) -> Item:
        quantities = [shuffled(_QUANTITIES[difficulty], f"{name}/{row}")[0] for row in LABELS]
        lines = list(zip(quantities, shuffled(range(11, 100), name), strict=False))
        question = " + ".join(f"{quantity}*{price}" for quantity, price in lines)
        return Item(name, question, str(sum(q * price for q, price in lines)), "number")

    return generate(invoice, n, pilot)


def assignment(lines: Sequence[str], own: str) -> str:
    """Show eight lines whatever the share, so that the length says nothing of the team's size."""
    padded = [*lines, *["0"] * (len(LABELS) - len(lines))]
    shown = [f"{label} {line}" for label, line in zip(LABELS, padded, strict=True)]
    return "\n".join([*shown, f"Your lines: {own[0]} to {own[-1]}"])


def _lines(question: Question) -> list[str]:
    if not _INVOICE.fullmatch(question.text):
        raise LabkitError(
            f"This study needs sums of {len(LABELS)} products of whole numbers, written like "
            f"'3*12 + 7*45 + ...'. See {question.id!r}."
        )
    return question.text.split(" + ")


def _parse(request: Request, text: str) -> dict[str, str] | None:
    totals = _TOTAL.findall(text)
    return {"answer": totals[-1].replace(",", "")} if totals else None


def sweep(run: Run, questions: Sequence[Question], *, work: Work, merge: Merge) -> None:
    """Ask every worker at once, so that each invoice is read once, and then every adder."""
    requests: list[Request] = []
    teams: dict[tuple[str, str], list[CallId]] = {}
    for question in questions:
        item, lines = question.id, _lines(question)
        tries = [CallId(run.study, "alone", item, "worker-1", sample=k) for k in range(max(_SIZES))]
        requests += [work(run, call, lines, LABELS) for call in tries]
        for size in _SIZES[1:]:
            arm, share = f"team-of-{size}", len(LABELS) // size
            teams[arm, item] = [
                CallId(run.study, arm, item, f"worker-{k + 1}") for k in range(size)
            ]
            requests += [
                work(run, call, lines, LABELS[seat * share : (seat + 1) * share])
                for seat, call in enumerate(teams[arm, item])
            ]
    # The team carries on after a failed reply, as if it had said 0.
    subtotals = {
        sent.id: reply.parsed["answer"] if reply.parsed else "0"
        for sent, reply in zip(requests, run.ask(requests, _parse), strict=True)
    }
    merges = [
        merge(
            run,
            CallId(run.study, arm, item, "adder", round=1, sample=k),
            [subtotals[call] for call in team],
            team,
        )
        for (arm, item), team in teams.items()
        for k in range(len(team))
    ]
    run.ask(merges, _parse)
