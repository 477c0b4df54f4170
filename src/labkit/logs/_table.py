"""Join logs into one table, keeping apart the systems and tasks that only share a name."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labkit._tables.files import unpacked
from labkit.errors import LabkitError
from labkit.logs._folders import read_path
from labkit.logs._formats import refuse_damaged
from labkit.logs._log import Log, Row, not_a_log

COLUMNS = ["task", "system", "run", "score", "error", "tokens", "cost", "status", "cluster"]


def read(
    path: str | os.PathLike[str], *, scorer: str | Sequence[str] | None = None, pool: bool = False
) -> pd.DataFrame:
    """Read a harness's result file, or a folder of them, with a row for each run.

    If a file states a headline figure and the table does not reproduce it, a warning says why.

    Parameters
    ----------
    path
        A file, or a folder to search.
    scorer
        Which score to take, where a log has several. Give a list if a folder's logs need
        different ones.
    pool
        Take a folder's logs as repeats. Otherwise two logs of one model on the same tasks are two
        systems, since its prompt or its tools may have changed.

    Returns
    -------
    pandas.DataFrame
        ``task``, ``system`` and ``run``, which counts from 1; ``score``, missing if the run has
        none; ``error``, ``tokens`` and ``cost``, where recorded; ``status``, one of ``scored``,
        ``error``, ``skipped`` and ``unscored``; ``cluster``, where the format groups its tasks;
        and the log's ``scorer``, ``harness`` and ``lower_is_better``.
    """
    (table,), notes, _ = read_together([Path(path)], scorer=scorer or (), pool=pool)
    if table is None:
        refuse_damaged(Path(path))
        raise not_a_log(Path(path))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table


def read_together(
    paths: Sequence[Path],
    *,
    scorer: str | Sequence[str] = (),
    pool: bool = False,
    same_tasks: bool = False,
) -> tuple[list[pd.DataFrame | None], list[str], set[Path]]:
    """Give a table for each path that holds logs, the notes, and the files that were read.

    Names agree across the tables. With ``same_tasks``, ids are matched whatever the logs say that
    the tasks were.
    """
    scorers = [scorer] if isinstance(scorer, str) else list(scorer)
    # A file that holds both sides of a comparison is given twice.
    once = {path.resolve(): path for path in paths}
    found = {place: read_path(path, scorers) for place, path in once.items()}
    groups = list(found.values())
    logs = [log for group in groups for log in group]
    for together in groups if same_tasks else [logs]:
        _separate_suites(together)
    if not same_tasks:
        _check_same_tasks(logs)
    for path, group in zip(once.values(), groups, strict=True):
        _name_systems(path, group, pool)
    _separate_systems(groups, pool)
    return (
        [_frame(group) if (group := found[path.resolve()]) else None for path in paths],
        [note for log in logs for note in log.notes],
        {file for log in logs for file in (log.path, log.launch) if file},
    )


def _separate_suites(logs: list[Log]) -> None:
    """Where ids restart in each of several sets of tasks, put the set's name before them."""
    if len({log.suite for log in logs} - {""}) > 1:
        for log in (log for log in logs if log.suite):
            log.rows = [
                row._replace(
                    task=f"{log.suite}/{row.task}",
                    cluster=f"{log.suite}/{row.cluster}" if row.cluster else log.suite,
                )
                for row in log.rows
            ]


def _check_same_tasks(logs: list[Log]) -> None:
    first: dict[str, tuple[Log, set[str]]] = {}
    for log in logs if len(logs) > 1 else ():
        for row in log.rows:
            # Inspect's summaries hold only the start of a long text.
            if not (content := {str(part)[:500] for part in row.content if part}):
                continue
            other, known = first.setdefault(row.task, (log, content))
            if other.path != log.path and known.isdisjoint(content):
                raise LabkitError(
                    f"{other.path} and {log.path} are of different tasks: both have one called "
                    f"{row.task!r}, but with other content. Was the data set changed or shuffled, "
                    "or the task given other arguments?",
                    code="different-tasks",
                )


def _name_systems(path: Path, logs: list[Log], pool: bool) -> None:
    """Call a system that its log does not name after the file, or the folder that it fills."""
    unnamed = [log for log in logs if log.system is None]
    if len(unnamed) > 1 and not _overlap(unnamed) and not pool:
        # A build writes a file for each class of tests, in a folder for each module.
        top = Path(os.path.commonpath([log.path.absolute().parent for log in unnamed]))
        for log in unnamed:
            log.system = top.resolve().name
        return
    folders = {log.path.parent for log in unnamed}
    for siblings in ([log for log in unnamed if log.path.parent == f] for f in folders):
        parts = len(siblings) > 1 and not _overlap(siblings)
        for log in siblings:
            if pool and path.is_dir():
                log.system = path.resolve().name
            elif parts or unpacked(log.path).stem in ("results", "result"):
                log.system = log.path.resolve().parent.name
            else:
                log.system = unpacked(log.path).stem


def _overlap(logs: list[Log]) -> bool:
    if len(logs) == 1:
        return False
    counts = Counter(task for log in logs for task in {row.task for row in log.rows})
    return max(counts.values()) > 1


def _separate_systems(groups: list[list[Log]], pool: bool) -> None:
    """Add to each name that two logs of the same tasks share, unless they are repeats."""
    runs: dict[str | None, dict[tuple[int, Path | None], list[Log]]] = {}
    for place, group in enumerate(groups):
        names = {log.system for log in group}
        rerun = {n for n in names if _overlap([log for log in group if log.system == n])}
        for log in group:
            whole = pool or log.repeatable or log.system not in rerun
            key = (place, None if whole else log.launch or log.path)
            runs.setdefault(log.system, {}).setdefault(key, []).append(log)
    for name, batches in runs.items():
        if len(batches) > 1 and _overlap([log for logs in batches.values() for log in logs]):
            labels = _distinguish([logs[0].launch or logs[0].path for logs in batches.values()])
            for label, logs in zip(labels, batches.values(), strict=True):
                for log in logs:
                    log.system = f"{name} ({label})"


def _distinguish(paths: list[Path]) -> list[str]:
    """Give the first part of each path that tells it from the others, or else a number."""
    for parts in zip(*(path.resolve().with_suffix("").parts for path in paths), strict=False):
        if len(set(parts)) == len(paths):
            return list(parts)
    return [f"{number}: {path.stem}" for number, path in enumerate(paths, 1)]


def _frame(logs: list[Log]) -> pd.DataFrame:
    by_field = zip(*chain.from_iterable(log.rows for log in logs), strict=True)
    columns: dict[str, Any] = dict(zip(Row._fields, by_field, strict=True))
    columns |= {name: np.array(columns[name], float) for name in ("score", "tokens", "cost")}
    columns |= {name: pd.array(columns[name], "string") for name in ("error", "cluster")}
    about, sizes = ["scorer", "harness", "lower_is_better"], [len(log.rows) for log in logs]
    for name in ("system", *about):
        columns[name] = pd.Index([getattr(log, name) for log in logs]).repeat(sizes)
    columns["run"] = np.fromiter(_run_numbers(logs), int)
    return pd.DataFrame({name: columns[name] for name in (*COLUMNS, *about)})


def _run_numbers(logs: list[Log]) -> Iterator[int]:
    by_system: dict[str | None, dict[str, int]] = {}
    for log in logs:
        runs = by_system.setdefault(log.system, {})
        for row in log.rows:
            runs[row.task] = number = runs.get(row.task, 0) + 1
            yield number
