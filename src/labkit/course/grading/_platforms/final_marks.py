"""Which marks may go back to a platform, and how they are laid out so that no cell is blank."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from labkit._core.words import count, listed
from labkit._tables.writing import guarded
from labkit.course.grading._intake.directory import Directory
from labkit.course.grading._intake.enrolment import Enrolment
from labkit.course.grading._intake.roster import Export
from labkit.course.grading._intake.stamps import find_stamp
from labkit.course.grading._records.folder import CourseFolder
from labkit.course.grading._records.results import GRADED, MISSING, LabResult

NEW = "new"

_NO_FILE = "No file was found for them."
_NO_GRADE = ("", "-", "N/A")
_UPLOADS = "records/uploads.json"


@dataclass(frozen=True)
class UploadFile:
    """A file's ``name`` and ``content``, ``where`` it is uploaded and what it ``holds``."""

    name: str
    content: str | bytes
    where: str
    holds: str


@dataclass(frozen=True)
class Choice:
    """What was given with one lab: its assignment's ``title`` or ``NEW``, and an ``export``."""

    title: str | None
    export: Export | None


class FinalMarks:
    """The ``final`` results among those of the ``labs`` to upload, and those ``left_out``.

    ``unchecked`` is set if a mark that was written before is going again, and the export is too old
    to show whether it has been changed on the platform. ``course`` has every lab's results, and
    ``assignments`` the numbers by which each platform knows each lab's assignment.
    """

    def __init__(
        self, folder: CourseFolder, enrolment: Enrolment, course: list[LabResult], labs: list[str]
    ) -> None:
        self.course, results = course, [result for result in course if result.lab in labs]
        self.folder, self.exports, self.results = folder, enrolment.exports, results
        self.students = {s.id: s for s in (*enrolment.others, *enrolment.students)}
        self.labs = sorted({result.lab for result in results})
        self.final: list[LabResult] = []
        self.unchecked = False
        stored = folder.load(_UPLOADS)
        self._sent: dict[str, dict[str, list[float]]] = stored.get("marks", {})
        self.assignments: dict[str, dict[str, list[str]]] = stored.get("assignments", {})
        on_roster = {student.id for student in enrolment.students}
        # The reason, by lab and student.
        self.left_out = {(lab, who): _NO_FILE for lab in self.labs for who in sorted(on_roster)}
        for result in results:
            listed_now = result.student in on_roster or not on_roster
            if reason := _why_unfinished(result) if listed_now else "They are not on the roster.":
                self.left_out[result.lab, result.student] = reason
            else:
                self.left_out.pop((result.lab, result.student), None)
                self.final.append(result)

    def leave_out(self, results: Iterable[LabResult], reason: str) -> None:
        """Take results out of the final ones."""
        self.left_out |= {(result.lab, result.student): reason for result in results}
        self.final = [r for r in self.final if (r.lab, r.student) not in self.left_out]

    def account_on_file(self, result: LabResult, platform: str) -> str:
        """Return the platform's number for a student, if the name of their file has it."""
        path, student = tuple(result.file.split("/")), self.students.get(result.student)
        stamp = find_stamp(path)
        if not stamp or stamp.platform != platform:
            return ""
        if student and student.name:
            # A file that was moved to a student's folder may have been handed in by a classmate.
            directory = Directory([student], result.lab)
            if not (directory.stamp(path) or directory.by_name(stamp)):
                return ""
        return stamp.account

    def leave_out_namesakes(self, platform: str, account: Callable[[LabResult], str]) -> None:
        """Take out each result that was matched by name, if its file is from another account."""
        pairs = [(r, {account(r), self.account_on_file(r, platform)} - {""}) for r in self.final]
        self.leave_out(
            (result for result, accounts in pairs if result.by_name and len(accounts) > 1),
            "Their file came from another account of the same name. Grade the lab again.",
        )

    def keep_adjustments(self, shown: Callable[[LabResult], str], maxima: dict[str, float]) -> None:
        """Take out each mark that would replace a grade in the export that labkit did not write.

        An export does not say who gave a grade, so an automatic 0 for missing work is kept too.
        """
        for result in self.final:
            sent = self._sent.setdefault(result.lab, {}).setdefault(result.student, [])
            cell = shown(result).strip()
            now, mark = points_in(cell), float(mark_out_of(result, maxima[result.lab]))
            if is_grade(cell) and now not in (mark, *sent):
                self.leave_out(
                    [result],
                    f"Their grade on the platform, {cell}, is kept. To send labkit's "
                    f"{number(mark)}, clear that cell in the export and give it as --roster.",
                )
                continue
            self.unchecked |= bool(sent) and now != sent[-1]
            # Until it is adjusted, the platform has the export's grade or a mark written since.
            if now is not None:
                sent[:] = sent[sent.index(now) :] if now in sent else [now]
            sent[:] = [*(grade for grade in sent if grade != mark), mark]

    def forget(self, lab: str) -> None:
        """Count no grade as labkit's own, since a lab's marks were written for somewhere else."""
        self._sent.pop(lab, None)

    def remember(self) -> None:
        """Keep the marks that have been written for upload, and their assignments."""
        self.folder.store(_UPLOADS, {"marks": self._sent, "assignments": self.assignments})

    def name(self, student: str) -> str:
        """Return a student's name, or failing that their id."""
        return (self.students[student].name if student in self.students else "") or student

    def on_offer(self, lab: str) -> float:
        """Return the points of a lab."""
        return max(result.max_score for result in self.results if result.lab == lab)

    def tables(self, platform: str) -> Iterator[tuple[str, list[str], list[list[LabResult]]]]:
        """Yield each file's name, its labs, and each of its students' results in those labs.

        An importer takes a blank cell for an order to erase a grade. So the first file has the
        students who are final in every lab, and the other final marks go in a file for each lab.
        """
        by_student: dict[str, list[LabResult]] = {}
        for result in sorted(self.final, key=lambda result: result.lab):
            by_student.setdefault(result.student, []).append(result)
        labs = sorted({result.lab for result in self.final})
        if whole := [own for own in by_student.values() if len(own) == len(labs)]:
            yield f"gradebook-{platform}.csv", labs, whole
        for lab in labs:
            rest = (own for own in by_student.values() if len(own) < len(labs))
            if rows := [[result] for own in rest for result in own if result.lab == lab]:
                yield f"gradebook-{platform}-{lab}.csv", [lab], rows


