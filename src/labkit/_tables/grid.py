"""The cells of a table as a file gives them, whatever its format, packed into columns."""

import array
import collections
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labkit._tables import limits
from labkit._tables.cells import AmbiguousNumber, tidy
from labkit._tables.text import Text, packed
from labkit._tables.values import EITHER_MARK
from labkit.errors import LabkitError

Row = tuple[int, Sequence[str]]

_BATCH = 200
# A column with more different texts than this packs them away, and finds repeats at its end.
_MOST_LOOSE = 20_000


@dataclass(frozen=True)
class Grid:
    """A header, and each row under it with the number by which the user can find it.

    The rows are read once, so that they are never all in memory. JSON's header grows as they are.
    """

    header: Sequence[str]
    rows: Iterator[Row]
    delimiter: str = ""

    @classmethod
    def below(cls, rows: Iterator[Sequence[str]], place: int, delimiter: str = "") -> "Grid":
        """Take row ``place`` as the header, and number rows as a spreadsheet does."""
        return cls(next(itertools.islice(rows, place, None)), enumerate(rows, place + 2), delimiter)

    def packed(self, source: str) -> tuple[list[Text], pd.Index]:
        """Return the tidied columns, and the rows' numbers."""
        numbers = array.array("i")
        columns: list[_Column] = []
        blank = partial(_Column, semicolons=self.delimiter == ";")
        while batch := list(itertools.islice(self.rows, _BATCH)):
            places, rows = zip(*batch, strict=True)
            width = max(len(columns), len(self.header), *map(len, rows))
            if self.delimiter and width > len(self.header):
                width = len(self.header)
                self._refuse_extra_cells(source, batch)
            limits.check(source, "cells", width * (len(numbers) + len(rows)))
            columns += [blank(len(numbers)) for _ in range(width - len(columns))]
            given = itertools.zip_longest(*rows, fillvalue="")
            for column in columns:
                column.extend(next(given, [""] * len(rows)))
            numbers.extend(places)
            limits.check(source, "different values", sum(len(c.known) for c in columns))
        columns += [blank(len(numbers)) for _ in self.header[len(columns) :]]
        finished = [column.finish() for column in columns]
        limits.check(source, "different values", sum(len(column.texts) for column in finished))
        return finished, pd.Index(np.asarray(numbers), name="row")

    def _refuse_extra_cells(self, source: str, batch: list[Row]) -> None:
        for number, cells in batch:
            if any(map(tidy, cells[len(self.header) :])):
                raise LabkitError(
                    f"{source}, row {number}: there are {len(cells)} cells under "
                    f"{len(self.header)} headers. Put quotes round any cell that contains "
                    f"{self.delimiter!r}."
                )


class _Column:
    """A column as it is read: a code for each cell, starting with some empty ones."""

    def __init__(self, blanks: int, *, semicolons: bool) -> None:
        self.known = collections.defaultdict[str, int](itertools.count(1).__next__, {"": 0})
        self.codes = array.array("i", [0]) * blanks
        self.parts: list[NDArray[Any]] = []
        self.semicolons = semicolons

    def extend(self, cells: Sequence[str]) -> None:
        self.codes.extend(map(self.known.__getitem__, cells))
        if len(self.known) > _MOST_LOOSE:
            self._pack()

    def finish(self) -> Text:
        self._pack()
        codes, texts = self.codes, np.concatenate(self.parts)
        self.codes, self.parts = array.array("i"), []
        return Text.of(codes, texts)

    def _pack(self) -> None:
        # The empty text keeps its first code, or one blank cell would make a column of ids repeat.
        texts = list(self.known)[1:] if self.parts else list(self.known)
        self.known.clear()
        self.known[""] = 0
        # Replacing each in turn never holds two copies of a column of transcripts.
        for place, text in enumerate(texts):
            texts[place] = tidy(text)
            if self.semicolons and EITHER_MARK.fullmatch(texts[place].strip("$€£¥% ")):
                texts[place] = AmbiguousNumber(texts[place])
        self.parts.append(packed(texts))
