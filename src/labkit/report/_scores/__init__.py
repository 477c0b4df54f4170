"""The report on systems' scores."""

from collections.abc import Sequence

from labkit._core import scalars
from labkit.errors import LabkitError
from labkit.report._reading.columns import Sources
from labkit.report._result import Report
from labkit.report._scores.crashes import doubt_baseline
from labkit.report._scores.describe import describe
from labkit.report._scores.measure import measure
from labkit.report._scores.read import apply_missing, find_baseline, read_grid
from labkit.report._scores.scale import check_margin
from labkit.report._scores.sources import read_scores


def scores(
    source: Sources,
    *,
    baseline: str | None = None,
    margin: float | None = None,
    lower_is_better: bool | None = None,
    missing: str | None = None,
    bounds: Sequence[float] | None = None,
    no_cluster: bool = False,
    scorer: str | Sequence[str] | None = None,
    pool: bool = False,
    same_tasks: bool = False,
    task: str | None = None,
    system: str | None = None,
    score: str | None = None,
    cluster: str | None = None,
    run: str | None = None,
    cost: str | None = None,
    wide: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Report:
    """Report which systems differ, what is missing, and what the design could detect.

    Parameters
    ----------
    source
        A file or a DataFrame, with a row for each ``score`` of a ``system`` on a ``task``. Scores
        are numbers, or passes and fails. It may also give the task's ``cluster``, the number of
        the ``run``, and its ``cost``. A wide table has a column for each system, or for each task.
        It can also be a harness's log, a folder, or a list of files and folders.
    baseline
        The system to beat. Each other one is then called better, worse, no worse than the margin,
        or undecided.
    margin
        The smallest loss that would matter, in the units of the score: 0.02 is two points of a
        pass rate. Choose it before you see the results.
    lower_is_better
        Whether the score is something like an error or a delay. By default its header decides,
        and one that leaves a doubt is asked about.
    missing
        ``"fail"`` counts a missing score as the worst, and ``"drop"`` sets it aside. By default a
        verdict must hold whatever the missing scores had been.
    bounds
        The lowest and highest scores possible, or ``(0, math.inf)`` if the scale has no end. By
        default rates, whole-number ratings and marks that reach 100 are recognised.
    no_cluster
        Take the tasks as independent, even if a column or a log groups them.
    scorer, pool
        For logs, as in :func:`labkit.logs.read`.
    same_tasks
        Pair logs' tasks by id, even if their names or their contents differ.
    task, system, score, cluster, run, cost
        The header of each column, where it has another name.
    wide
        The columns of scores, if a wide table has others too.
    sheet
        The sheet of a workbook.
    encoding
        The encoding of a text file, such as ``"cp1250"``, if it is not detected rightly.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"task": range(40), "old": "fail", "new": ["pass", "fail"] * 20})
    >>> scores(table, baseline="old").verdict
    '“new” is better than “old”. The difference is +50.0 points (+35.2 to +64.8).'
    """
    if margin is not None and baseline is None:
        raise LabkitError("A margin is measured from a baseline. Name that system with --baseline.")
    margin = 0.0 if margin is None else scalars.number(margin, "margin", 0)
    data, sign = read_scores(locals())
    grid, checks = read_grid(data, bounds=bounds, no_cluster=no_cluster)
    check_margin(data, grid, margin)
    grid = apply_missing(data, grid, missing, sign)
    place = None if baseline is None else find_baseline(grid, str(baseline))
    if place is not None:
        grid = doubt_baseline(data, grid, place, margin, sign, missing)
    return describe(data, measure(grid, baseline=place, margin=margin, sign=sign), checks)