def is_grade(cell: str) -> bool:
    """Does this cell of an export hold a grade or an excusal?"""
    return cell.strip() not in _NO_GRADE


def mark_out_of(result: LabResult, maximum: float) -> str:
    """Return the score on the platform's own scale, to the two decimal places that it shows."""
    share = (result.score or 0) / result.max_score if result.max_score else 0
    return number(min(share * maximum, maximum))


def number(value: float) -> str:
    """Write a number with at most two decimal places."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def points_in(cell: str) -> float | None:
    """Read a maximum from an export, which may be ``9,00`` or ``1,000.00``."""
    try:
        return float(re.sub(r"[.,'\s](?=\d{3}[.,])", "", cell).replace(",", "."))
    except ValueError:
        return None


def contents(rows: int, maxima: dict[str, float]) -> str:
    """Say what a file of marks holds."""
    labs = listed(f"{lab} out of {number(maximum)}" for lab, maximum in maxima.items())
    return f"{count(rows, 'student')}, {labs}"


def plain_csv(rows: Iterable[Sequence[str]]) -> str:
    """Return the rows as CSV with no byte-order mark."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def as_text(cell: str) -> str:
    """Guard a cell against spreadsheets, unless it is the dash that stands for nothing."""
    return cell if cell == "-" else str(guarded(cell))


def _why_unfinished(result: LabResult) -> str:
    unscored = [part for part in result.exercises if part.score is None]
    if unscored and result.status == MISSING:
        return _NO_FILE
    if unscored and not result.was_run:
        return f"Their file could not be graded ({result.status})."
    if result.doubt:
        return "Another copy may be the later one."
    if result.to_mark:
        return f"Still to mark: {listed(part.column for part in result.to_mark)}."
    if unscored:
        columns = listed(part.column for part in unscored)
        cause = "another version of the lab" if result.status == GRADED else result.status
        return f"No score for {columns} ({cause}). Grade again, or give it a mark."
    doubtful = any(
        p.mark is None and not p.written and p.auto != p.points for p in result.exercises
    )
    if result.lab_failed and doubtful:
        return "One of the lab's own cells failed, which may have cost points."
    return ""
