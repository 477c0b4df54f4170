"""The report on a rubric's ratings."""

from collections.abc import Sequence
from typing import Literal

from labkit.report._ratings.describe import describe
from labkit.report._ratings.measure import measure
from labkit.report._ratings.read import likely_level, read_rubric
from labkit.report._ratings.truth import against_truth, without_unchecked
from labkit.report._reading import columns
from labkit.report._reading.columns import Source
from labkit.report._result import Report


def ratings(
    source: Source,
    *,
    level: str | None = None,
    order: Sequence[str] | None = None,
    missing: Literal["drop"] | None = None,
    no_cluster: bool = False,
    unit: str | None = None,
    rater: str | None = None,
    score: str | None = None,
    item: str | None = None,
    cluster: str | None = None,
    wide: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Report:
    """Report whether raters who use a rubric agree well enough to rely on one of them.

    Parameters
    ----------
    source
        A file or a DataFrame, with a row for each ``score`` that a ``rater`` gave a ``unit``, and
        the rubric's ``item`` if it has several. A wide table has a column for each rater, or for
        each item.
    level
        ``"nominal"``, ``"ordinal"``, ``"interval"`` or ``"ratio"``. By default, labels and passes
        are nominal, up to eleven whole numbers are ordinal, and other numbers are interval.
    order
        Every label from lowest to highest, for ratings such as poor, fair and good.
    missing
        By default a decision must hold whatever the ratings that were skipped. ``"drop"`` sets them
        aside.
    no_cluster
        Whether to take the units as independent, even if a column seems to group them.
    unit, rater, score, item, cluster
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
    >>> rows = {"unit": [1, 2, 3, 4], "x": [*"ABAA"], "y": [*"ABBA"]}
    >>> round(ratings(pd.DataFrame(rows)).results["alpha"], 3)
    0.533
    """
    data = columns.read("ratings", locals())
    rubric = without_unchecked(read_rubric(data, level, order, no_cluster=no_cluster))
    item_level = level or likely_level(rubric, order)
    if not level:
        data.notes.append(f"Took the scores to be {item_level}. Choose another level with --level.")
    # Passes are nominal by default, but can still be counted.
    unordered = level == "nominal" or (rubric.labels is not None and item_level == "nominal")
    total_level = None if unordered else level or "interval"
    found = measure(rubric, item_level, total_level, missing)
    return describe(data, rubric, found, against_truth(rubric, item_level))
