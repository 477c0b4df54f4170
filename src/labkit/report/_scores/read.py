"""A table of scores, read into a grid of systems by tasks."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from labkit._core.codes import combined
from labkit._core.inputs import Codes
from labkit._core.words import count, listed
from labkit.errors import LabkitError
from labkit.report._checks import RuleCheck, check
from labkit.report._reading.gaps import NEGATIVE_CODES, lost_runs, without_codes
from labkit.report._reading.groups import find_clusters
from labkit.report._reading.observations import Observations
from labkit.report._scores.crashes import CRASHED
from labkit.report._scores.scale import find_bounds
from labkit.stats._systems.grid import ScoreGrid, cell_means

_MOST_SYSTEMS = 2000


def read_grid(
    data: Observations, *, bounds: Sequence[float] | None, no_cluster: bool
) -> tuple[ScoreGrid, list[RuleCheck]]:
    """Give the grid, and a check of rule 1 if rows that were averaged differ in some factor."""
    if "task" not in data:
        if "system" in data and data.text("system").nunique() > 1:
            raise LabkitError(
                f"{data.name} has no column for 'task', and systems are compared task by task. "
                f"Its columns are {listed(map(repr, [*data.headers.values(), *data.unused]), 12)}. "
                "Name the right one with --task."
            )
        data.add("task", "row " + data.table.index.astype(str))
        data.notes.append("There is no task column, so each row was taken as a task of its own.")
    if "system" in data:
        data.drop_footer("task", "system", "score")
    tasks, task_names = data.numbered("task")
    systems, names = data.labels("system", "the system")
    if len(names) > _MOST_SYSTEMS:
        raise LabkitError(
            f"{data.name} names {len(names):,} systems, over the limit of {_MOST_SYSTEMS:,}. "
            "Check that the right column was read, and name it with --system."
        )
    data.check_size(system=len(names), task=len(task_names))
    cells = systems * len(task_names) + tasks
    prices = [role for role in ("cost", "tokens") if role in data]
    values = np.array([data.scores("score"), *map(data.numbers, prices)])
    # A bound below zero says that negative scores are meant.
    ends = bounds if isinstance(bounds, list | tuple) else ()
    if not any(isinstance(end, Real) and end < 0 for end in ends):
        flag = "--bounds LOW HIGH, with inf for HIGH if the scale has no top"
        values[0] = without_codes(data, values[0], NEGATIVE_CODES, if_meant=flag, is_meant=False)
    if np.isnan(values[0]).all():
        raise LabkitError(f"{data.name} has no scores: every one is missing.")
    scale = find_bounds(data, values[0], bounds)
    data.check_scales(values[0], "score")
    for role, row in zip(prices, values[1:], strict=True):
        data.refuse(row < 0, role, "{} is negative.")
    clusters = find_clusters(data, tasks, "task", no_cluster=no_cluster)
    crashed = data.numbers(CRASHED) == 1 if CRASHED in data else None
    fixed = []
    if "run" in data:
        advice = "Give each run its own number, or keep one."
        keys = cells * len(data) + pd.factorize(data.text("run"))[0]
        keep = data.unique_rows(keys, values, "task, system and run", advice)
        del keys
        if not keep.all():
            cells, values = cells[keep], values[:, keep]
            crashed = None if crashed is None else crashed[keep]
    elif (repeats := pd.Index(cells).duplicated()).any():
        fixed = _unnumbered_repeats(data, cells, repeats)
    scored = ~np.isnan(values[0])
    shape = len(names), len(task_names)
    means = [cell_means(cells, row, shape) for row in values]
    spent = {r: m for r, m in zip(prices, means[1:], strict=True) if not np.isnan(m).all()}
    if "cost" in data and (unpriced := np.isnan(values[1][scored]).sum()):
        data.notes.append(f"Costs leave out {count(unpriced, 'run')} with none recorded.")
    grid = ScoreGrid(
        names,
        task_names,
        means[0],
        spent.get("cost"),
        clusters,
        values[0][scored],
        cells[scored],
        np.append(cells[~scored], lost_runs(data, cells, shape)),
        scale,
        tokens=spent.get("tokens"),
        crashed=None if crashed is None else crashed[scored],
    )
    return grid, fixed


def apply_missing(data: Observations, grid: ScoreGrid, missing: str | None, sign: int) -> ScoreGrid:
    """Count the missing scores as failures, or set them aside, if the user chose either."""
    if missing is None or grid.complete:
        return grid
    if missing == "drop":
        return replace(grid, drop_missing=True)
    failed = grid.filled(grid.worst(sign))
    data.notes.append(
        f"Counted {count(len(failed.runs) - len(grid.runs), 'missing score')} as "
        f"{grid.worst(sign):g}, the worst {'possible' if grid.bounds else 'seen'}."
    )
    return failed


def find_baseline(grid: ScoreGrid, name: str) -> int:
    loose = [
        i for i, system in enumerate(grid.systems) if system.casefold() == name.strip().casefold()
    ]
    if name not in grid.systems and len(loose) != 1:
        nearest = difflib.get_close_matches(name, grid.systems, n=len(grid.systems), cutoff=0)
        raise LabkitError(
            f"There is no system named {name!r}. There are: {listed(map(repr, nearest), 8)}."
        )
    place = grid.systems.index(name) if name in grid.systems else loose[0]
    if np.isnan(grid.scores[place]).all():
        raise LabkitError(f"The baseline {name!r} has no scores.")
    if len(grid.systems) == 1:
        raise LabkitError(f"Only {name!r} has scores, so there is nothing to compare with it.")
    return place


def _unnumbered_repeats(data: Observations, cells: Codes, repeats: np.ndarray) -> list[RuleCheck]:
    """Report rows that share a cell, and look for a column that shows they are not repeats."""
    most = int(np.bincount(pd.factorize(cells)[0]).max())
    factors = []
    for header in data.unused:
        if header in data.table:
            codes, levels = pd.factorize(data.table[header], use_na_sentinel=False)
            if (
                len(levels) <= 2 * most
                and combined(cells, codes).max() + 1 > len(cells) - repeats.sum() / 2
            ):
                factors.append(header)
    if factors and "system" not in data:
        raise LabkitError(
            f"{data.name} has several rows for a task, and the column {factors[0]!r} sets them "
            "apart. Name it with --system if it holds the systems, or --run if it numbers repeats."
        )
    data.notes.append(
        f"Took {count(repeats.sum(), 'duplicate')} of a task and system as repeated runs, and "
        f"averaged them. The first is in row {data.table.index[int(repeats.argmax())]}."
    )
    text = (
        f"Rows that were averaged differ in {listed(map(repr, factors))}. If that only numbers the "
        "runs, name it with --run. Otherwise make it part of the system's name, or split the file."
    )
    return [check(1, False, text)] if factors else []
