"""Read cells as categories, and settle when two labels are one."""

import math
import re
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit._core.inputs import NUMERAL, Codes, Data, distinct_values, is_number, vector
from labkit._core.missing import is_marker, missing_labels
from labkit.errors import LabkitError

_PADDED = re.compile(r"0\d")
_BOOLEANS = {"true": True, "false": False}


def as_labels(
    cells: NDArray[Any], name: str, order: Data | None = None
) -> tuple[Codes, list[Hashable]]:
    """Read cells as categories: a code for each (-1 if missing), and the label of each code."""
    codes, values = distinct_values(cells, name)
    if any(isinstance(v, float) and math.isinf(v) for v in values):
        raise LabkitError(f"{name} holds an infinite value")
    if order is not None:
        places, labels = distinct_values(vector(order, "order"), "order")
        if len(set(labels) - {None}) < len(places):
            raise LabkitError("order must name each label once, with none missing")
        known = {label: code for code, label in enumerate(_labels_as_written(labels))}
        found = [
            known.get(label, known.get(label_value(label), -1))
            for label in _labels_as_written(values)
        ]
        for value, code in zip(values, found, strict=True):
            if code < 0 and not is_marker(value):
                raise LabkitError(f"{name} holds {value!r:.60}, which is not in order")
        return np.array([*found, -1])[codes], labels
    present = [v for v in values if not is_marker(v)]
    missing = missing_labels(values, among_numbers=bool(present) and all(map(is_number, present)))
    values = _labels_as_written([None if v in missing else v for v in values])
    labels = list(dict.fromkeys(v for v in values if v is not None))
    _refuse_capitals(labels, name)
    labels.sort(key=lambda v: (0, v) if isinstance(v, Real) else (1, str(v)))
    known = {label: code for code, label in enumerate(labels)}
    return np.array([*(known.get(v, -1) for v in values), -1])[codes], labels


def _refuse_capitals(labels: list[Any], name: str) -> None:
    """Ask about "Pass" beside "pass". Short codes, such as "Mb" and "MB", may well differ."""
    words: dict[str, str] = {}
    for label in labels:
        is_word = isinstance(label, str) and label.isalpha() and len(label) > 2
        if is_word and (other := words.setdefault(label.casefold(), label)) != label:
            raise LabkitError(
                f"{name} holds {other!r:.60} and {label!r:.60}. Write them alike or, if they "
                "are different labels, rename one"
            )


def _labels_as_written(labels: list[Any]) -> list[Any]:
    """Read text as a number only where nothing is lost, so that "1.1" and "1.10" stay apart.

    That is where it is written as Python writes the number, or that number is among the labels.
    "True" is likewise read as True, since one stray word makes pandas read a column as text.
    """
    numbers = {label_value(label) for label in labels if isinstance(label, Real)}
    has_booleans = any(isinstance(label, bool | np.bool_) for label in labels)

    def read(label: Any) -> Any:
        value = label_value(label)
        if has_booleans and isinstance(label, str) and label.lower() in _BOOLEANS:
            return _BOOLEANS[label.lower()]
        if not isinstance(label, str) or isinstance(value, str) or value in numbers:
            return value
        return value if label in (str(value), str(float(label))) else label

    return [read(label) for label in labels]


def label_value(label: Any) -> Any:
    """Give "3", "3.0", 3 and 3.0000000000000004 one value. A code such as "007" stays text."""
    if isinstance(label, str) and NUMERAL.fullmatch(label) and not _PADDED.match(label):
        label = int(label) if label.isdigit() else float(label)
    if isinstance(label, float) and not label.is_integer():
        return float(f"{label:.13g}")
    return label


def marker_notes(labels: list[Hashable]) -> tuple[str, ...]:
    """Warn of any labels that the user might have meant as missing."""
    markers = [label for label in labels if is_marker(label)]
    return (f"Read as labels, not as missing: {markers}.",) if markers else ()
