"""Marks and feedback for Moodle.

The rules are those of its ``mod/assign/feedback/offline``, ``mod/assign/feedback/file`` and
``grade/import/csv``.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from labkit._core.words import count
from labkit.course.grading._intake.roster import Export, grade_column, participant_number
from labkit.course.grading._intake.stamps import MOODLE
from labkit.course.grading._marking.reports import feedback_name
from labkit.course.grading._platforms.final_marks import (
    NEW,
    Choice,
    FinalMarks,
    UploadFile,
    as_text,
    contents,
    is_grade,
    mark_out_of,
    plain_csv,
    points_in,
)
from labkit.course.grading._records.results import LabResult
from labkit.errors import LabkitError

_KEYS = {"email": "Email address", "username": "Username", "number": "ID number"}


def files(grades: FinalMarks, choice: Choice) -> list[UploadFile]:
    """Fill in one lab's grading worksheet, or else write marks for the gradebook's import."""
    if choice.title not in (None, NEW):
        raise LabkitError("On Moodle, name an assignment by giving its worksheet as --roster.")
    worksheets = {lab: _worksheet(grades, lab, choice) for lab in grades.labs}
    if any(sheet and "Scale" in sheet.columns for sheet in worksheets.values()):
        raise LabkitError("The assignment is graded on a scale. In Moodle, grade it by points.")

    def shown(result: LabResult, offset: int = 0) -> str:
        sheet = worksheets[result.lab]
        row = _rows(sheet).get(_participant(grades, result, sheet)) if sheet else None
        place = grade_column(sheet) if sheet else None
        return row[place + offset] if row and place and place + offset < len(row) else ""

    grades.leave_out_namesakes(MOODLE, lambda r: _participant(grades, r, worksheets[r.lab]))
    grades.leave_out(
        (r for r in grades.final if _rests_on_name(grades, r, worksheets[r.lab])),
        "Only a name ties their file to them. Give the assignment's grading worksheet as --roster.",
    )
    # "Grade can be changed". The worksheet hides such a grade, and the gradebook's import sets it.
    # With a marking workflow, the column is one further on.
    grades.leave_out(
        (result for result in grades.final if "No" in (shown(result, 2), shown(result, 3))),
        "Their grade is locked or overridden in Moodle's gradebook.",
    )
    grades.keep_adjustments(shown, {k: _maximum(grades, k, w) for k, w in worksheets.items()})
    only = worksheets[grades.labs[0]] if len(grades.labs) == 1 else None
    if only and (place := grade_column(only)) is not None:
        marks = _filled_in(grades, only, place)
    else:
        marks = _for_the_gradebook(grades, worksheets)
    return [*marks, *_feedback(grades, worksheets)]


def _worksheet(grades: FinalMarks, lab: str, choice: Choice) -> Export | None:
    """Find the lab's own worksheet, by the participants' numbers in its files' names.

    Work that was collected elsewhere has none, so its worksheet is the one that is given with it.
    """
    exports = [export for export in grades.exports if export.platform == MOODLE]
    known = grades.assignments.setdefault(MOODLE, {})

    def on_files(lab: str) -> set[str]:
        return {grades.account_on_file(r, MOODLE) for r in grades.course if r.lab == lab} - {""}

    def own(lab: str) -> Export | None:
        numbers = on_files(lab) or set(known.get(lab, []))
        return next((e for e in reversed(exports) if numbers & _rows(e).keys()), None)

    if on_files(lab):
        return own(lab)
    if choice.title == NEW:
        known.pop(lab, None)
        return None
    taken = [own(other) for other in {result.lab for result in grades.course} - {lab}]
    free = [export for export in exports if export not in taken]
    if choice.export in free and choice.export:
        known[lab] = sorted(_rows(choice.export))
    if found := own(lab):
        return found
    places = [(export, grade_column(export)) for export in free]
    if any(place and is_grade(row[place]) for export, place in places for row in export.rows):
        raise LabkitError(
            f"Which Moodle assignment is {lab}? A grading worksheet that you gave holds grades "
            f"that an upload could overwrite. Run this again with --lab {lab} and its worksheet as "
            f"--roster, or --assignment {NEW} if it has none.",
            code="which assignment",
        )
    return None


def _rows(worksheet: Export) -> dict[str, list[str]]:
    return {participant_number(row[0]): row for row in worksheet.rows}


def _participant(grades: FinalMarks, result: LabResult, worksheet: Export | None) -> str:
    student = grades.students.get(result.student)
    if worksheet and student and student.participants:
        return min(_rows(worksheet).keys() & set(student.participants), default="")
    return grades.account_on_file(result, MOODLE)


def _rests_on_name(grades: FinalMarks, result: LabResult, worksheet: Export | None) -> bool:
    """Could the file be a namesake's? Only the worksheet says whose its number is."""
    account, student = grades.account_on_file(result, MOODLE), grades.students.get(result.student)
    confirmed = worksheet and student and account in student.participants
    return bool(result.by_name and account and not confirmed)


