"""Which exercises are the same in two versions of a lab, so that a newer test is fair."""

from collections.abc import Mapping

from nbformat import NotebookNode

from labkit.course._notebooks.cells import grade_id, handed_out, is_answer, is_check
from labkit.course._notebooks.outline import exercises, same_questions
from labkit.course._notebooks.worksheets import worksheet
from labkit.course.grading._intake.answers import as_handed_out
from labkit.course.grading._intake.notebooks import copies
from labkit.course.grading._scoring.names import names_in


def correctable(own: NotebookNode, latest: NotebookNode, answers: Mapping[str, str]) -> set[str]:
    """Return the exercises of a student's ``own`` version that the ``latest`` can test.

    The question must be the same, and neither the answer nor the new test may use a name that
    only the old version sets, or that a changed exercise does.
    """
    same = same_questions(worksheet(own), worksheet(latest))
    tested = [e for e in exercises(latest) if e.id in same and not e.written]
    kept = {name for exercise in tested for name in exercise.answers}

    def code(lab: NotebookNode) -> list[NotebookNode]:
        return [cell for cell in handed_out(lab.cells) if cell.cell_type == "code"]

    def sets(text: str) -> set[str]:
        names = names_in(text)
        return names.binds | names.imported

    def source(cell: NotebookNode) -> str:
        return str(answers.get(grade_id(cell), cell.source))

    lost = {name for cell in code(own) for name in sets(source(cell))}
    unfair = set()
    for cell in code(latest):
        reads = names_in(source(cell)).reads - sets(source(cell))
        if reads & lost or (is_answer(cell) and grade_id(cell) not in kept):
            lost |= sets(cell.source) | sets(source(cell))
            unfair.add(grade_id(cell))
        else:
            lost -= sets(source(cell))
    return {e.id for e in tested if not unfair & {e.id, *e.answers}}


def revised(notebook: NotebookNode, blank: NotebookNode, *, checks: bool) -> list[str]:
    """List the exercises that a notebook of an unknown version lacks, or has in another form.

    With ``checks``, another form of an exercise's visible check counts too.
    """
    same = same_questions(as_handed_out(notebook), blank)
    if checks:
        same -= {
            grade_id(cell)
            for cell in filter(is_check, blank.cells)
            if all(notebook.cells[place].source != cell.source for place in copies(notebook, cell))
        }
    return [exercise.id for exercise in exercises(blank) if exercise.id not in same]
