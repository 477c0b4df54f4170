"""Marks for Canvas's gradebook import. The rules are those of its ``lib/gradebook_importer.rb``."""

import re

from labkit.course._notebooks.labs import lab_paths
from labkit.course.grading._intake.roster import Export, canvas_id
from labkit.course.grading._intake.stamps import CANVAS
from labkit.course.grading._intake.students import words_of
from labkit.course.grading._platforms.final_marks import (
    NEW,
    Choice,
    FinalMarks,
    UploadFile,
    as_text,
    contents,
    is_grade,
    mark_out_of,
    number,
    plain_csv,
    points_in,
)
from labkit.course.grading._records.results import LabResult
from labkit.errors import LabkitError

_ASSIGNMENT = re.compile(r"(.*)\s\((\d+)\)")
_PLACE_IN_TERM = re.compile(r"\b(week|unit|module|session|homework|hw|assignment) ?\d+\b")


def files(grades: FinalMarks, choice: Choice) -> list[UploadFile]:
    """Return the files to import, leaving out whoever has no Canvas ID or is excused."""
    export = next((e for e in grades.exports if e.platform == CANVAS), Export(CANVAS, [], []))
    table = [dict(zip(export.columns, row, strict=True)) for row in export.rows]
    rows = {canvas_id(row["id"]): row for row in table}
    possible = next((row for row in table if "Points Possible" in row.values()), {})

    def account(result: LabResult) -> str:
        student = grades.students.get(result.student)
        on_roster = student.keys.get(CANVAS) if student else ""
        return on_roster or grades.account_on_file(result, CANVAS)

    if not any(map(account, grades.results)):
        raise LabkitError("No student has a Canvas ID. Give Canvas's gradebook export as --roster.")
    graded = {column for row in table if row["id"] for column in row if is_grade(row[column])}
    headers = {lab: _header(grades, lab, choice.title, export, graded) for lab in grades.labs}
    if len(set(headers.values())) < len(headers):
        raise LabkitError("Two labs fit one Canvas assignment. Upload one at a time, with --lab.")
    maxima = {
        lab: points_in(possible.get(header, "")) or grades.on_offer(lab)
        for lab, header in headers.items()
    }

    def shown(result: LabResult) -> str:
        return rows.get(account(result), {}).get(headers[result.lab], "")

    grades.leave_out((r for r in grades.final if not account(r)), "They have no Canvas ID.")
    grades.leave_out_namesakes(CANVAS, account)
    grades.leave_out((r for r in grades.final if shown(r) == "EX"), "They are excused in Canvas.")
    grades.keep_adjustments(shown, maxima)

    uploads = []
    for name, labs, students in grades.tables(CANVAS):
        lines = [
            ["Student", "ID", "Section", *(headers[lab] for lab in labs)],
            ["Points Possible", "", "", *(number(maxima[lab]) for lab in labs)],
        ]
        for own in students:
            section = rows.get(account(own[0]), {}).get("section", "")
            marks = [mark_out_of(result, maxima[result.lab]) for result in own]
            who = as_text(grades.name(own[0].student))
            lines.append([who, account(own[0]), as_text(section), *marks])
        holds = contents(len(students), {lab: maxima[lab] for lab in labs})
        if not all(headers[lab] in export.columns for lab in labs):
            holds += ". Canvas may ask which assignment is meant, and will replace its grades"
        uploads.append(UploadFile(name, plain_csv(lines), "Grades > Import", holds))
    return uploads


def _header(
    grades: FinalMarks, lab: str, named: str | None, export: Export, graded: set[str]
) -> str:
    """Return a lab's column in the export, or a new one's header if no grade could be lost."""
    columns = [match for match in map(_ASSIGNMENT.fullmatch, export.columns) if match]
    known = grades.assignments.setdefault(CANVAS, {})
    titles = {result.lab: result.title for result in grades.course}

    def own(lab: str) -> list[re.Match[str]]:
        remembered = [column for column in columns if column[2] in known.get(lab, [])]
        free = [column for column in columns if [column[2]] not in known.values()]
        return remembered or _fitting(lab, titles.get(lab, lab), free)

    # Canvas would take a number in brackets for an assignment's id.
    new = as_text(re.sub(r"[()]", "", lab))
    if named is None:
        found = own(lab)
    else:
        # Canvas puts a new column in any assignment that has its header for a title.
        wanted = words_of(new if named == NEW else named)
        found = [column for column in columns if wanted in map(words_of, column.group(0, 1))]
        if len(found) != 1 and (found or named != NEW):
            raise LabkitError(
                f"{named!r} does not name one assignment in Canvas's export, which has: "
                f"{'; '.join(column[0] for column in columns) or 'none'}."
            )
        # With none remembered, any marks so far were written for the new column.
        was = known.pop(lab, [])
        if was != [column[2] for column in found] and (was or wanted != words_of(new)):
            grades.forget(lab)
    if len(found) == 1:
        # An assignment has one lab.
        for other in [other for other in known if named and known[other] == [found[0][2]]]:
            del known[other]
        known[lab] = [found[0][2]]
        return found[0][0]
    others = {*titles, *(lab_paths() if lab in lab_paths() else [])} - {lab}
    theirs = {column[0] for other in others for column in own(other)}
    at_risk = [column[0] for column in columns if column[0] in graded - theirs]
    if at_risk and named is None:
        raise LabkitError(
            f"Which Canvas assignment is {lab}? These hold grades or excusals that an upload could "
            f"overwrite: {'; '.join(at_risk)}. Run this again with --lab {lab} and --assignment "
            f'"TITLE", or --assignment {NEW} if it has none yet.',
            code="which assignment",
        )
    return new


def _fitting(lab: str, title: str, columns: list[re.Match[str]]) -> list[re.Match[str]]:
    """Return the assignments that have a lab's id or title, or failing that its number."""
    names = [words_of(text) for text in (lab, title)]
    found = [column for column in columns if words_of(column[1]) in names]
    if found or not (numbered := re.match(r"\d+ \d+\b|[a-z]\d+\b", " ".join(names[0]))):
        return found
    # "Week 1 - Lab 1.1" or "True scores (1.1)", but not "Lab 1.1 quiz" or "Lab 1.1.2".
    allowed = {"lab", *(word for name in names for word in name if not word.isdecimal())}
    titled = {"lab", *names[1]} - set(numbered[0].split())  # A whole title may have a figure in it.
    for column in columns:
        text = _PLACE_IN_TERM.sub("", " ".join(words_of(column[1])))
        rest, times = re.subn(rf"\b(lab)?{numbered[0]}\b", "", text, count=1)
        if times and (set(rest.split()) <= allowed or {"lab", *rest.split()} == titled):
            found.append(column)
    return found
