"""Gather scores from tables and from harnesses' logs, in any mixture."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from labkit._core.report_kinds import KINDS
from labkit._core.words import count, listed
from labkit._tables.files import unpacked
from labkit.errors import LabkitError
from labkit.logs._formats import refuse_other_harnesses
from labkit.logs._table import COLUMNS, read_together
from labkit.report._reading import columns, several
from labkit.report._reading.observations import Observations
from labkit.report._reading.sources import tables_in
from labkit.report._scores.crashes import mark_crashes
from labkit.report._scores.scale import find_sign

_ROLES = list(KINDS["scores"].headers)
_TOKENS = ("tokens", "total_tokens")


def read_scores(arguments: Mapping[str, Any]) -> tuple[Observations, int]:
    """Read the ``source`` of the report on scores. The sign is -1 if low scores are best."""
    source = arguments["source"]
    places = list(source) if isinstance(source, list | tuple) else [source]
    logs, beside = read_logs(places, arguments)
    if any(logs):
        parts = [log or read_table(p, arguments) for p, log in zip(places, logs, strict=True)]
        tables = {file: _scores_in(file, arguments) for file in beside}
        data, sign = join([*parts, *filter(None, tables.values())], arguments)
        if others := [file.name for file, table in tables.items() if not table]:
            data.notes.append(
                f"Left out {listed(others)}: beside logs, a table is read only if it has a column "
                "of tasks and one of scores. To read another, name it after the folder."
            )
        return data, sign
    data = columns.read("scores", arguments)
    mark_crashes(data, data.table)
    return data, find_sign(data, arguments["lower_is_better"])


def _scores_in(file: Path, arguments: Mapping[str, Any]) -> Observations | None:
    """Read a file that lies beside logs, unless it may be their settings or their data set."""
    try:
        table = read_table(file, arguments)
    except LabkitError as error:
        if error.code == "damaged":
            raise
        return None
    return table if table.wide is None else None


def read_logs(
    places: Sequence[Any], arguments: Mapping[str, Any]
) -> tuple[list[Observations | None], list[Path]]:
    """Read those of the places that hold a harness's logs, and list any tables beside them."""
    named = {arguments[role] for role in _ROLES} - {None}
    on_disk = {
        number: Path(place).expanduser()
        for number, place in enumerate(places)
        if isinstance(place, str | os.PathLike)
    }
    paths = list(on_disk.values())
    # Naming a file's own columns asks for it to be read as a plain table.
    if not paths or arguments["wide"] or not named <= set(COLUMNS):
        for path in paths:
            refuse_other_harnesses(path)
        return [None] * len(places), []
    tables, notes, files = read_together(
        paths,
        scorer=arguments["scorer"] or (),
        pool=arguments["pool"],
        same_tasks=arguments["same_tasks"],
    )
    if not any(table is not None for table in tables):
        if arguments["scorer"]:
            raise LabkitError(
                "--scorer is for a harness's log. Name a table's column with --score."
            )
        return [None] * len(places), []
    runs = pd.concat([table for table in tables if table is not None])
    _check_one_scorer(runs)
    if skipped := _skipped_by_all(runs):
        notes.append(f"Left out {count(len(skipped), 'task')} that every system skipped.")
        tables = [None if t is None else t[~t.task.isin(skipped)] for t in tables]
    logs = [
        None if table is None else _from_log(path, table, notes, arguments)
        for path, table in zip(paths, tables, strict=True)
    ]
    folders = [path for path, log in zip(paths, logs, strict=True) if log and path.is_dir()]
    taken = {file.resolve() for file in (*files, *paths)}
    beside = [file for f in folders for file in tables_in(f) if file.resolve() not in taken]
    by_place = dict(zip(on_disk, logs, strict=True))
    return [by_place.get(number) for number in range(len(places))], beside


