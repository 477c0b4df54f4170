"""Write out a review as a decision record, in Markdown that also reads as plain text."""

import re
import textwrap

from labkit.review._state import State
from labkit.review._synthesis import synthesise

# Members' words must stay text. The record's own have none of these.
_MARKUP = re.compile(r"[\\`*\[~]|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# What would begin a list, a heading or a quotation, at the start of an entry or of a wrapped line.
_BLOCK = re.compile(r"(\A *- |\n *)(\d*(?=[.)](?:\s|$))(?<=\d)|(?=[#>=+-]))")


def decision_record(state: State) -> str:
    """Return the record of the gates reached so far."""
    gate, position = state.position()
    lines = [f"# {state.question}", "", f"Opened on {state.date[:10]}. {position}"]
    if gate > 1:
        lines += ["", "## Claims and reasons", "", *_claims(state)]
    if gate > 3:
        lines += ["", "## Synthesis", "", *_synthesis(state)]
    if gate > 4:
        entries = {**state.contract, **state.outcome}
        labels = {name: name.capitalize() for name in entries if name not in ("by", "date")}
        labels |= {"reason": "Vetoed because"} if "reason" in entries else {}
        lines += [
            "",
            "## Authority",
            "",
            *(f"- {labels[name]}: {entries[name]}" for name in labels),
        ]
    return "\n".join(map(_wrap, lines)) + "\n"


def _claims(state: State) -> list[str]:
    lines = []
    for member in state.members:
        lines.append(f"- {member}")
        lines += [
            f"  - {'Revised' if claim.revision else 'In private'}: {claim}. {claim.evidence}"
            for claim in state.claims
            if claim.member == member
        ]
        for reason in (reason for reason in state.reasons if reason["member"] == member):
            lines += [f"  - Against: {reason['against']}", f"  - Test: {reason['test']}"]
        if member in state.excused:
            lines.append(f"  - Excused: {state.excused[member]}")
    return lines


def _synthesis(state: State) -> list[str]:
    found = synthesise(state.claims, state.options)
    rows = [["Answer", *(name.capitalize() for name in found.votes.columns)]]
    for option, *votes in found.votes.itertuples():
        rows.append(
            [_as_text(option).replace("|", r"\|"), *(f"{round(vote, 2):g}" for vote in votes)]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    verdict = "a tie between " if len(found.leaders) > 1 else ""
    lines += ["", f"Counting each source once: {verdict}{' and '.join(found.leaders)}."]
    lines += ["", "## Minority report", ""]
    latest = {claim.member: claim for claim in state.claims}
    for claim in found.minority:
        revised = "" if claim is latest[claim.member] else ", since revised"
        lines.append(f"- {claim.member}{revised}: {claim}. {claim.evidence}")
    if not found.minority:
        lines.append("Nobody disagreed at any stage.")
    if found.unanswered and not verdict:
        lines += ["", f"No claim for {found.leaders[0]} cites: {', '.join(found.unanswered)}."]
    return lines


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _wrap(line: str) -> str:
    if line.startswith("|"):
        return line
    if (line := _as_text(line)).startswith("#"):
        return line
    indent = " " * (len(line) - len(line.lstrip(" -")))
    wrapped = textwrap.fill(
        line, 88, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return _BLOCK.sub(r"\1\2\\", wrapped)
