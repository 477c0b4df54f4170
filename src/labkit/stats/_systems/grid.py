"""Scores as a grid of systems by tasks, with repeated runs averaged within each cell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from labkit._core import ranges
from labkit._core.codes import Mask
from labkit._core.inputs import Codes, Floats
from labkit._core.ranges import Bounds
from labkit._core.values import Undefined, Value
from labkit.stats._estimates.means import mean


@dataclass(frozen=True)
class ScoreGrid:
    """``scores`` and ``costs`` have a row for each system, with NaN where nothing was recorded.

    ``runs`` holds every score before averaging, and ``cells`` the flat position of each.
    ``blanks`` has the position of each run that was listed with no score. Unless ``drop_missing``
    is set, a finding must hold whatever the missing scores had been. ``crashed`` marks those of
    ``runs`` that the harness scored although they did not finish.
    """

    systems: list[str]
    tasks: Sequence[str]
    scores: Floats
    costs: Floats | None
    clusters: Codes | None
    runs: Floats
    cells: Codes
    blanks: Codes
    bounds: Bounds | None = None
    drop_missing: bool = False
    tokens: Floats | None = None
    crashed: Mask | None = None

    @cached_property
    def pass_fail(self) -> bool:
        return bool(((self.runs == 0) | (self.runs == 1)).all())

    @cached_property
    def complete(self) -> bool:
        return not len(self.blanks) and not np.isnan(self.scores).any()

    @property
    def constant(self) -> bool:
        return bool(np.ptp(self.runs) == 0)

    @cached_property
    def ends(self) -> Bounds:
        """The ends of the scale or, if it has none, the lowest and highest scores seen."""
        return self.bounds or (float(self.runs.min()), float(self.runs.max()))

    @property
    def span(self) -> float:
        """The width of the scale, or 0 if it has no ends."""
        return self.bounds[1] - self.bounds[0] if self.bounds else 0

    @cached_property
    def listed(self) -> Mask:
        """Where a system has any run of a task, with a score or without."""
        listed = ~np.isnan(self.scores)
        listed.flat[self.blanks] = True
        return listed

    @cached_property
    def n_runs(self) -> Codes:
        """The runs with a score in each cell."""
        return np.bincount(self.cells, minlength=self.scores.size).reshape(self.scores.shape)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """The scores with every gap at the low end, and with every gap at the high end."""
        if self.complete or self.drop_missing:
            return self.scores, self.scores
        return self.filled(self.ends[0]).scores, self.filled(self.ends[1]).scores

    def worst(self, sign: int) -> float:
        """Give the worst score. With ``sign=-1``, low scores are best."""
        return self.ends[sign < 0]

    def filled(self, score: float) -> "ScoreGrid":
        """Give this score to each blank run, and to one run of each task that a system lacks."""
        gaps = np.concatenate([self.blanks, np.flatnonzero(~self.listed)])
        cells = np.concatenate([self.cells, gaps])
        runs = np.concatenate([self.runs, np.full(len(gaps), score)])
        scores = cell_means(cells, runs, self.scores.shape)
        return replace(self, scores=scores, runs=runs, cells=cells, blanks=gaps[:0], crashed=None)

    def blanked(self, runs: Mask) -> "ScoreGrid":
        """Take the scores from these runs."""
        kept, cells = self.runs[~runs], self.cells[~runs]
        blanks = np.concatenate([self.blanks, self.cells[runs]])
        scores = cell_means(cells, kept, self.scores.shape)
        return replace(self, scores=scores, runs=kept, cells=cells, blanks=blanks, crashed=None)

    def named(self, tasks: Codes) -> list[str]:
        return [self.tasks[i] for i in tasks]

    def clusters_of(self, tasks: Mask) -> Codes | None:
        return None if self.clusters is None else self.clusters[tasks]


def cell_means(cells: Codes, values: Floats, shape: tuple[int, ...]) -> Floats:
    given, size = ~np.isnan(values), shape[0] * shape[1]
    totals = np.bincount(cells[given], values[given], size)
    with np.errstate(invalid="ignore"):
        return (totals / np.bincount(cells[given], minlength=size)).reshape(shape)


def row_mean(grid: ScoreGrid, row: Floats, bounds: Bounds | None) -> Value:
    """Average one system's scores or costs, over the tasks that have one."""
    if not (given := ~np.isnan(row)).any():
        return Value.absent("none was recorded")
    values, clusters = row[given], grid.clusters_of(given)
    return Value.of(lambda: mean(values, bounds=bounds or ranges.UNBOUNDED, clusters=clusters))


def likely_bounds(runs: Floats) -> Bounds | None:
    """Recognise rates, marks out of 100 and ratings, on which a rare fall can be to the bottom."""
    low, high = runs.min(), runs.max()
    if ranges.are_rates(runs):
        return (0, 1)
    if low >= 0 and high == 100:
        return (0, 100)
    if low >= 0 and high <= 10 and (runs == np.round(runs)).all():
        return (0, 5 if high <= 5 else 10)
    return None


def pooled_deviation(grid: ScoreGrid) -> float | Undefined:
    """Give the standard deviation of runs about their own cell's mean."""
    if not (df := len(grid.runs) - np.count_nonzero(grid.n_runs)):
        return Undefined("no task was run twice")
    errors = grid.runs - grid.scores.ravel()[grid.cells]
    return math.sqrt(errors @ errors / df)
