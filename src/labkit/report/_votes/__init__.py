"""The report on a panel's votes."""

from collections.abc import Sequence

from labkit.report._reading import columns
from labkit.report._reading.columns import Source
from labkit.report._result import Report
from labkit.report._votes.describe import describe
from labkit.report._votes.measure import measure
from labkit.report._votes.read import read_panel
from labkit.stats._comparisons.bars import Missing


def votes(
    source: Source,
    *,
    missing: Missing = None,
    numerals: str | None = None,
    no_cluster: bool = False,
    item: str | None = None,
    juror: str | None = None,
    vote: str | None = None,
    truth: str | None = None,
    cluster: str | None = None,
    wide: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Report:
    """Report whether a panel beats its best member, and how many voices it has.

    Parameters
    ----------
    source
        A file or a DataFrame, with a row for each ``vote`` of a ``juror`` on an ``item``, and the
        ``truth`` where it is known. Votes can be any labels. A wide table has a column for each
        juror.
    missing
        By default a decision must hold whether each missing vote was right or wrong. ``"fail"``
        counts them as wrong, and ``"drop"`` sets them aside.
    numerals
        ``"value"`` makes 1.5 and 1.50 one answer, and ``"text"`` keeps them apart, as version
        numbers are. The report asks where that is in doubt.
    no_cluster
        Whether to take the items as independent, even if a column seems to group them.
    item, juror, vote, truth, cluster
        The header of each column, where it has another name.
    wide
        The jurors' columns, if a wide table has others too.
    sheet
        The sheet of a workbook.
    encoding
        The encoding of a text file, such as ``"cp1250"``, if it is not detected rightly.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = {"item": [1, 2], "truth": ["A", "B"], "x": ["A", "A"], "y": ["A", "B"]}
    >>> votes(pd.DataFrame(rows)).results["majority_accuracy"]
    0.75
    """
    data = columns.read("votes", locals())
    panel = read_panel(data, numerals, no_cluster=no_cluster)
    return describe(data, panel, measure(panel, missing))
