"""Find the logs in a folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from labkit._tables.files import unpacked
from labkit.errors import LabkitError
from labkit.logs._formats import read_file, refuse_damaged
from labkit.logs._harnesses import harbor, inspect_ai, terminal_bench
from labkit.logs._log import Log


def read_path(path: Path, scorers: Sequence[str]) -> list[Log]:
    """Read a file, or every log in a folder and below it. Other files give nothing."""
    if not path.exists():
        raise LabkitError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return read_file(path, scorers)
    found: list[Log] = []
    others: list[Path] = []
    closed: list[OSError] = []
    seen = {path.resolve()}
    for folder, subfolders, names in os.walk(path, onerror=closed.append, followlinks=True):
        here: list[Log] = []
        files = _new_entries(folder, names, seen)
        files = sorted(set(files) - inspect_ai.superseded(files))
        for file in files:
            # lm-evaluation-harness's results lead to the files of samples beside them.
            if file not in (done := {log.path for log in here}):
                here += [log for log in read_file(file, scorers) if log.path not in done]
        found += here
        others += sorted(set(files) - {log.path for log in here})
        subfolders[:] = [entry.name for entry in _new_entries(folder, subfolders, seen)]
        # Below such a run are its trials again, and whatever files the agent made.
        if any(log.harness in (terminal_bench.NAME, harbor.NAME) for log in here):
            subfolders.clear()
    if found and closed:
        raise LabkitError(f"Cannot look for logs in {closed[0].filename}: {closed[0].strerror}.")
    for file in others if found else ():
        refuse_damaged(file)
    return found


def _new_entries(folder: str, names: list[str], seen: set[Path]) -> list[Path]:
    """Leave out what is hidden, and a link to or a gzipped copy of what is read anyway."""
    entries = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
    new = set()
    for entry in sorted(entries, key=Path.is_symlink):
        if (original := unpacked(entry.resolve())) not in seen:
            seen.add(original)
            new.add(entry)
    return sorted(new)
