"""Which column of a user's table plays which part, in one source or in several."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from labkit._core import scalars
from labkit._core.report_kinds import KINDS
from labkit._core.words import as_flag, listed, short
from labkit._tables.cells import distinct
from labkit._tables.headers import Wanted
from labkit.errors import LabkitError
from labkit.report._reading import several, wide
from labkit.report._reading.labels import look_alike
from labkit.report._reading.observations import Observations
from labkit.report._reading.sources import files_in, open_source
from labkit.report._reading.ticks import refuse_ticks
from labkit.report._reading.totals import drop_totals

Source: TypeAlias = str | Path | pd.DataFrame
Sources: TypeAlias = Source | Sequence[str | Path]

# Beyond this the names are a program's ids, which may well differ only in their capitals.
_MOST_TYPED_NAMES = 1000
# The column in which the table of a log says which way is better.
_DIRECTION = "lower_is_better"


def read(kind: str, arguments: Mapping[str, Any], called: str = "The table") -> Observations:
    """Read a table, and give it one row for each observation and one column for each role.

    ``arguments`` are those of the report's function, by name. Each that has choices is checked.
    A DataFrame has no name, so messages use ``called``.
    """
    for name, settings in KINDS[kind].options.items():
        if "choices" in settings and arguments[name] is not None:
            scalars.choice(arguments[name], name, settings["choices"])
    data = _read_all(kind, arguments, called)
    for role in KINDS[kind].keys:
        _refuse_misspellings(data, role, KINDS[kind].keys)
    if _DIRECTION in data:
        stated = data.truths(_DIRECTION)
        data.lower_is_better = bool((stated == 1).any())
        problem = "high scores are best here, and low ones in other rows. Report them apart."
        data.refuse((stated == 0) & data.lower_is_better, _DIRECTION, problem)
        data.table = data.table.drop(columns=data.headers.pop(_DIRECTION))
    return data


def _read_all(kind: str, arguments: Mapping[str, Any], called: str) -> Observations:
    source, takes_several = arguments["source"], KINDS[kind].takes_several
    if isinstance(source, pd.DataFrame):
        return _read_one(kind, source, called, arguments)
    places = source if takes_several and isinstance(source, list | tuple) else [source]
    if not places or not all(isinstance(place, str | os.PathLike) for place in places):
        raise LabkitError(f"Give the path of a file or a DataFrame, not {source!r:.60}.")
    named = [Path(place).expanduser() for place in places]
    if len(named) == 1 and not (takes_several and named[0].is_dir()):
        return _read_one(kind, named[0], str(named[0]), arguments)
    found = [path for place in named for path in (files_in(place) if place.is_dir() else [place])]
    files = several.name_files(found)
    return several.join(
        {name: _read_one(kind, path, str(path), arguments, name) for name, path in files.items()},
        named,
    )


def _read_one(
    kind: str,
    source: Path | pd.DataFrame,
    name: str,
    arguments: Mapping[str, Any],
    file: str | None = None,
) -> Observations:
    """Read one source. If it is one of several, ``file`` is its name, which can play a role."""
    layout, columns = KINDS[kind], arguments.get("wide")
    columns = [columns] if isinstance(columns, str) else columns
    columns = [] if columns is None else list(map(str, columns))
    named = {role: str(arguments[role]) for role in layout.headers if arguments[role] is not None}
    asked = [*named.values(), *columns]
    if twice := [header for header in asked if asked.count(header) > 1]:
        raise LabkitError(f"The column {twice[0]!r} is named twice. Give it one part to play.")
    if columns and layout.value in named:
        raise LabkitError(f"A wide table has no {layout.value} column: drop --{layout.value}.")
    by_file = [role for role, header in named.items() if file and header == several.FILE]
    required = {role: [header] for role, header in named.items() if role not in by_file}
    optional = {
        role: [role, *others.split()]
        for role, others in layout.headers.items()
        if role not in named and not (columns and role == layout.value)
    }
    if kind == "scores" and not columns and named.get("score", "score") == "score":
        optional[_DIRECTION] = [_DIRECTION]
    wanted = Wanted(name, required | {f"--wide {header}": [header] for header in columns}, optional)
    data = open_source(kind, source, wanted, arguments["sheet"], arguments["encoding"])
    columns = [data.headers.pop(f"--wide {header}") for header in columns]
    for role in by_file:
        data.add(role, file)
    _use_row_labels(data, columns)
    # As in the table of a log whose format has no clusters.
    if "cluster" in data and "cluster" not in named and (data.text("cluster") == "").all():
        data.table = data.table.drop(columns=data.headers.pop("cluster"))

    across, is_guess = "", not columns
    if layout.value and layout.value not in data:
        across, columns = wide.find_columns(data, layout, named, columns)
    _require(data, [across, layout.value] if columns else [])
    guessed = [
        f"{header!r} as {role}"
        for role, header in data.headers.items()
        if role not in named and header.casefold() not in (role, f"({role})")
    ]
    if guessed:
        data.notes.append(f"Read {listed(guessed, 6)}.")
    used = {*data.headers.values(), *columns}
    data.unused = [header for header in data.table.columns if header not in used]
    if columns:
        wide.lengthen(data, layout, across, columns, is_guess=is_guess)
    drop_totals(data, layout, exempt="" if is_guess else across)
    refuse_ticks(data, arguments)
    return data


def _use_row_labels(data: Observations, columns: list[str]) -> None:
    """Take a first column with no header as the first key: pandas, R and keyed JSON save it so."""
    keys, table = KINDS[data.kind].keys, data.table
    is_free = "column 1" in table and "column 1" not in (*columns, *data.headers.values())
    if not keys or keys[0] in data or not is_free:
        return
    # Beside the second key, labels that never repeat are only the rows' numbers.
    if (
        keys[1] not in data
        or not table["column 1"].is_unique
        or table[data.headers[keys[1]]].nunique() == 1
    ):
        data.headers[keys[0]] = "column 1"


def _require(data: Observations, supplied: list[str]) -> None:
    layout = KINDS[data.kind]
    if absent := [role for role in layout.required if role not in data and role not in supplied]:
        flags = listed(map(as_flag, absent))
        hint = " If the table is wide, list its columns with --wide." if layout.value else ""
        raise LabkitError(
            f"{data.name} has no column for {listed(map(repr, absent))}. Its columns are "
            f"{listed(map(repr, data.table.columns), 12)}. Name the right one with {flags}.{hint}"
        )


def _refuse_misspellings(data: Observations, role: str, keys: Sequence[str]) -> None:
    """Ask about two names that look alike, if each only fills gaps that the other leaves."""
    others = [data.headers[key] for key in keys if key != role and key in data]
    if role not in data or not others or data.text(role).nunique() > _MOST_TYPED_NAMES:
        return
    if pair := look_alike([name for name in distinct(data.text(role))[1] if name]):
        rows = data.table[data.text(role).isin(pair).to_numpy()]
        # With repeats, a gap may be one run of a task whose other runs are spelt rightly.
        sizes = rows.groupby([*others, data.headers[role]], observed=True, dropna=False).size()
        if sizes.groupby(others, observed=True, dropna=False).sum().max() <= sizes.max():
            data.refuse(
                (data.text(role) == pair[1]).to_numpy(),
                role,
                f"{{}} looks like {short(pair[0], 40)!r}. If they are one {role}, spell them "
                "alike. If they are two, give one a different name.",
            )
