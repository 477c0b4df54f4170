"""Turn what users pass into clean arrays, or say what is wrong with it."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labkit._core.missing import BLANKS, is_marker
from labkit.errors import LabkitError

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.intp]
Data: TypeAlias = Iterable[Any]

NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Sums of squares of larger values would overflow, and of values under its inverse, vanish.
LARGEST = 1e100


def _cells(data: Any, name: str) -> NDArray[Any]:
    """Make a numeric or an object array, never letting numpy turn numbers into text."""
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.array(None), data.data.astype(object))
    if isinstance(data, str | bytes | Mapping | set | frozenset) or not np.iterable(data):
        raise LabkitError(
            f"{name} must be a list, an array or a pandas object, not {type(data).__name__}"
        )
    if hasattr(data, "__array__"):
        cells = np.asarray(data)
        if cells.dtype.kind in "mM":
            return np.asarray(pd.Series(cells.ravel()), dtype=object).reshape(cells.shape)
        return cells if cells.dtype.kind in "biufO" else cells.astype(object)
    items = list(data)
    kinds = set(map(type, items))
    if all(issubclass(kind, int | float | np.integer | np.floating | np.bool_) for kind in kinds):
        return np.array(items)
    return np.fromiter((None if v is np.ma.masked else v for v in items), object, len(items))


def vector(data: Data, name: str) -> NDArray[Any]:
    """Read a non-empty sequence, without interpreting its entries."""
    cells = _cells(data, name)
    if cells.ndim != 1:
        raise LabkitError(f"{name} must be one column of values, but its shape is {cells.shape}")
    if not cells.size:
        raise LabkitError(f"{name} is empty")
    return cells


def rows(table: Data, name: str) -> tuple[NDArray[Any], Codes]:
    """Read a table or a list of unequal rows as its cells, row by row, and each row's length."""
    if isinstance(table, Mapping):
        raise LabkitError(f"{name} is a dict, which could hold rows or columns: pass a DataFrame")
    cells = _cells(table, name)
    if cells.ndim == 2:
        cells, sizes = cells.ravel(), np.full(len(cells), cells.shape[-1])
    elif cells.ndim == 1 and all(pd.api.types.is_list_like(row) for row in cells):
        lists = [r if type(r) in (list, tuple) else _cells(r, f"a row of {name}") for r in cells]
        sizes = np.array([len(row) for row in lists], dtype=np.intp)
        cells = _cells([cell for row in lists for cell in row], name)
    else:
        raise LabkitError(f"{name} must have two dimensions: a row of values for each unit")
    if not cells.size:
        raise LabkitError(f"{name} is empty")
    return cells, sizes


def distinct_values(cells: NDArray[Any], name: str) -> tuple[Codes, list[Any]]:
    """Give each cell's position among the distinct values (-1 if missing), with text trimmed."""
    try:
        codes, values = pd.factorize(cells)
    except TypeError:
        raise LabkitError(f"{name} must hold single values, not lists or other tables") from None
    trimmed = [v.strip() if isinstance(v, str) else v for v in values.tolist()]
    return codes, [None if v in BLANKS else v for v in trimmed]


def is_number(value: object) -> bool:
    if isinstance(value, str):
        return bool(NUMERAL.fullmatch(value))
    return isinstance(value, Real | Decimal | np.bool_)


def as_numbers(cells: NDArray[Any], name: str, advice: str = "") -> Floats:
    """Read cells as floats, with NaN for missing. The result may share the cells' memory."""
    if cells.dtype.kind == "O":
        codes, values = distinct_values(cells, name)
        for value in values:
            if not (is_number(value) or is_marker(value)):
                raise LabkitError(f"{name} holds {value!r:.60}, which is not a number{advice}")
        try:
            read = [math.nan if is_marker(v) else float(v) for v in values]
        except OverflowError:
            read = [math.inf] * len(values)
        cells = np.array([*read, math.nan])[codes]
    floats = cells.astype(np.float64, copy=False)
    size = max(np.fmax.reduce(floats), -np.fmin.reduce(floats))
    if size > LARGEST:
        raise LabkitError(f"{name} holds a value that is infinite, or beyond {LARGEST:g}")
    if 0 < size < 1 / LARGEST:
        raise LabkitError(f"every value in {name} is below {1 / LARGEST:g}, too small to square")
    return floats


def numbers(data: Data, name: str) -> Floats:
    """Read a non-empty column of numbers, with NaN for missing."""
    return as_numbers(vector(data, name), name)


