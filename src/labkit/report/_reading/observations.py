"""A user's table with its columns named, and what was noticed in reading it."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labkit import _tables
from labkit._core.codes import Mask, first_of_each, has_repeats
from labkit._core.inputs import Codes, Floats
from labkit._core.words import count, listed, short
from labkit._tables.cells import distinct, is_typed, stacked, text_of
from labkit._tables.text import Text
from labkit.errors import LabkitError
from labkit.report._reading.labels import look_alike, merge_spellings

Converter = Callable[[pd.DataFrame, str], "pd.Series[float]"]

MOST_CELLS = 20_000_000


@dataclass
class Observations:
    """``name`` is for messages and ``title`` for the page. ``headers`` maps roles to columns.

    A column of ``table`` is :class:`Text`, or numbers if it came so in a DataFrame.
    ``wide`` keeps a wide table's columns of values as they were. ``guessed_across`` is the role
    that they stand for, if the user did not name them and they should share a scale.
    """

    kind: str
    paths: list[Path]
    name: str
    title: str
    table: pd.DataFrame
    headers: dict[str, str] = field(default_factory=dict)
    wide: pd.DataFrame | None = None
    guessed_across: str = ""
    # Set where the source itself says so.
    lower_is_better: bool = False
    unused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __contains__(self, role: str) -> bool:
        return role in self.headers

    def __len__(self) -> int:
        return len(self.table)

    def add(self, role: str, cells: Any) -> None:
        """Supply a column that the user's table did not have: its cells, or one text for all."""
        self.headers[role] = f"({role})"
        is_text = isinstance(cells, str)
        self.table[f"({role})"] = (
            Text.of(np.zeros(len(self), np.int8), [cells]) if is_text else cells
        )

    def text(self, role: str) -> "pd.Series[str]":
        column = self.table[self.headers[role]]
        return pd.Series(text_of(column), column.index) if is_typed(column) else column

    def place(self, position: int) -> str:
        """Say where a row is, as the user would look for it."""
        name = self.text("file").iloc[position] if "file" in self else self.name
        return f"{name}, row {self.table.index[position]}"

    def keep(self, rows: Mask) -> None:
        if not rows.all():
            self.table = self.table[rows]

    def refuse(self, rows: Mask, role: str, problem: str) -> None:
        """Raise for the first of these rows. ``{}`` in the problem stands for its cell."""
        if rows.any():
            first = int(rows.argmax())
            cell = repr(short(self.text(role).iloc[first], 40))
            others = f" There are {rows.sum():,} such rows." if rows.sum() > 1 else ""
            raise LabkitError(
                f"{self.place(first)}, column {self.headers[role]}: "
                f"{problem.replace('{}', cell)}{others}"
            )

    def drop_footer(self, *roles: str) -> None:
        """Leave out rows with one cell at most, which cannot be data when two labels are needed."""
        blank = np.array([(self.text(role) == "").to_numpy() for role in roles])
        rows = np.asarray(blank[1:].all(axis=0))
        if rows.any() and not rows.all():
            self.notes.append(
                f"Left out {count(rows.sum(), 'row')} with no {' or '.join(roles[1:])}, "
                f"starting at row {self.table.index[int(rows.argmax())]}."
            )
            self.keep(~rows)

    def labels(self, role: str, default: str = "", noun: str = "") -> tuple[Codes, list[str]]:
        """Number a column's labels as they first appear. With no column, all are ``default``."""
        if role not in self:
            return np.zeros(len(self), dtype=np.intp), [default]
        codes, names = self.numbered(role, noun)
        return codes, list(names)

    def numbered(self, role: str, noun: str = "") -> tuple[Codes, Sequence[str]]:
        """Number a column's labels, which may be too many to list."""
        codes, names = distinct(self.table[self.headers[role]])
        self.refuse((self.text(role) == "").to_numpy(), role, f"the {role} is blank. Fill it in.")
        self.note_lookalikes(noun or role, names)
        return codes, names

    def ids(self, role: str) -> Codes:
        """Number labels that no later message shows, or with no column the rows.

        The numbers replace the text, which on short rows takes more memory than all else does.
        """
        if role not in self:
            return np.arange(len(self))
        codes = self.numbered(role)[0]
        if role != self.guessed_across:
            self.table[self.headers[role]] = codes.astype(np.int32)
        return codes

    def note_lookalikes(self, noun: str, names: Sequence[str]) -> None:
        if pair := look_alike(names):
            note = f"Kept {listed(map(repr, pair))} apart, though they look like the same {noun}."
            if note not in self.notes:
                self.notes.append(note)

    def numbers(self, role: str) -> Floats:
        return self._convert(role, _tables.numbers)

    def truths(self, role: str) -> Floats:
        return self._convert(role, _tables.truths)

    def scores(self, role: str) -> Floats:
        """Read numbers, or else passes and fails in any spelling."""
        errors = []
        for convert in (_tables.numbers, _tables.truths):
            try:
                return self._convert(role, convert)
            except LabkitError as problem:
                errors.append(problem)
        if self.wide is not None and all(
            as_scores(self.wide, header) is not None for header in self.wide.columns
        ):
            raise LabkitError(
                f"{self.name} has no {role} column, and {listed(map(repr, self.wide.columns))} "
                f"are not all on one scale. Name the right one with --{role}, or several with "
                "--wide."
            )
        error = errors[not looks_numeric(self.table, self.headers[role], words=False)]
        raise LabkitError(f"{error} If there is no {role}, leave the cell blank.")

    def check_scales(self, values: Floats, role: str) -> None:
        """Refuse a guessed column that is on another scale than the rest, as minutes would be."""
        if not self.guessed_across:
            return
        codes, names = distinct(self.text(self.guessed_across))
        sizes = pd.Series(np.abs(values)).groupby(codes)
        typical, largest = sizes.median(), sizes.max().dropna()
        largest = largest[largest > 0].sort_values()
        if len(largest) < 2:
            return
        top, rest = largest.index[-1], largest.iloc[:-1]
        dwarfs = typical.max() > 10 * largest.iloc[0]
        # Passes stop at 1, and raters who share a scale reach much the same top.
        shared_top = rest.iloc[0] == 1 or (len(rest) > 1 and rest.iloc[0] == rest.iloc[-1])
        n_beyond = (np.abs(values[codes == top]) > rest.iloc[0]).sum()
        is_apart = dwarfs or (shared_top and largest[top] > 1.5 * rest.iloc[0] and n_beyond > 2)
        larger, smaller = int(typical.argmax()) if dwarfs else top, rest.index[0]
        if self.guessed_across == "unit":
            # Units are meant to differ, and everyone may give one the lowest mark.
            larger, smaller = top, rest.index[-1]
            is_apart = typical[top] > max(10, 2 * rest.iloc[-1])
        if is_apart:
            raise LabkitError(
                f"{self.name} has no {role} column, and {names[larger]!r} is on a far larger "
                f"scale than {names[smaller]!r}. Name the right one with --{role}, or "
                "several with --wide."
            )

    def categories(self, *roles: str, known: Collection[str] = ()) -> tuple[Floats, list[str]]:
        """Number the answers in some columns, with NaN for missing, and a row for each role."""
        codes, texts = distinct(pd.Series(stacked([self.text(role) for role in roles])))
        givers = self.labels("rater" if "rater" in self else "juror")[0]
        merged, names, notes = merge_spellings(texts, codes[: len(self)], givers, known)
        self.notes += notes
        if not known:
            self.note_lookalikes("answer", names)
            given = merged[codes[: len(self)]]
            tally = np.bincount(given[given >= 0], minlength=len(names))
            rarest = [f"{names[i]!r} ({tally[i]:,})" for i in np.argsort(tally, kind="stable")]
            self.notes.append(
                f"Read the {roles[0]}s as {count(len(names), 'label')}, from the rarest: "
                f"{listed(rarest)}."
            )
        return np.where(merged < 0, np.nan, merged)[codes].reshape(len(roles), -1), names

    def unique_rows(self, keys: Codes, values: Iterable[Floats], what: str, advice: str) -> Mask:
        """Mark the rows to keep when a key should not repeat: copies count once, clashes raise.

        ``values`` has each column that a true copy would share.
        """
        if not has_repeats(keys):
            return np.ones(len(keys), dtype=bool)
        codes, _ = pd.factorize(keys)
        first = first_of_each(codes)[codes]
        keep: Mask = first == np.arange(len(codes))
        same = [(v == v[first]) | (np.isnan(v) & np.isnan(v[first])) for v in values]
        rows = self.table.index
        if (clash := ~np.all(same, axis=0)).any():
            i = int(clash.argmax())
            where = f"{self.name}, rows {rows[first[i]]} and {rows[i]}"
            if "file" in self:
                where = f"{self.place(first[i])}, and {self.place(i)}"
            raise LabkitError(
                f"{where}: these are duplicates, with the same {what}, and they disagree. {advice}"
            )
        i = int(keep.argmin())
        self.notes.append(
            f"Left out {count((~keep).sum(), 'duplicate')} with the same {what} and the same "
            f"values. The first is row {rows[i]}, a copy of row {rows[first[i]]}."
        )
        return keep

    def value_per_group(self, groups: Codes, values: Floats, role: str, noun: str) -> Floats:
        """Give the one value that each group's rows share, or NaN if they are all missing."""
        shared = np.full(groups.max() + 1, np.nan)
        given = ~np.isnan(values)
        shared[groups[given][::-1]] = values[given][::-1]
        problem = f"{{}} is not the {role} that an earlier row gives for the same {noun}."
        self.refuse(given & (values != shared[groups]), role, problem)
        return shared

    def check_size(self, **sizes: int) -> None:
        if np.prod(list(sizes.values()), dtype=float) > MOST_CELLS:
            shape = " by ".join(count(n, noun) for noun, n in sizes.items())
            raise LabkitError(
                f"{self.name} makes a grid of {shape}, over the limit of {MOST_CELLS:,} cells. "
                "Check that the right columns were read."
            )

    def _convert(self, role: str, convert: Converter) -> Floats:
        try:
            values = convert(self.table, self.headers[role]).to_numpy(dtype=float)
        except LabkitError:
            # Find the fault again in the user's own layout, so that the message names its column.
            if self.wide is not None and self.headers[role] == f"({role})":
                for header in self.wide.columns:
                    convert(self.wide, header)
            raise
        self.refuse(np.abs(values) > 1e50, role, "{} is over the limit of 1e50 in size.")
        if (tiny := (values != 0) & (np.abs(values) < 1e-50)).any():
            self.notes.append(f"Took {count(tiny.sum(), 'number')} below 1e-50 in size as 0.")
            values = np.where(tiny, 0, values)
        return np.asarray(values, dtype=np.float64)


def as_scores(table: pd.DataFrame, header: str, *, words: bool = True) -> "pd.Series[float] | None":
    """Return a column as numbers, or as ``words`` like pass and fail, or None if it is neither."""
    for convert in [_tables.numbers, _tables.truths] if words else [_tables.numbers]:
        with contextlib.suppress(LabkitError):
            return convert(table, header)
    return None


def looks_numeric(table: pd.DataFrame, header: str, *, words: bool = True) -> bool:
    """Say whether most of a column's first values are numbers, or ``words`` like pass and fail."""
    sample = table[[header]][~_tables.is_missing(table, header).to_numpy()].head(200)
    if len(sample) and as_scores(sample, header, words=words) is not None:
        return True
    cells = [sample.iloc[[i]] for i in range(min(len(sample), 9))]
    return 2 * sum(as_scores(cell, header, words=words) is not None for cell in cells) > len(cells)
