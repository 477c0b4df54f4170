"""When two labels that differ as text are one answer."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from labkit._core.codes import has_repeats
from labkit._core.inputs import Codes
from labkit._core.missing import is_marker, missing_labels
from labkit._core.words import listed

_WHOLE = re.compile(r"^(-?\d+)[.,]0+$")
_NUMBER = re.compile(r"[-+]?[.,]?\d[.,\d]*")
_NUMERAL = re.compile(r"-?([0-9]+|[0-9]*\.[0-9]+)")
_SHORT_WORDS = {"no", "ok"}


def merge_spellings(
    texts: Sequence[str], codes: Codes, givers: Codes, known: Collection[str] = ()
) -> tuple[Codes, list[str], list[str]]:
    """Return each text's answer (-1 if missing), the answers' names, and notes for the user.

    ``codes`` has the text in each row, and ``givers`` who gave it. A ``known`` label is never taken
    for a missing one. ``3.0`` is ``3``, but ``1.10`` is not ``1.1``. Capitals do not matter, unless
    one person uses two spellings that are more like codes than words, such as ``Mb`` and ``MB``.
    """
    among_numbers = all(is_marker(text) or _NUMBER.fullmatch(text) for text in texts)
    missing = missing_labels(texts, among_numbers=among_numbers or bool(known))
    missing -= {text for text in texts if text.casefold() in map(str.casefold, known)}
    keys = [None if text in missing else _WHOLE.sub(r"\1", text.casefold()) for text in texts]
    spellings = defaultdict(list)
    for code, key in enumerate(keys):
        spellings[key].append(code)
    for key, group in spellings.items():
        is_code = key and len(group) > 1 and any(_is_code(texts[code]) for code in group)
        if is_code and used_together(group, codes, givers):
            for code in group:
                keys[code] = texts[code]
    merged = pd.factorize(np.array(keys, dtype=object))[0]
    firsts = np.unique(merged, return_index=True)[1]
    names = [texts[first] for first in firsts if merged[first] >= 0]
    notes = []
    if not known and (doubtful := [name for name in names if is_marker(name)]):
        notes.append(
            f"Read {listed(map(repr, doubtful))} as an answer like any other. If it means missing, "
            "leave those cells blank."
        )
    return merged, names, notes


def _is_code(text: str) -> bool:
    is_word = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return not is_word or (len(text) == 2 and text.isalpha() and text.lower() not in _SHORT_WORDS)


def numerals_alike(texts: Sequence[str]) -> list[list[int]]:
    """Return the places of texts that are one number but could be two codes.

    >>> numerals_alike(["1.1", "3", "1.10", "3.0", "007", "7"])
    [[0, 2], [4, 5]]
    """
    spellings: dict[Decimal, dict[str, int]] = defaultdict(dict)
    for place, text in enumerate(texts):
        if _NUMERAL.fullmatch(text):
            spellings[Decimal(text)][_WHOLE.sub(r"\1", text)] = place
    return [list(group.values()) for group in spellings.values() if len(group) > 1]


def used_together(group: Sequence[int], codes: Codes, givers: Codes) -> bool:
    """Say whether any one person gave two of the texts with these codes."""
    people = np.concatenate([np.unique(givers[codes == code]) for code in group])
    return len(np.unique(people)) < len(people)


def look_alike(names: Sequence[str]) -> list[str]:
    """Return the first names that differ only in capitals, spaces or a mark at one end."""
    # There may be millions of names, so only their hashes are held.
    hashes = np.fromiter((hash(_folded(name)) for name in names), np.int64, len(names))
    if not has_repeats(hashes):
        return []
    repeat = hashes[pd.Index(hashes).duplicated().argmax()]
    return [names[i] for i in np.flatnonzero(hashes == repeat).tolist()]


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).strip(".,;:")


def reordered(names: Sequence[str]) -> list[str]:
    """Return the first two names that list the same things in different orders.

    >>> reordered(["tone", "tone; facts", "facts; tone"])
    ['tone; facts', 'facts; tone']
    """
    seen: dict[frozenset[str], str] = {}
    for name in names:
        parts = frozenset(
            part.strip(" '\"") for part in re.split(r"[,;|+/&]", name.strip("[](){}"))
        )
        if len(parts - {""}) > 1 and (other := seen.setdefault(parts, name)) != name:
            return [other, name]
    return []
