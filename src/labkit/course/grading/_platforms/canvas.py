"""Marks for Canvas's gradebook import. The rules are those of its ``lib/gradebook_importer.rb``."""

import re

from labkit.course.grading._intake.roster import Export, canvas_id
from labkit.course.grading._intake.stamps import CANVAS
from labkit.course.grading._intake.students import words_of
from labkit.course.grading._platforms.final_marks import (
    FinalMarks,
    UploadFile,
    as_text,
    contents,
    mark_out_of,
    number,
    plain_csv,
    points_in,
)
from labkit.course.grading._records.results import LabResult
from labkit.errors import LabkitError

_ASSIGNMENT = re.compile(r"(.*)\s\(\d+\)")


def files(grades: FinalMarks) -> list[UploadFile]:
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
    titles = {result.lab: result.title for result in grades.results}
    headers = {lab: _header(lab, title, export.columns) for lab, title in titles.items()}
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


def _header(lab: str, title: str, columns: list[str]) -> str:
    """Return the export's column for a lab if there is just one, or else a new column's header."""
    assignments = {
        column: " ".join(words_of(match[1]))
        for column in columns
        if (match := _ASSIGNMENT.fullmatch(column))
    }
    names = [" ".join(words_of(text)) for text in (lab, title)]
    found = [column for column, text in assignments.items() if text in names]
    if not found and (numbered := re.match(r"\d+ \d+\b|[a-z]\d+\b", names[0])):
        # "Lab 1.1" or "Lab 1.1: true scores", but not "Lab 1.1 quiz".
        allowed = {"lab", *" ".join(names).split()}
        found = [
            column
            for column, text in assignments.items()
            if re.match(rf"(lab ?)?{numbered[0]}\b", text) and set(text.split()[1:]) <= allowed
        ]
    # Canvas would take a number in brackets for an assignment's id.
    return found[0] if len(found) == 1 else as_text(re.sub(r"[()]", "", lab))
