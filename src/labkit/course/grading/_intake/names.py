"""What the names that people give their files and folders say about whose they are."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from labkit.course._notebooks.labs import lab_paths
from labkit.course.grading._intake.stamps import CANVAS, find_stamp
from labkit.course.grading._intake.uploads import is_notebook

Parts = tuple[str, ...]

_COPY = re.compile(r"(?i)(\s*\(\d+\)|[ _-]+copy ?\d*)+$")
_EXTENSION = re.compile(r"(?i)(\.ipynb|\.tar)?\.([a-z]{1,5}|7z|bz2)$")


def owners(paths: Sequence[Parts], lab: str) -> list[str]:
    """Return what each path calls its owner: an empty string if it says nothing."""
    notebooks = [path for path in paths if is_notebook(path[-1])] or list(paths)
    depth = 0
    while _is_wrapper([path[depth:] for path in notebooks], lab):
        depth += 1
    wrapper = notebooks[0][:depth] if notebooks else ()
    return [
        _from_stamp(path) or _from_name(path[depth:] if path[:depth] == wrapper else path, lab)
        for path in paths
    ]


def batch_name(source: Path) -> str:
    """Return the name of the folder or the zip that holds a batch."""
    if source.is_dir():
        return source.resolve().name
    return source.parent.resolve().name if is_notebook(source.name) else stem(source.name)


def is_stray(path: Parts, owner: str, lab: str) -> bool:
    """Is this a loose file, such as a README, whose name need not be anyone's?"""
    return not (is_notebook(path[-1]) or find_stamp(path) or owner != bare(path[-1], lab))


def stem(name: str) -> str:
    """Strip a name of a notebook's or a copy's ending."""
    return _COPY.sub("", _EXTENSION.sub("", name))


def bare(name: str, lab: str) -> str:
    """Strip a name of its ending and of the lab's id."""
    name = re.sub(rf"(?i)(?<![^\W_]){re.escape(lab)}(?![^\W_])(-\d$)?", "", stem(name))
    return unicodedata.normalize("NFC", name.strip(" _-."))


def _from_stamp(path: Parts) -> str:
    stamp = find_stamp(path)
    if stamp is None:
        return ""
    return f"{stamp.name}_{stamp.account}" if stamp.platform == CANVAS else stamp.name


def _from_name(path: Parts, lab: str) -> str:
    folders = [part for part in path[:-1] if bare(part, lab)]
    return unicodedata.normalize("NFC", folders[0]) if folders else bare(path[-1], lab)


def _is_wrapper(paths: Sequence[Parts], lab: str) -> bool:
    """Is everything inside one folder that holds the class, and not one student's work?"""
    if not paths or any(len(path) < 2 or path[0] != paths[0][0] for path in paths):
        return False
    not_names = {"", "index", *lab_paths()}
    inside = [_from_name(path[1:], lab) for path in paths]
    named = [name for name in inside if name not in not_names]
    nested = all(len(path) > 2 for path in paths)
    return 2 * len(named) > len(inside) and (len(set(named)) > 1 or nested)
