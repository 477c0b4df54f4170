"""The memory of the grading process, for a small class and for a large one."""

import copy
from collections.abc import Iterator
from pathlib import Path

import nbformat
from measure import script_peak
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labkit.course import grading, read_lab

SMALL, LARGE, TARGET = 30, 300, 1.05

_GRADE = """\
import sys
from labkit.course import grading
summary = grading.grade("lab", sys.argv[1], sys.argv[2], jobs=2)
assert set(summary.scores["lab"].values()) == {1}
"""


def _lab() -> nbformat.NotebookNode:
    """As much text as Lab 2.1 has, with one quick exercise and one written."""

    def marked(name: str, **flags: object) -> dict[str, object]:
        return {"id": name, "metadata": {"nbgrader": {"grade_id": name, **flags}}}

    sources = (
        cell.source.replace("BEGIN", "").replace("END", "") for cell in read_lab("2-1").cells
    )
    return new_notebook(
        cells=[
            *map(new_markdown_cell, sources),
            new_code_cell("two = 2", **marked("two", solution=True)),
            new_code_cell("assert two == 2", **marked("check", grade=True, points=1)),
            new_markdown_cell("Because.", **marked("why", solution=True, grade=True, points=1)),
        ]
    )


def _peak(folder: Path, students: int) -> float:
    inbox, course = folder / f"inbox-{students}", folder / f"course-{students}"
    nbformat.write(_lab(), folder / "lab.ipynb")
    blank = nbformat.read(grading.assign(folder / "lab.ipynb", course).worksheets / "lab.ipynb", 4)
    inbox.mkdir()
    for number in range(students):
        work = copy.deepcopy(blank)
        work.cells[-3].source, work.cells[-1].source = "two = 2", f"Reason {number}. " * 100
        nbformat.write(work, inbox / f"s{number}.ipynb")
    return script_peak(_GRADE, inbox, course)


def rows(folder: Path) -> Iterator[tuple[list[str], list[str]]]:
    yield ["Work", f"{SMALL} students", f"{LARGE} students", "Ratio", "Target"], []
    small, large = _peak(folder, SMALL), _peak(folder, LARGE)
    cells = ["Grading a lab", f"{small:.0f} MB", f"{large:.0f} MB", f"{large / small:.2f}×"]
    yield [*cells, f"{TARGET}×"], ["memory grows"] if large > TARGET * small else []
