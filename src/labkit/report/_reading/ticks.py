"""Columns of ticks and blanks, where a blank may mean no rather than that nobody knows."""

from collections.abc import Mapping
from typing import Any

from labkit._core.missing import is_marker
from labkit._core.words import count
from labkit._tables.cells import distinct, is_typed
from labkit.errors import LabkitError
from labkit.report._reading.observations import Observations, as_scores

_ROLES = {
    "ratings": ("score",),
    "scores": ("score",),
    "judge": ("verdict", "truth"),
    "votes": ("vote", "truth"),
    "ledger": ("outcome",),
}
_TICKS = {"x", "✓", "✔", "✗", "✘"}


def only_mark(data: Observations, role: str) -> str:
    """Return the one text that a column holds beside missing cells, or else an empty one."""
    column = data.table[data.headers[role]]
    # The first rows rule out nearly every column.
    for cells in (column.head(1000), column):
        marks: dict[str, str] = {}
        for text in distinct(cells)[1]:
            if not is_marker(text) and marks.setdefault(text.casefold(), text) and len(marks) > 1:
                return ""
    return next(iter(marks.values()), "")


def refuse_ticks(data: Observations, arguments: Mapping[str, Any]) -> None:
    """Ask what the blanks mean where only one of two answers is ever written."""
    for role in _ROLES.get(data.kind, ()):
        is_sample = (data.kind, role) == ("judge", "truth")
        if role not in data or arguments.get("chosen_by" if is_sample else "missing"):
            continue
        header = data.headers[role]
        # Among a DataFrame's numbers, NaN says plainly that one is missing.
        if is_typed(data.table[header]) or not (mark := only_mark(data, role)):
            continue
        n_blank, values = int((data.text(role) == "").sum()), as_scores(data.table, header)
        is_answer = values is not None and values.max() in (0, 1)
        # A few blanks among passes are more likely to be crashes.
        are_many = is_answer and n_blank >= max(5, len(data) / 10)
        if not (n_blank and (are_many or mark.casefold() in _TICKS)):
            continue
        # For a judge or a juror, --missing fail does not stand for the answer "fail".
        can_fail = data.kind in ("scores", "ledger") and values is not None and values.max() == 1
        if role == "truth" and data.wide is not None:
            n_blank //= data.wide.shape[1]
        raise LabkitError(
            f"{data.name}: every {role} is {mark!r}, apart from {count(n_blank, 'blank')}. If a "
            f"blank means the opposite, {'add --missing fail' if can_fail else 'write that in'}. "
            f"If it means unknown, add {'--chosen-by' if is_sample else '--missing drop'}."
        )
