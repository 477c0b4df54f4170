"""Write what is handed out, and keep what grading will need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from labkit._core.words import listed
from labkit._tables.writing import to_csv
from labkit.course._notebooks.outline import exercises, same_questions
from labkit.course._notebooks.worksheets import handout, worksheet
from labkit.course.grading._handout import personal
from labkit.course.grading._handout.masters import find_masters, keep_master, read_master
from labkit.course.grading._handout.solutions import (
    marking_guide,
    nbgrader_source,
    solution_names,
    solution_set,
)
from labkit.course.grading._intake.enrolment import load_enrolment, save_enrolment
from labkit.course.grading._intake.roster import read_roster
from labkit.course.grading._records.folder import CourseFolder, file_name
from labkit.course.grading._summary import Notice, backup_notices, roster_notices
from labkit.errors import LabkitError


@dataclass(frozen=True)
class Assignment:
    """What :func:`assign` has written.

    Attributes
    ----------
    worksheets : Path
        The folder to hand out. The rest of the course folder is private.
    students : tuple of str
        The ids of those who have a folder of their own there. With no roster there are none.
    points, personal_points : dict
        For each lab, the points of its own exercises, and of the personal one if it has one.
    notices : tuple of Notice
        Whatever needs your eye.
    """

    worksheets: Path
    students: tuple[str, ...]
    points: dict[str, float]
    personal_points: dict[str, float]
    notices: tuple[Notice, ...]


def assign(
    labs: str | Path | Sequence[str | Path],
    course: str | Path,
    *,
    roster: str | Path | None = None,
    encoding: str | None = None,
    nbgrader: bool = False,
) -> Assignment:
    """Write worksheets to hand out, with their solutions and marking guides kept apart.

    Parameters
    ----------
    labs
        One lab or several: a number such as ``"1-1"``, an id, or the path of a notebook.
    course
        Your course folder, which is made if need be.
    roster
        A class list, or a learning platform's export. Each student then gets a worksheet of their
        own, with a personal exercise.
    encoding
        The roster's encoding, if it is read wrongly without.
    nbgrader
        Also write ``source/``, for plain nbgrader.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as course:
    ...     [path.name for path in assign("1-1", course).worksheets.iterdir()]
    ['1-1-true-scores.ipynb']
    """
    folder = CourseFolder(course)
    masters: dict[str, NotebookNode] = {}
    for name in [labs] if isinstance(labs, str | Path) else labs:
        master = read_master(str(name))
        lab, version = master.metadata.labkit.lab, master.metadata.labkit.version
        if masters.setdefault(lab, master).metadata.labkit.version != version:
            raise LabkitError(f"Two different notebooks are named {lab}. Rename one.")
        if not roster and personal.issued(folder, lab):
            raise LabkitError(
                f"{lab} has personal exercises in {folder.root}, and a plain worksheet would lack "
                "them. Pass --roster again, or use another folder."
            )
    folder.make_private()
    students, notices = [], []
    if roster:
        enrolment = load_enrolment(folder).updated(read_roster(roster, encoding))
        save_enrolment(folder, enrolment)
        students, notices = [s.id for s in enrolment.students], roster_notices(enrolment)
    for master in masters.values():
        keep_master(folder, master)
        notices += _keep_earlier_solutions(folder, master)
        folder.publish(_files(folder, master, students, nbgrader=nbgrader))
    return Assignment(
        folder.root / "worksheets",
        tuple(students),
        {lab: sum(e.points for e in exercises(master)) for lab, master in masters.items()},
        {lab: personal.POINTS for lab in masters if personal.issued(folder, lab)},
        (*notices, *backup_notices(folder)),
    )


def _keep_earlier_solutions(folder: CourseFolder, master: NotebookNode) -> list[Notice]:
    """Move aside the solutions of each other version, edits and all, and say what has changed."""
    lab, notices = master.metadata.labkit.lab, []
    for version, old in find_masters(folder, lab).versions.items():
        if version == master.metadata.labkit.version:
            continue
        names = solution_names(lab, version)
        for name, usual, text in zip(names, solution_names(lab), _solutions(old), strict=True):
            path = folder.root / usual
            if (folder.root / name).exists():
                continue
            # Both files state their version.
            if path.exists() and version.encode() in path.read_bytes():
                folder.write(name, path.read_bytes())
                path.unlink()
            else:
                folder.write(name, text.encode(errors="replace"))
        same = same_questions(worksheet(old), worksheet(master))
        changed = [exercise.column for exercise in exercises(old) if exercise.id not in same]
        what = f", in the questions of {listed(changed, len(changed))}" if changed else ""
        text = (
            f"{lab} has changed since you assigned version {version}{what}. The worksheets are now "
            "the new version. Whoever has the earlier one is still graded by it, and its solutions "
            f"and marking guide are in {(folder.root / names[0]).parent}."
        )
        notices.append(Notice("earlier version", text, lab))
    return notices


def _solutions(master: NotebookNode) -> tuple[str, str]:
    return _text(solution_set(master)), marking_guide(master)


def _files(
    folder: CourseFolder, master: NotebookNode, students: list[str], *, nbgrader: bool
) -> Iterator[tuple[str, str]]:
    lab = master.metadata.labkit.lab
    yield from zip(solution_names(lab), _solutions(master), strict=True)
    if nbgrader:
        yield f"source/{lab}/{lab}.ipynb", _text(nbgrader_source(master))
    if not students:
        yield f"worksheets/{lab}.ipynb", _text(handout(master))
        return
    questions = personal.issue(folder, lab, students)
    for student in students:
        sheet = handout(personal.with_question(master, questions.get(student)))
        sheet.metadata.labkit["student"] = student
        yield f"worksheets/{file_name(student)}/{lab}.ipynb", _text(sheet)
    if questions:
        answers = to_csv(
            ["student", "answer"],
            ({"student": who, "answer": round(q.answer, 3)} for who, q in questions.items()),
        )
        yield f"solutions/{lab}-personal-answers.csv", answers


def _text(notebook: NotebookNode) -> str:
    return str(nbformat.writes(notebook)) + "\n"
