"""Derive the learner's worksheet from a source notebook."""

import copy
from collections.abc import Callable

from nbformat import NotebookNode

from labkit.course._notebooks.cells import (
    answer_texts,
    drop_uncited,
    grade_id,
    handed_out,
    has_tag,
    is_check,
    public_text,
)
from labkit.course._notebooks.links import relinked

WORKSHEET_FORMAT = 1


def worksheet(lab: NotebookNode) -> NotebookNode:
    """Return a copy of a lab with its answers blanked and nothing secret left in it.

    Solutions, hidden tests, model answers, the catalogue of mistakes and all outputs are removed.
    So are the assertions on the lab's headline results, so that a learner can change a parameter
    and rerun. ``metadata.labkit`` records the lab, its version and the worksheet format.

    Examples
    --------
    >>> from labkit.course import read_lab
    >>> sheet = worksheet(read_lab("1-1"))
    >>> sheet.metadata.labkit.lab
    '1-1-true-scores'
    >>> any("SOLUTION" in cell.source for cell in sheet.cells)
    False
    """
    return _worksheet(lab, relinked)


def _worksheet(lab: NotebookNode, relink: Callable[[str], str]) -> NotebookNode:
    sheet = copy.deepcopy(lab)
    sheet.metadata.pop("widgets", None)
    sheet.metadata.setdefault("labkit", {})["format"] = WORKSHEET_FORMAT
    sheet.metadata.labkit.pop("stored", None)
    checks = "\n".join(cell.source for cell in lab.cells if is_check(cell))
    sheet.cells = handed_out(sheet.cells)
    # The site's wheel holds handouts in place of the labs, and their answers are blank already.
    blanks = sheet.metadata.labkit.get("blanks", {})
    for cell in sheet.cells:
        cell.source = blanks.get(grade_id(cell)) or public_text(cell, checked_by=checks)
        cell.metadata.pop("labkit", None)
        drop_uncited(cell, cell.source)
        if "nbgrader" in cell.metadata:
            cell.metadata["deletable"] = False
        if is_check(cell):
            cell.metadata["editable"] = False
        # A check that withholds its expected value from the message should not show it in code.
        if has_tag(cell, "hide-input") or (is_check(cell) and "reveal=False" in cell.source):
            cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            cell.source = relink(cell.source)
    return sheet


def handout(lab: NotebookNode, *, relink: Callable[[str], str] = relinked) -> NotebookNode:
    """Return the worksheet with the record that ``labkit check`` needs of how it began.

    ``metadata.labkit`` gains ``cells``, the ids of its cells, and ``blanks``, the text of each
    answer cell. They tell the learner's answers and extra cells from what was handed out.
    ``relink`` adjusts the links in each Markdown cell.
    """
    sheet = _worksheet(lab, relink)
    sheet.metadata.labkit["cells"] = [cell.id for cell in sheet.cells if "id" in cell]
    sheet.metadata.labkit["blanks"] = answer_texts(sheet)
    return sheet
