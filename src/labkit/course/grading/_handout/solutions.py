"""What the instructor keeps: a solved notebook, a marking guide, and a source for nbgrader."""

import copy

from nbformat import NotebookNode

from labkit.course._notebooks.cells import (
    drop_uncited,
    grade_id,
    handed_out,
    has_tag,
    is_answer,
    public_text,
    solved_text,
)
from labkit.course._notebooks.links import relinked
from labkit.course._notebooks.outline import common_mistakes, exercises, stated_time, title
from labkit.course._notebooks.worksheets import handout


def solution_names(lab: str, earlier: str = "") -> tuple[str, str]:
    """Return the paths of a lab's solved notebook and its guide, or an ``earlier`` version's."""
    folder = f"solutions/earlier/{earlier}" if earlier else "solutions"
    return f"{folder}/{lab}.ipynb", f"{folder}/{lab}-marking-guide.md"


def solution_set(master: NotebookNode) -> NotebookNode:
    """Return the worksheet with its answers and their remarks filled in, and no hidden tests."""
    solved = handout(master)
    public = {cell.id: cell for cell in solved.cells}
    solved.cells = []
    for cell in master.cells:
        if is_answer(cell) or has_tag(cell, "solution"):
            shown = copy.deepcopy(cell)
            shown.metadata.pop("labkit", None)
            text = solved_text(cell)
            shown.source = text if cell.cell_type == "code" else relinked(text)
            drop_uncited(shown, text)
            solved.cells.append(shown)
        elif cell.id in public:
            solved.cells.append(public[cell.id])
    return solved


def marking_guide(master: NotebookNode) -> str:
    """Return, as Markdown, each exercise's points, model answer and common mistakes."""
    cells = {grade_id(cell): cell for cell in master.cells}
    found = exercises(master)
    by_hand = sum(exercise.points for exercise in found if exercise.written)
    time = f" Time: {stated_time(master)}." if stated_time(master) else ""
    parts = [
        f"# Marking guide: {title(master)}",
        f"Version {master.metadata.labkit.version}. Points: "
        f"{sum(exercise.points for exercise in found):g}, of which you mark {by_hand:g}.{time}",
    ]
    for exercise in found:
        marker = "you" if exercise.written else "its tests"
        parts += [
            f"## {exercise.title}",
            f"`{exercise.column}`: out of {exercise.points:g}, marked by {marker}.",
        ]
        for cell in (cells[name] for name in exercise.answers or [exercise.id]):
            code = cell.cell_type == "code"
            parts.append(f"```python\n{solved_text(cell)}\n```" if code else cell.source)
        if mistakes := common_mistakes(master, exercise):
            parts += ["Common mistakes:", "\n".join(f"- {why}" for why in mistakes)]
    return "\n\n".join(parts) + "\n"


def nbgrader_source(master: NotebookNode) -> NotebookNode:
    """Return the lab without the secrets that nbgrader would pass on to students.

    Those are the remarks, the mistakes, widgets' saved outputs and the pictures in removed text.
    """
    source = copy.deepcopy(master)
    source.metadata.pop("widgets", None)
    source.cells = handed_out(source.cells)
    for cell in source.cells:
        cell.metadata.pop("labkit", None)
        drop_uncited(cell, public_text(cell))
        if cell.cell_type == "markdown":
            cell.source = relinked(cell.source)
    return source
