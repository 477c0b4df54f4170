"""The instructor's course folder, and how files are written to it without losing or leaking any."""

import contextlib
import hashlib
import json
import re
import stat
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from labkit._core import files
from labkit.errors import LabkitError

FORMAT = 2

_PUBLIC = "worksheets"
_PRIVATE = [
    *("feedback", "intake", "marking", "masters", "records", "replaced", "solutions", "source"),
    *("secret.txt", "summary.txt", "grades.csv", "gradebook.csv", "gradebook-*.csv"),
    "feedback-*.zip",
]


class CourseFolder:
    """The folder that ``assign``, ``grade`` and ``gradebook`` share.

    Files are named by their paths within it. All but the worksheets are their owner's alone.

    Attributes
    ----------
    root : Path
        Where it is.
    set_aside : dict
        For each edited file that had to be rewritten, where the edited copy is now.
    """

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).expanduser()
        if self.root.exists() and not self.root.is_dir():
            raise LabkitError(f"{root} is a file. Name a folder for the course.")
        self.set_aside: dict[str, Path] = {}

    @cached_property
    def _written(self) -> dict[str, str]:
        return dict(self.load("records/written.json").get("files", {}))

    def publish(self, contents: Iterable[tuple[str, str | bytes]]) -> set[str]:
        """Write files for people to read, and return the names of those that changed.

        A file in the way that is not as labkit left it is first copied to ``replaced/``.
        """
        changed, written = set(), self._written
        try:
            for name, content in contents:
                data = content.encode(errors="replace") if isinstance(content, str) else content
                path = self.root / name
                if not path.exists() or path.read_bytes() != data:
                    self._keep_edits(name)
                    self.write(name, data)
                    changed.add(name)
                written[name] = _digest(data)
        finally:
            self.store("records/written.json", {"files": written})
        return changed

    def withdraw(self, outdated: Callable[[str], bool]) -> None:
        """Remove each published file whose name is ``outdated``, keeping any edited copy."""
        for name in list(filter(outdated, self._written)):
            if (self.root / name).resolve().is_relative_to(self.root.resolve()):
                self._keep_edits(name)
                (self.root / name).unlink(missing_ok=True)
            del self._written[name]
        self.store("records/written.json", {"files": self._written})

    def write(self, name: str, data: bytes) -> None:
        """Write a file whole or not at all."""
        top, *inside = Path(name).parts
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            # A folder with anything else in it, such as .git, is not labkit's to hide from git.
            if not any(self.root.iterdir()):
                files.replace(self.root / ".gitignore", b"*\n", private=True)
            if top != _PUBLIC and inside:
                for folder in reversed(Path(name).parents):
                    (self.root / folder).mkdir(0o700, exist_ok=True)
            files.replace(self.root / name, data, private=top != _PUBLIC)
        except PermissionError:
            raise LabkitError(
                f"{self.root / name} cannot be written. If a spreadsheet has it open, close it and "
                "run this again."
            ) from None

    def store(self, name: str, content: dict[str, Any]) -> None:
        """Write one of labkit's own JSON files, with its format."""
        self.write(name, json.dumps({"format": FORMAT, **content}, indent=1).encode())

    def load(self, name: str) -> dict[str, Any]:
        """Read a file that :meth:`store` wrote, with its ``format``. An absent one is empty."""
        path = self.root / name
        if not path.exists():
            return {}
        try:
            content = dict(json.loads(path.read_bytes()))
            newer = content["format"] > FORMAT
        except (ValueError, TypeError, KeyError):
            raise self.damaged(name) from None
        if newer:
            raise LabkitError(f"{path} was written by a later labkit. Upgrade to read it.")
        return content

    def damaged(self, name: str) -> LabkitError:
        """Return the error for one of labkit's own files that cannot be understood."""
        return LabkitError(
            f"{self.root / name} is damaged. Restore it from a backup, or remove it."
        )

    def make_private(self) -> None:
        """Close to other users whatever a spreadsheet, a copy or format 1 has left open."""
        for top in (path for pattern in _PRIVATE for path in self.root.glob(pattern)):
            for path in [] if top.is_symlink() else [top, *top.rglob("*")]:
                mode = path.lstat().st_mode
                if mode & 0o077 and not stat.S_ISLNK(mode):
                    # Some disks, such as memory sticks, have no permissions to set.
                    with contextlib.suppress(PermissionError):
                        path.chmod(mode & 0o700)

    def _keep_edits(self, name: str) -> None:
        path = self.root / name
        if path.exists() and _digest(data := path.read_bytes()) != self._written.get(name):
            copy = self.root / "replaced" / name
            self.set_aside[name] = files.free_name(lambda n: copy.with_stem(f"{copy.stem}.{n}"))
            self.write(self.set_aside[name].relative_to(self.root).as_posix(), data)


def file_name(student: str) -> str:
    """Return a name for the student's files that is safe everywhere and belongs to no one else."""
    reserved = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", student)
    if re.fullmatch(r"\w([\w .@-]{0,58}\w)?", student) and not reserved:
        return student
    readable = re.sub(r"\W+", "-", student).strip("-")[:40]
    return f"{readable or 'student'}-{_digest(student.encode(errors='replace'))[:8]}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
