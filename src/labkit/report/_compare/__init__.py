"""The decision on one candidate against its baseline."""

from collections.abc import Sequence

from labkit._core import scalars
from labkit.report._compare.describe import describe
from labkit.report._compare.measure import BASELINE, measure
from labkit.report._compare.read import read_pair
from labkit.report._compare.result import ReleaseReport
from labkit.report._reading.columns import Source
from labkit.report._scores.crashes import doubt_baseline
from labkit.report._scores.read import apply_missing, find_baseline, read_grid
from labkit.report._scores.scale import check_margin


def compare(
    baseline: Source,
    candidate: Source,
    *,
    margin: float,
    baseline_system: str | None = None,
    candidate_system: str | None = None,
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
) -> ReleaseReport:
    """Decide whether a candidate is better than its baseline, no worse, worse or undecided.

    The other arguments are those of :func:`scores`.

    Parameters
    ----------
    baseline, candidate
        Each is a harness's log, a table of scores or a folder, on the same tasks.
    margin
        The smallest loss that would matter, in the units of the score: 0.02 is two points of a
        pass rate. Choose it before you see the results.
    baseline_system, candidate_system
        Which system to take, from a source that holds several.

    Examples
    --------
    >>> import pandas as pd
    >>> before = pd.DataFrame({"task": range(200), "score": 1})
    >>> made = compare(before, before.assign(score=[0] + [1] * 199), margin=0.05)
    >>> made.results["decision"], made.results["regressed"]
    ('no worse than the margin', ['0'])
    """
    margin = scalars.number(margin, "margin", 0)
    data, sign, origins = read_pair(locals())
    grid, checks = read_grid(data, bounds=bounds, no_cluster=no_cluster)
    check_margin(data, grid, margin)
    grid = apply_missing(data, grid, missing, sign)
    find_baseline(grid, grid.systems[BASELINE])
    grid = doubt_baseline(data, grid, BASELINE, margin, sign, missing)
    return describe(data, measure(grid, margin, sign), origins, checks)
