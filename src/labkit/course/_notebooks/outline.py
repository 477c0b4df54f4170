"""What a lab contains: its title, its time and its exercises."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from labkit.course._notebooks.cells import grade_id, has_tag, is_answer, is_check, public_text
from labkit.errors import LabkitError

PERSONAL = "labkit-personal"
"""The id of the answer cell of a personal exercise."""

_HEADING = re.compile(
    r"^#+ +((?:Exercise|Question|Problem|Part|Your personal exercise)\b.*)$", re.MULTILINE
)


@dataclass(frozen=True)
class Exercise:
    """One cell that carries points, and the answer cells that it marks.

    Attributes
    ----------
    id : str
        The nbgrader id of the cell with the points.
    column : str
        Its name in ``grades.csv``: ``exercise_1`` and so on, or ``personal``. A second part
        under one heading is ``exercise_1_2``.
    title : str
        Its heading.
    points : float
        What it is worth.
    written : bool
        Whether a person marks it.
    answers : tuple of str
        The ids of its answer cells.
    """

    id: str
    column: str
    title: str
    points: float
    written: bool
    answers: tuple[str, ...]


def title(lab: NotebookNode) -> str:
    """Return the lab's first heading, or its id if it has none."""
    heading = re.search(r"^# +(.+)$", _prose(lab), re.MULTILINE)
    return heading[1].strip() if heading else str(lab.metadata.labkit.lab)


def stated_time(lab: NotebookNode) -> str:
    """Return what the lab's ``**Time:**`` line says, such as ``about 60 minutes``."""
    line = re.search(r"\*\*Time:\*\*\s*(.+?)\.?\s*(?:\*\*|$)", _prose(lab), re.MULTILINE)
    return line[1] if line else ""


def exercises(lab: NotebookNode) -> list[Exercise]:
    """List the exercises of a lab or a worksheet, in order.

    Examples
    --------
    >>> from labkit.course import read_lab
    >>> exercises(read_lab("1-1"))[0].title
    'Exercise 1: reliability from repeats'
    """
    found: list[Exercise] = []
    heading, number, part = "", 0, 0
    waiting: list[str] = []
    for cell in lab.cells:
        marks = cell.metadata.get("nbgrader", {})
        if headings := _HEADING.findall(_public_prose(cell)):
            heading, part = headings[-1].strip(), 0
        if is_answer(cell):
            waiting.append(grade_id(cell))
        if not (marks.get("grade") or marks.get("task")):
            continue
        # A second check in a row tests the same answer as the first.
        answers = tuple(waiting) or (found[-1].answers if found and is_check(cell) else ())
        part = part + 1 if heading else 1
        number += part == 1
        column = f"exercise_{number}" if part == 1 else f"exercise_{number}_{part}"
        found.append(
            Exercise(
                id=grade_id(cell),
                column="personal" if PERSONAL in answers else column,
                title=f"{heading} (part {part})" if part > 1 else heading or grade_id(cell),
                points=float(marks.get("points", 0)),
                written=not is_check(cell),
                answers=answers,
            )
        )
        waiting = []
    return found


def same_questions(one: NotebookNode, other: NotebookNode) -> set[str]:
    """Return the ids of the exercises that two blank worksheets ask in the same words and stubs."""
    first, second = _questions(one), _questions(other)
    return {name for name, words in first.items() if second.get(name) == words}


def _questions(blank: NotebookNode) -> dict[str, list[str]]:
    """An exercise begins at its heading or, if there is none, after the exercise before it."""
    found: dict[str, list[str]] = {}
    words: list[str] = []
    headed = False
    for cell in blank.cells:
        marks, prose = cell.metadata.get("nbgrader", {}), _public_prose(cell)
        if headings := list(_HEADING.finditer(prose)):
            # A new number does not make a new question.
            text = re.sub(r"^\w+ +[\d.]+", "", prose[headings[-1].start(1) :])
            words, headed = text.split(), True
        elif not is_check(cell):
            name = grade_id(cell) if is_answer(cell) else ""
            words = [*words, *f"{name} {cell.source}".split()]
        if marks.get("grade") or marks.get("task"):
            # A second check in a row tests the same answer as the first.
            found[grade_id(cell)] = words or next(reversed(found.values()), [])
            words = words if headed else []
    return found


def column_order(column: str) -> tuple[bool, list[int]]:
    """Return a key that sorts exercises' columns by number, with the personal one last."""
    return column == "personal", [int(digits) for digits in re.findall(r"\d+", column)]


def common_mistakes(lab: NotebookNode, exercise: Exercise) -> list[str]:
    """Return the sentence that describes each catalogued mistake, and none of its code."""
    return [
        mistake["why"]
        for cell in lab.cells
        if grade_id(cell) in exercise.answers
        for mistake in cell.metadata.get("labkit", {}).get("mistakes", [])
    ]


def _prose(lab: NotebookNode) -> str:
    return "\n".join(map(_public_prose, lab.cells))


def _public_prose(cell: NotebookNode) -> str:
    """Headings go on students' feedback pages, so none may come from an answer or a mark scheme."""
    if cell.cell_type != "markdown" or is_answer(cell) or has_tag(cell, "solution"):
        return ""
    try:
        return public_text(cell)
    except LabkitError:  # A learner may type a marker. A master with a stray one is refused.
        return ""