def _maximum(grades: FinalMarks, lab: str, worksheet: Export | None) -> float:
    if worksheet and (place := grade_column(worksheet)) is not None:
        return points_in(worksheet.rows[0][place + 1]) or grades.on_offer(lab)
    return grades.on_offer(lab)


def _filled_in(grades: FinalMarks, worksheet: Export, place: int) -> list[UploadFile]:
    (lab,), rows = grades.labs, _rows(worksheet)
    maximum = _maximum(grades, lab, worksheet)
    numbers = {r.student: _participant(grades, r, worksheet) for r in grades.final}
    grades.leave_out(
        (result for result in grades.final if numbers[result.student] not in rows),
        "They are not on this assignment's grading worksheet.",
    )
    lines = [worksheet.columns]
    for result in grades.final:
        row = rows[numbers[result.student]]
        # The last column is the instructor's comments, and Moodle would save any change to it.
        lines.append([*map(as_text, row[:-1]), row[-1]])
        lines[-1][place] = mark_out_of(result, maximum)
    holds = contents(len(grades.final), {lab: maximum})
    upload = UploadFile("gradebook-moodle.csv", plain_csv(lines), "Upload grading worksheet", holds)
    return [upload] if grades.final else []


def _for_the_gradebook(
    grades: FinalMarks, worksheets: dict[str, Export | None]
) -> list[UploadFile]:
    graded = {result.student for result in grades.results} & grades.students.keys()
    known = {
        kind: {who: key for who in graded if (key := grades.students[who].keys.get(kind))}
        for kind in _KEYS
    }
    kind = max(known, key=lambda kind: len(known[kind]))
    if not known[kind]:
        raise LabkitError(
            "No student has an email address, a username or an ID number. Give the assignment's "
            "grading worksheet as --roster, and its lab as --lab."
        )
    # One unknown user stops the whole import.
    grades.leave_out(
        (result for result in grades.final if result.student not in known[kind]),
        f"The roster has no {_KEYS[kind]} for them.",
    )
    uploads = []
    for name, labs, students in grades.tables(MOODLE):
        maxima = {lab: _maximum(grades, lab, worksheets[lab]) for lab in labs}
        lines = [[_KEYS[kind], *map(as_text, labs)]]
        for own in students:
            marks = [mark_out_of(result, maxima[result.lab]) for result in own]
            lines.append([as_text(known[kind][own[0].student]), *marks])
        where = f"Grades > Import, matching on {_KEYS[kind]}"
        holds = contents(len(students), maxima)
        if not all(worksheets[lab] for lab in labs):
            holds += ". First give each grade item that maximum. Its grades will be replaced"
        uploads.append(UploadFile(name, plain_csv(lines), where, holds))
    return uploads


def _feedback(grades: FinalMarks, worksheets: dict[str, Export | None]) -> Iterator[UploadFile]:
    for lab, worksheet in worksheets.items():
        buffer, final = io.BytesIO(), [r for r in grades.final if r.lab == lab]
        with zipfile.ZipFile(buffer, "w") as archive:
            for result in final:
                if participant := _participant(grades, result, worksheet):
                    # Moodle splits the folder's name at underscores, and wants the number second.
                    name = re.sub(r"[\W_]+", " ", grades.name(result.student)).strip()
                    folder = f"{name or 'Participant'}_{participant}_assignsubmission_file"
                    page = (grades.folder.root / feedback_name(result)).read_bytes()
                    entry = zipfile.ZipInfo(f"{folder}/feedback.html")
                    archive.writestr(entry, page, zipfile.ZIP_DEFLATED)
            pages = len(archive.namelist())
        if pages:
            holds = count(pages, "page")
            if pages < len(final):
                holds += f", and {len(final) - pages} left out for want of a participant number"
            name = "feedback-moodle.zip" if len(worksheets) == 1 else f"feedback-moodle-{lab}.zip"
            where = "Upload multiple feedback files in a zip"
            yield UploadFile(name, buffer.getvalue(), where, holds)
