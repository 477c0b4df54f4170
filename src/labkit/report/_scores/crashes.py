"""Runs that crashed or never ran, where the harness scores them as failures."""

from dataclasses import replace

import pandas as pd

from labkit._core.words import count
from labkit.errors import LabkitError
from labkit.report._reading.observations import Observations
from labkit.stats._systems.baseline import Decision, compare_to_baseline
from labkit.stats._systems.grid import ScoreGrid

CRASHED = "crashed"


def mark_crashes(data: Observations, runs: pd.DataFrame) -> None:
    """Mark the rows of ``data`` whose runs crashed, if they are those of ``logs.read``."""
    if {"status", "harness"} <= set(runs):
        crashed = runs["status"].isin(["error", "skipped", "unscored"]).to_numpy()
        data.add(CRASHED, crashed.astype(float))


def doubt_baseline(
    data: Observations,
    grid: ScoreGrid,
    baseline: int,
    margin: float,
    sign: int,
    missing: str | None,
) -> ScoreGrid:
    """Take the baseline's crashes as missing scores, if a decision rests on their being failures.

    A candidate's crash counts against it, which is safe. The baseline's would count in its favour.
    """
    if grid.crashed is None or missing == "fail":
        return grid
    own = grid.cells // len(grid.tasks) == baseline
    if not (crashed := grid.crashed & own).any():
        return grid
    if crashed[own].all():
        raise LabkitError("Every run of the baseline crashed or never ran, so it sets no bar.")
    others = [i for i in range(len(grid.systems)) if i != baseline]

    def decisions(version: ScoreGrid) -> list[Decision]:
        found = compare_to_baseline(version, others, baseline, margin, sign)
        return [candidate.decision for candidate in found.candidates]

    doubted = replace(grid.blanked(crashed), drop_missing=missing == "drop")
    if decisions(doubted) == decisions(grid):
        return grid
    data.notes.append(
        f"The decision would rest on {count(crashed.sum(), 'run')} of the baseline that crashed "
        "or never ran, so labkit took no score from them. For the harness's own figures, add "
        "--missing fail."
    )
    return doubted