def _check_one_scorer(runs: pd.DataFrame) -> None:
    scorers = runs.drop_duplicates(["task", "scorer"])
    if len(mixed := scorers[scorers.duplicated("task", keep=False)]):
        names = mixed.scorer[mixed.task == mixed.task.iloc[0]]
        raise LabkitError(
            f"The logs score the same tasks in different ways, by {listed(map(repr, names))}, so "
            "a difference could be the scorer's. Score them all in one way.",
            code="different-scorers",
        )


def _skipped_by_all(runs: pd.DataFrame) -> set[str]:
    """A task that no system was given would count as a tie, and thin out every difference."""
    tried = set(runs.task[runs.status != "skipped"])
    # One system's own rate is the harness's, with its denominator.
    return set(runs.task) - tried if tried and runs.system.nunique() > 1 else set()


def _from_log(
    path: Path, runs: pd.DataFrame, notes: list[str], arguments: Mapping[str, Any]
) -> Observations:
    table = pd.DataFrame({role: runs[arguments[role] or role] for role in _ROLES})
    table = table.assign(cluster=table.cluster.fillna(table.task), tokens=runs.tokens)
    if arguments["no_cluster"] or runs[arguments["cluster"] or "cluster"].nunique() < 2:
        del table["cluster"]
    scorer = arguments["score"] or listed(runs.scorer.unique())
    read = f"Read the results of {listed(runs.harness.unique())}, scored by {scorer!r}."
    if failed := ((runs.status != "scored") & runs.score.notna()).sum():
        read += f" In {path.resolve().name}, {count(failed, 'run')} crashed or never ran, "
        read += "which the harness counts as failing."
    directions = runs.lower_is_better.unique()
    if len(directions) > 1:
        raise LabkitError(f"In {path}, low scores are best on some tasks and worst on others.")
    table = table.drop(columns=[name for name in ("cost", "tokens") if table[name].isna().all()])
    # The scorer's name heads its column, since a header is what shows which way is better.
    header = f"{scorer} score" if scorer in table.columns.drop("score") else scorer
    roles = {role: role if role in table else None for role in _ROLES} | {"score": header}
    source = table.rename(columns={"score": header})
    data = columns.read("scores", {**arguments, **roles, "source": source, "sheet": None})
    mark_crashes(data, runs)
    data.name, data.title = str(path), path.resolve().name
    data.paths = [file.absolute() for file in (path.rglob("*") if path.is_dir() else [path])]
    data.notes = [read, *notes]
    data.lower_is_better = bool(directions[0]) and not arguments["score"]
    return data


def read_table(
    source: Any, arguments: Mapping[str, Any], called: str = "The table"
) -> Observations:
    """Read a plain table, whose name stands for its system if it has no such column."""
    data = columns.read("scores", {**arguments, "source": source}, called)
    mark_crashes(data, data.table)
    if "task" not in data:
        raise LabkitError(
            f"{data.name} has no column for 'task', and systems are compared task by task. Name "
            "it with --task."
        )
    if "system" in data:
        data.drop_footer("task", "system", "score")
    else:
        data.add("system", unpacked(Path(data.title)).stem)
    return data


def join(parts: Sequence[Observations], arguments: Mapping[str, Any]) -> tuple[Observations, int]:
    """Put the sources' rows together, and give the sign of their scores."""
    signs = {find_sign(part, arguments["lower_is_better"]) for part in parts}
    if len(signs) > 1:
        names = listed(dict.fromkeys(repr(part.headers["score"]) for part in parts))
        raise LabkitError(f"{names} do not measure the same thing.", code="different-scorers")
    data = parts[0]
    if parts[1:]:
        places = [Path(part.name) for part in parts]
        titles = several.titles(places)
        if len(set(titles)) < len(titles):
            titles = [f"{title} ({number})" for number, title in enumerate(titles, 1)]
        data = several.join(dict(zip(titles, parts, strict=True)), places)
    if header := next((h for h in data.unused if h.casefold() in _TOKENS), None):
        data.headers["tokens"] = header
        data.unused.remove(header)
    return data, signs.pop()