def complete(data: Data, name: str) -> Floats:
    """Read a non-empty column of numbers with none missing."""
    values = numbers(data, name)
    if (missing := np.isnan(values)).any():
        first = int(missing.argmax())
        where = f"label {data.index[first]}" if isinstance(data, pd.Series) else f"position {first}"
        raise LabkitError(
            f"{name} is missing {missing.sum()} of {len(values)} values, the first at {where}. "
            "Decide whether those count as failures or are left out, then fill or drop them"
        )
    return values


def binary(data: Data, name: str) -> Floats:
    """Read a column of passes and fails as ones and zeros."""
    values = complete(data, name)
    if (other := (values != 0) & (values != 1)).any():
        raise LabkitError(f"{name} must hold only 0 and 1, or booleans, not {values[other][0]:g}")
    return values


def number_table(table: Data, name: str) -> tuple[Floats, "pd.Index[Any]", "pd.Index[Any]"]:
    """Read a table of numbers, with NaN for missing, and the labels of its rows and columns."""
    if isinstance(table, list | tuple) and table and all(isinstance(r, pd.Series) for r in table):
        table = pd.DataFrame([aligned(table[0], r, ("one row", "another"))[1] for r in table])
    cells, sizes = rows(table, name)
    if sizes.min() != sizes.max():
        raise LabkitError(
            f"the rows of {name} have from {sizes.min()} to {sizes.max()} values. "
            "Put None in the gaps, so that each value stays in its column"
        )
    values = as_numbers(cells, name).reshape(len(sizes), -1)
    if isinstance(table, pd.DataFrame):
        return values, table.index, table.columns
    return values, pd.RangeIndex(len(sizes)), pd.RangeIndex(sizes[0])


def complete_rows(table: Data, name: str) -> tuple[Floats, "pd.Index[Any]", int]:
    """Read a table of numbers as its complete rows, its columns and the count of rows left out."""
    values, _, columns = number_table(table, name)
    gaps = np.isnan(values)
    if (blank := np.flatnonzero(gaps.all(axis=0))).size:
        raise LabkitError(f"column {columns.tolist()[blank[0]]!r} of {name} has no values")
    keep = ~gaps.any(axis=1)
    return values[keep], columns, int((~keep).sum())


def groups(labels: Data, name: str) -> Codes:
    """Number the groups from 0. Any text but a blank is a group's name, "NA" included."""
    cells = vector(labels, name)
    if cells.dtype.kind in "biu":
        return pd.factorize(cells)[0]
    codes, values = distinct_values(cells, name)
    known = {v: i for i, v in enumerate(dict.fromkeys(v for v in values if v is not None))}
    codes = np.array([*(known.get(v, -1) for v in values), -1])[codes]
    if (missing := codes < 0).any():
        raise LabkitError(f"{name} is missing {missing.sum()} of {len(codes)} labels")
    return codes


def _sized(data: Any, name: str) -> Any:
    return data if getattr(data, "ndim", 0) else vector(data, name)


def is_labelled(data: object) -> bool:
    """Say whether data has labels by which to pair it."""
    return isinstance(data, pd.Series | pd.DataFrame)


def aligned(first: Any, second: Any, names: tuple[str, str]) -> tuple[Any, Any]:
    """Pair two inputs: by label if both have labels, and otherwise by position."""
    both = " and ".join(names)
    if not (is_labelled(first) and is_labelled(second)):
        first, second = _sized(first, names[0]), _sized(second, names[1])
        if len(first) != len(second):
            raise LabkitError(f"{both} must be equally long, not {len(first)} and {len(second)}")
    elif not first.index.equals(second.index):
        advice = "To pair them by position, pass .to_numpy()"
        if not (first.index.is_unique and second.index.is_unique):
            raise LabkitError(f"{both} cannot be paired by label, as labels repeat. {advice}")
        left, right = first.index.to_flat_index(), second.index.to_flat_index()
        if odd := [*left.difference(right, sort=False), *right.difference(left, sort=False)]:
            if len(odd) < len(left) + len(right):
                advice = 'Fill the gaps, or keep what they share with .align(other, join="inner")'
            raise LabkitError(
                f"{both} have different labels: {len(odd)} are in only one of them, "
                f"such as {odd[0]!r}. {advice}"
            )
        second = second.iloc[right.get_indexer(left)]
    return first, second
