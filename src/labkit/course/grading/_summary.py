"""What grading has to tell the instructor."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from labkit.course.grading._intake.enrolment import Enrolment
from labkit.course.grading._intake.students import Student
from labkit.course.grading._marking.marks import sheet_name
from labkit.course.grading._records.folder import CourseFolder
from labkit.course.grading._records.results import GRADED, MISSING, LabResult

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
# The codes of notices, with those that call for action first.
_CODES = (
    "upload", "old export", "left out", "lab failed", "unmatched", "other owner", "which copy",
    "roster", "workbook", "moved", "earlier version", "earlier result stands", "not graded",
    "changed answer", "duplicate", "by name", "backup", "missing", "unconfined", "note",
)  # fmt: skip


@dataclass(frozen=True)
class Notice:
    """One thing that needs your eye.

    Attributes
    ----------
    code : str
        Its kind, such as ``unmatched``, ``missing`` or ``left out``. Test this and never the text.
    text : str
        What to tell a person.
    lab, student : str
        What it concerns, or an empty string.
    """

    code: str
    text: str
    lab: str = ""
    student: str = ""


@dataclass(frozen=True)
class Summary:
    """How the class stands after :func:`grade` or :func:`gradebook`.

    Attributes
    ----------
    scores : dict
        For each lab, each student's points so far, or None.
    statuses : dict
        For each lab, how many students have each status of ``grades.csv``.
    to_mark : dict
        For each marking sheet that is unfinished, how many written answers wait on it.
    notices : tuple of Notice
        Whatever needs your eye, the most pressing first.
    files : tuple of Path
        The grades, the feedback and any files to upload.
    details : Path
        A text file that holds all the notices.
    """

    scores: dict[str, dict[str, float | None]]
    statuses: dict[str, dict[str, int]]
    to_mark: dict[Path, int]
    notices: tuple[Notice, ...]
    files: tuple[Path, ...]
    details: Path


def summarise(
    graded: Sequence[tuple[CourseFolder, Sequence[LabResult]]],
    roster: Iterable[Student],
    notices: Iterable[Notice],
    files: Iterable[Path] = (),
) -> Summary:
    """Describe each folder's results, and write all the notices in the first folder."""
    found, written = list(notices), []
    labels = {student.id: student.label for student in roster}
    left_out = {(notice.lab, notice.student) for notice in found if notice.code == "left out"}
    scores: dict[str, dict[str, float | None]] = collections.defaultdict(dict)
    statuses: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    to_mark: dict[Path, int] = {}
    for folder, results in graded:
        for lab in sorted({result.lab for result in results}):
            own = [result for result in results if result.lab == lab]
            scores[lab] |= {r.student: r.score for r in own if r.score is not None}
            scores[lab] = dict.fromkeys(r.student for r in own) | scores[lab]
            statuses[lab].update(result.status for result in own)
            sheet = folder.root / sheet_name(lab)
            if waiting := sum(len(result.to_mark) for result in own):
                to_mark[sheet] = waiting
            told = [r for r in own if r.was_run or (lab, r.student) not in left_out]
            found += [*_result_notices(told, labels), *_workbook_notices(sheet, lab, waiting)]
        found += backup_notices(folder)
        written += [folder.root / name for name in ("grades.csv", "gradebook.csv", "feedback")]
    found.sort(key=lambda notice: _CODES.index(notice.code))
    folder = graded[0][0]
    text = "".join(f"{n.lab}: {n.text}\n" if n.lab else f"{n.text}\n" for n in found)
    folder.publish([("summary.txt", text or "Nothing needs your attention.\n")])
    return Summary(
        dict(scores),
        {lab: dict(counts.most_common()) for lab, counts in statuses.items()},
        to_mark,
        tuple(found),
        (*written, *files),
        folder.root / "summary.txt",
    )


def roster_notices(enrolment: Enrolment) -> list[Notice]:
    """Tell of each student on a new roster who might have been known under another id."""
    return [Notice("roster", doubt) for doubt in enrolment.doubts]


def backup_notices(folder: CourseFolder) -> list[Notice]:
    """Tell of each edited file that had to be rewritten."""
    return [
        Notice("backup", f"{name} has changed, so reopen it. Your marks are kept. Backup: {copy}")
        if name.startswith("marking/")
        else Notice("backup", f"{name}, which you had edited, was rewritten. Your copy is {copy}.")
        for name, copy in folder.set_aside.items()
    ]


def _result_notices(results: Sequence[LabResult], labels: dict[str, str]) -> Iterator[Notice]:
    for result in results:
        if result.status == MISSING:
            code = "missing"
        elif result.lab_failed:
            code = "lab failed"
        elif result.doubt:
            code = "which copy"
        elif result.status != GRADED:
            code = "not graded"
        elif any(part.changed_since_marked for part in result.exercises):
            code = "changed answer"
        elif result.remarks:
            code = "note"
        else:
            continue
        who = labels.get(result.student, result.student)
        text = " ".join([f"{who}: {result.status}.", *result.remarks])
        yield Notice(code, text, result.lab, result.student)
    if unconfined := sum(result.confined is False for result in results):
        text = f"{unconfined} of these ran unconfined, as grades.csv records."
        yield Notice("unconfined", text, results[0].lab)


def _workbook_notices(sheet: Path, lab: str, waiting: int) -> Iterator[Notice]:
    for workbook in filter(Path.exists, map(sheet.with_suffix, _WORKBOOKS)):
        if waiting or not sheet.exists() or workbook.stat().st_mtime > sheet.stat().st_mtime:
            text = f"Marks in {workbook} are not read. Save it as CSV, over {sheet.name}."
            yield Notice("workbook", text, lab)
