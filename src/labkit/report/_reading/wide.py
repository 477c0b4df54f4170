"""Wide tables, which have a column for each system, rater, juror or task."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from labkit._core.missing import is_marker
from labkit._core.report_kinds import ReportKind
from labkit._core.words import count, listed
from labkit._tables import limits
from labkit._tables.cells import distinct, stacked
from labkit._tables.text import Text
from labkit.errors import LabkitError
from labkit.report._reading.non_scores import is_remark, refuse_doubtful
from labkit.report._reading.observations import Observations, looks_numeric
from labkit.report._reading.totals import aggregates


def find_columns(
    data: Observations, layout: ReportKind, named: Mapping[str, str], columns: list[str]
) -> tuple[str, list[str]]:
    """Say which key runs across a wide table, and in which columns: none if it is not wide."""
    table, headers, (first, *others) = data.table, data.headers, layout.keys
    # Where no label repeats, a header such as "judge" or "model" is one name among several.
    if first in headers and table[headers[first]].is_unique:
        for key in others:
            guessed = key in headers and key not in named and headers[key].casefold() != key
            if guessed and table[headers[key]].nunique() > 1:
                del headers[key]
    free = [key for key in layout.keys if key not in headers]
    if not free or (len(free) == len(layout.keys) and not columns):
        return "", []
    if len(free) == len(layout.keys):
        data.add(free.pop(0), table.index)
    return free[0], columns or _value_columns(data, layout.numeric)


def lengthen(
    data: Observations, layout: ReportKind, across: str, columns: list[str], *, is_guess: bool
) -> None:
    """Give each cell of these columns a row. If they were guessed, refuse what is doubtful."""
    note = f"Read as a wide table, with a column for each {across}: {listed(columns)}."
    if is_guess:
        _refuse_if_long(data, layout)
        refuse_doubtful(data, layout.value, across, columns)
        # Tasks may differ greatly in scale. Systems and raters seldom do.
        data.guessed_across = "" if across == "task" else across
        if data.unused:
            note += f" Not among them: {listed(map(repr, data.unused))}. To choose, use --wide."
    data.notes.append(note)
    if "cost" in data and across == "system" and len(columns) > 1:
        shared = data.headers.pop("cost")
        data.unused.append(shared)
        data.notes.append(
            f"One cost column cannot be shared among {count(len(columns), 'system')}."
        )
    table, n_rows = data.table, len(data)
    limits.check(data.name, f"{layout.value}s", n_rows * len(columns), limits.MOST["lines"])
    rows, places = np.divmod(np.arange(n_rows * len(columns), dtype=np.int32), len(columns))
    data.table = table.drop(columns=columns).take(rows)
    data.add(across, Text.of(places, columns))
    data.add(layout.value, stacked([table[h] for h in columns]).take(places * n_rows + rows))
    data.wide = table[columns]


def _value_columns(data: Observations, numeric: bool) -> list[str]:
    """Tell a wide table's columns of values from its prompts and comments."""
    table = data.table
    spare = [h for h in table.columns if h not in (*data.headers.values(), "column 1")]
    labels = {
        header: {t.casefold() for t in distinct(table[header])[1][:200] if not is_marker(t)}
        for header in spare
    }
    # A system or a task may have crashed every time. An empty column is no rater, juror or item.
    spare = [h for h in spare if labels[h] or (numeric and not is_remark(h))] or spare
    numbers = {header for header in spare if looks_numeric(table, header)}
    # A column with some stray words belongs with the rest if it shares a value with them.
    counted = {header for header in numbers if not aggregates(header)}
    peers = counted if numeric or len(counted) > 1 else spare
    uses = Counter(label for header in peers for label in labels[header])
    kept = [
        header
        for header in spare
        if header in numbers
        or not labels[header]
        or any(uses[label] > (header in peers) for label in labels[header])
    ]
    return kept if numeric or len(kept) > 1 else spare


def _refuse_if_long(data: Observations, layout: ReportKind) -> None:
    """Stop a long table with unusual headers from passing for a wide one."""
    roles = [role for role in (*layout.keys, "run") if role in data]
    repeats = data.table.duplicated([data.headers[role] for role in roles]).to_numpy()
    if 3 * repeats.sum() >= len(repeats):
        flags = [f"--{role}" for role in (*layout.keys[:2], layout.value) if role not in data]
        raise LabkitError(
            f"{data.name} has no column for {layout.value!r}, and does not look wide: row "
            f"{data.table.index[int(repeats.argmax())]} repeats an earlier {listed(roles)}. Its "
            f"columns are {listed(map(repr, data.table.columns), 12)}. Name the right ones with "
            f"{listed(flags)}, or if it is wide, with --wide."
        )
