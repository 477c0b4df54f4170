"""Read the files that were handed in, and choose the one to grade for each student."""

import collections
import json
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode

from labkit.course._notebooks.cells import grade_id
from labkit.course._notebooks.outline import PERSONAL
from labkit.course._notebooks.worksheets import worksheet
from labkit.course.grading._handout.masters import Masters
from labkit.course.grading._intake.answers import extract_answers
from labkit.course.grading._intake.notebooks import parse, resembles
from labkit.course.grading._intake.stripped import restore_ids
from labkit.course.grading._intake.submissions import DUPLICATE, USED, Submission
from labkit.course.grading._intake.uploads import Upload
from labkit.course.grading._records.results import UNREADABLE, WRONG_LAB, digest
from labkit.errors import LabkitError

# Files dated within this many seconds were copied together, and not saved one after the other.
_SAME_TIME = 10


def read_submissions(uploads: Iterable[Upload], masters: Masters, spool: Path) -> list[Submission]:
    """Look into every file, leaving the cells of each copy of the lab in the folder ``spool``."""
    blanks = {version: worksheet(master) for version, master in masters.versions.items()}
    return [
        _read(upload, masters, blanks, spool / str(number)) for number, upload in enumerate(uploads)
    ]


def choose_attempts(submissions: Iterable[Submission]) -> None:
    """Use each student's latest copy of the lab that has answers, or else the nearest miss."""
    by_student = collections.defaultdict(list)
    for submission in submissions:
        if submission.student:
            by_student[submission.student].append(submission)
    for own in by_student.values():
        best = _best(own)
        best.fate = USED
        for other in own:
            if other is not best and other.is_notebook and other.status != WRONG_LAB:
                cause = f"{other.reason}, so " if other.reason else ""
                other.decide(DUPLICATE, other.code or "superseded", f"{cause}{best.file} was used")


def _read(
    upload: Upload, masters: Masters, blanks: dict[str, NotebookNode], spooled: Path
) -> Submission:
    def unusable(status: str, reason: str) -> Submission:
        return Submission(upload.path, upload.saved, status=status, code=status, reason=reason)

    if upload.problem:
        return unusable(UNREADABLE, upload.problem)
    try:
        notebook = parse(upload.data)
        restore_ids(notebook, [masters.latest, *masters.versions.values()])
    except LabkitError as error:
        return unusable(UNREADABLE, str(error))
    made = notebook.metadata.labkit
    if not any(resembles(notebook, master) for master in masters.versions.values()):
        what = f"the worksheet for {made.lab}" if made.lab else "another notebook"
        return unusable(WRONG_LAB, f"it is {what}")
    spooled.write_text(json.dumps(notebook), encoding="ascii")
    latest, texts = masters.latest.metadata.labkit.version, {c.source for c in notebook.cells}
    # An editor may have dropped the stamp, and then the text shows which version it is.
    version = made.version or max(
        [latest, *blanks], key=lambda v: -sum(c.source not in texts for c in blanks[v].cells)
    )
    blank = blanks.get(version) or blanks[latest]
    return Submission(
        upload.path,
        upload.saved,
        spooled,
        upload.arrived,
        digest([cell.source for cell in notebook.cells]),
        version=version,
        issued_to=made.student,
        has_answers=bool(extract_answers(notebook, blank).text),
        has_personal=any(grade_id(cell) == PERSONAL for cell in notebook.cells),
    )


def _best(own: list[Submission]) -> Submission:
    def usefulness(one: Submission) -> tuple[bool, ...]:
        damaged = one.is_notebook and one.status == UNREADABLE
        return one.spooled is not None, one.has_answers, damaged, one.is_notebook

    def attempt(one: Submission) -> tuple[int, ...]:
        return one.stamp.attempt if one.stamp else ()

    most = max(map(usefulness, own))
    rivals = [one for one in own if usefulness(one) == most]
    last = max(map(attempt, rivals))
    # A file with no stamp was added by hand, so only its date can place it.
    rivals = [one for one in rivals if attempt(one) in (last, ())]
    # An export may give every file one time. Later copies have longer or later names.
    best = max(rivals, key=lambda one: (one.saved, len(one.file), one.file))
    for one in rivals:
        if best.has_answers and one.work != best.work and best.saved - one.saved < _SAME_TIME:
            best.doubt = f"{one.path[-1]} has the same date, so it may be the later copy."
    return best
