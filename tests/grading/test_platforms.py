"""The way back. Each file is read here by the rules of the platform's own importer."""

import csv
import os
import re
import zipfile
from pathlib import Path

import pytest

from labkit.course import grading

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (9),Lab 1.9: tiny (31),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,18.00,(read only)
"Example, Ada",101,1,ada,A,7,,70
"Twin, Sam",102,2,sam1,A,7,,70
"Twin, Sam",103,3,sam2,B,7,,70
"Sample, Ben",104,4,ben,B,7,,70
"Mock, Amy",105,5,amy,B,7,EX,70
"Student, Test",999,,f00d,A,,,
"""
ENGLISH = [
    *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"),
    *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
    "Feedback comments",
]
GERMAN = [
    *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
]
PEOPLE = {71: "Zoë_Démo", 72: "Sam Twin", 73: "Sam Twin", 74: "Ben Sample"}


def table(path):
    data = Path(path).read_bytes()
    assert not data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(data.decode().splitlines()))
    assert len(set(map(len, rows))) == 1
    return rows


def canvas_imports(path):
    """Return the grades that would be set, and the points. See lib/gradebook_importer.rb."""
    header, *rows = table(path)
    assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
    assert "Section" in header[2]
    grades, points = {}, {}
    for row in rows:
        for title, cell in zip(header[3:], row[3:], strict=True):
            existing = re.fullmatch(r".*\s\((\d+)\)", title)
            assignment = int(existing[1]) if existing else title
            if "Points Possible" in row[0]:
                points[assignment] = float(cell)
            else:  # A blank would erase a grade, and fails here.
                grades[int(row[1]), assignment] = float(cell)
    return grades, points


def moodle_imports(path, words, prefix, maximum):
    """Return the grades and comments that would be set. See feedback/offline/locallib.php."""
    header, *rows = table(path)
    identifier, grade, _, comment = (header.index(words[place]) for place in (0, 4, 8, 9))
    assert all(0 <= float(row[grade]) <= maximum for row in rows)
    return {int(r[identifier][len(prefix) :]): (float(r[grade]), r[comment]) for r in rows}


def moodle_delivers(path):
    """Return each participant's page. See feedback/file/importziplib.php."""
    pages = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            folder, file = name.split("/")
            _, participant, *plugin = folder.split("_", 4)
            assert plugin == ["assignsubmission", "file"] and file == "feedback.html"
            pages[int(participant)] = archive.read(name).decode()
    return pages


def left_out(summary):
    return {n.student: n.text for n in summary.notices if n.code == "left out"}


@pytest.fixture
def hand_in(kit, tmp_path, monkeypatch, no_kernel):
    """Grade a lab out of 9. Each file earns 5, and its written mark if that is given."""
    monkeypatch.chdir(tmp_path)

    def hand_in(lab, marks, **options):
        grading.assign(kit.write_lab(Path(f"{lab}.ipynb")), "course")
        for name in marks:
            kit.answer(f"course/worksheets/{lab}.ipynb", Path(lab, name), why=f"From `{name}`")
        grading.grade(lab, lab, "course", **options)
        sheet = Path(f"course/marking/{lab}.csv")
        rows = [{**row, "mark": marks[row["answer"].split("`")[1]]} for row in kit.rows(sheet)]
        kit.save_rows(sheet, rows)

    return hand_in


@pytest.fixture
def canvas(hand_in):
    def canvas(lab, marks):
        Path("export.csv").write_text(CANVAS)
        hand_in(lab, {f"x_{n}_9{n}_a.ipynb": m for n, m in marks.items()}, roster="export.csv")

    return canvas


def test_canvas_gets_final_marks_on_its_own_scale_and_nothing_else(kit, canvas):
    canvas("1-9-tiny", {101: 4, 102: "", 103: 0.5, 105: 1})
    printed = kit.run("gradebook", "course", "--for", "canvas")
    assert canvas_imports("course/gradebook-canvas.csv") == (
        {(101, 31): 18, (103, 31): 11},
        {31: 18},
    )
    for line in [
        "2 students, 1-9-tiny out of 18.",
        "Left out: Twin, Sam (102). Still to mark: exercise_3.",
        "Left out: Sample, Ben (104). No file was found for them.",
        "Left out: Mock, Amy (105). They are excused in Canvas.",
    ]:
        assert line in printed


def test_an_excused_student_stays_excused_when_the_ids_were_saved_as_decimals(hand_in):
    # pandas saves them so, since Canvas's own rows leave gaps in the column.
    Path("export.csv").write_text(re.sub(r'",(\d+),', r'",\1.0,', CANVAS))
    hand_in("1-9-tiny", {"x_101_9101_a.ipynb": 4, "x_105_9105_a.ipynb": 1}, roster="export.csv")
    summary = grading.gradebook("course", platform="canvas")
    assert table("course/gradebook-canvas.csv")[2:] == [["Example, Ada", "101", "A", "18"]]
    assert "excused" in left_out(summary)["105"]


@pytest.mark.parametrize("maximum", ["1,800.00", "1.800,00", "1\u202f800,00"])
def test_a_maximum_in_the_thousands_is_read(hand_in, maximum):
    Path("export.csv").write_text(CANVAS.replace("18.00", f'"{maximum}"'), "utf-8")
    hand_in("1-9-tiny", {"x_101_9101_a.ipynb": 4}, roster="export.csv")
    grading.gradebook("course", platform="canvas")
    assert table("course/gradebook-canvas.csv")[2:] == [["Example, Ada", "101", "A", "1800"]]


def test_every_final_mark_of_several_labs_goes_once_and_no_cell_is_blank(canvas):
    canvas("1-9-tiny", {101: 4, 102: 4, 103: ""})
    canvas("other", {101: 1, 102: "", 103: 2})
    Path("fresh.csv").write_text(CANVAS.replace(",7,", ",,"))
    summary = grading.gradebook("course", platform="canvas", roster="fresh.csv")
    files = [path for path in summary.files if path.name.startswith("gradebook-")]
    assert {path.name: canvas_imports(path)[0] for path in files} == {
        "gradebook-canvas.csv": {(101, 31): 18, (101, "other"): 6},
        "gradebook-canvas-1-9-tiny.csv": {(102, 31): 18},
        "gradebook-canvas-other.csv": {(103, "other"): 7},
    }
    grading.gradebook("course", platform="canvas", lab="other")
    (only,) = Path("course").glob("gradebook-*")
    assert canvas_imports(only) == ({(101, "other"): 6, (103, "other"): 7}, {"other": 9})


def retitled(title, *, quiz="Quiz"):
    """An export in which Amy is excused from the lab, and Ben's grade has been lowered."""
    text = CANVAS.replace("Lab 1.9: tiny", title).replace("Quiz", quiz)
    Path("fresh.csv").write_text(text.replace("ben,B,7,", "ben,B,7,2.00"))
    return ["gradebook", "course", "--for", "canvas", "--roster", "fresh.csv"]


ONLY_ADA = ({(101, 31): 18}, {31: 18})


@pytest.mark.parametrize("title", ["Week 1 - Lab 1.9", "Tiny (1.9)", "HW2: lab1-9", "Unit 9 1.9"])
def test_a_labs_number_is_found_anywhere_in_a_title(kit, canvas, title):
    canvas("1-9-tiny", {101: 4, 104: 4, 105: 4})
    kit.run(*retitled(title, quiz="Lab 1.9 quiz"))
    assert canvas_imports("course/gradebook-canvas.csv") == ONLY_ADA


@pytest.mark.parametrize(
    ("title", "quiz"),
    [
        *((title, "Quiz") for title in ("Homework 1", "Quiz 1.9", "Lab 1.9.1", "Lab 11.9")),
        ("Week 1: Lab 1.9", "Week 2: Lab 1.9"),
    ],
)
def test_an_assignment_that_cannot_be_told_is_asked_for_and_remembered(kit, canvas, title, quiz):
    canvas("1-9-tiny", {101: 4, 104: 4, 105: 4})
    Path("empty.csv").write_text(re.sub(",7,(EX)?", ",,", CANVAS.replace("Lab 1.9: tiny", "Essay")))
    grading.gradebook("course", platform="canvas", roster="empty.csv")
    command = retitled(title, quiz=quiz)
    assert f"overwrite: {quiz} (9); {title} (31). " in kit.run(*command, status=2)
    assert not list(Path("course").glob("gradebook-*"))
    assert "does not name one" in kit.run(*command, "--assignment", "Essay", status=2)
    kit.run(*command, "--assignment", title.upper())
    assert canvas_imports("course/gradebook-canvas.csv") == ONLY_ADA
    kit.run(*retitled("Renamed"))
    assert canvas_imports("course/gradebook-canvas.csv") == ONLY_ADA


def test_a_mark_written_for_a_new_assignment_does_not_vouch_for_a_grade_in_another(kit, canvas):
    canvas("1-9-tiny", {101: 4, 104: 1})
    command = retitled("Homework 1")
    kit.run(*command, "--assignment", "new")
    new = ({(101, "1-9-tiny"): 9, (104, "1-9-tiny"): 6}, {"1-9-tiny": 9})
    assert canvas_imports("course/gradebook-canvas.csv") == new
    Path("fresh.csv").write_text(Path("fresh.csv").read_text().replace("2.00", "6.00"))
    assert "6.00, is kept" in kit.run(*command, "--assignment", "Homework 1 (31)")


def test_saying_new_again_does_not_disown_the_marks_that_made_the_assignment(kit, canvas):
    canvas("1-9-tiny", {101: 4, 104: 1})
    new = ["--assignment", "new"]
    kit.run(*retitled("Homework 1"), *new)
    assert "written before" in kit.run(*retitled("Homework 1"), *new)
    canvas("1-9-tiny", {101: 4, 104: 3})
    command = retitled("1-9-tiny")
    uploaded = Path("fresh.csv").read_text().replace("2.00", "6.00").replace("18.00", "9.00")
    Path("fresh.csv").write_text(uploaded)
    kit.run(*command, *new)
    assert canvas_imports("course/gradebook-canvas.csv")[0] == {(101, 31): 9, (104, 31): 8}


@pytest.mark.parametrize(("title", "found"), [("Lab 1.9: Audit 2%", True), ("Lab 1.9.2", False)])
def test_a_figure_in_a_labs_title_does_not_hide_its_assignment(kit, canvas, title, found):
    canvas("1-9-tiny", {101: 4})
    lab = Path("1-9-tiny.ipynb")
    lab.write_text(lab.read_text().replace("A tiny lab", "1.9 Audit 2%"))
    grading.assign(lab, "other")
    kit.answer("other/worksheets/1-9-tiny.ipynb", Path("in/x_101_9101_a.ipynb"))
    grading.grade("1-9", "in", "other")
    command = ["gradebook", "other", *retitled(title)[2:]]
    assert ("out of 18" in kit.run(*command, status=0 if found else 2)) == found


def test_the_grades_of_other_labs_do_not_stop_a_new_assignment(kit, canvas):
    canvas("1-9-tiny", {101: 4})
    canvas("1-1-true-scores", {101: 1})
    command = retitled("Homework 1", quiz="Week 2 - Lab 1.2")
    assert "give --for and --lab" in kit.run(*command, "--assignment", "Homework 1", status=2)
    kit.run(*command, "--lab", "1-9", "--assignment", "Homework 1")
    kit.run(*command)
    imported = canvas_imports("course/gradebook-canvas.csv")[0]
    assert imported == {(101, 31): 18, (101, "1-1-true-scores"): 6}


def test_a_file_to_upload_does_not_outlive_the_marks_in_it(kit, canvas):
    canvas("1-9-tiny", {101: 4})
    grading.gradebook("course", platform="canvas")
    grading.gradebook("course")
    assert Path("course/gradebook-canvas.csv").exists()
    kit.answer("course/worksheets/1-9-tiny.ipynb", Path("late/x_101_9999_a.ipynb"), why="New.")
    grading.grade("1-9", "late", "course")
    assert not Path("course/gradebook-canvas.csv").exists()
    assert "no final mark to upload" in kit.run("gradebook", "course", "--for", "canvas")


@pytest.mark.parametrize(
    ("status", "points", "trouble", "reason"),
    [
        ("timed out", None, "", "No score for exercise_1 and exercise_2 (timed out)"),
        ("graded", 0, "A cell raised ImportError", "own cells failed"),
    ],
)
def test_a_run_that_went_wrong_is_not_final(canvas, monkeypatch, status, points, trouble, reason):
    from labkit.course.grading._scoring import batch

    def score(*arguments, passing=batch.score, **options):
        run = passing(*arguments, **options)
        run.status, run.trouble = status, trouble
        for outcome in run.outcomes.values():
            outcome.score = points
        return run

    monkeypatch.setattr(batch, "score", score)
    canvas("1-9-tiny", {101: 4})
    assert reason in left_out(grading.gradebook("course", platform="canvas"))["101"]


@pytest.mark.parametrize("grade", ["8.50", "0.00", "B+"])
def test_the_first_upload_keeps_a_grade_that_canvas_has_until_it_is_cleared(kit, canvas, grade):
    canvas("1-9-tiny", {101: 4, 104: 1})
    agreed = CANVAS.replace("ada,A,7,", "ada,A,7,18.00")
    Path("fresh.csv").write_text(agreed.replace("ben,B,7,", f"ben,B,7,{grade}"))
    for options in (["--roster", "fresh.csv"], []):
        assert (
            f"Left out: Sample, Ben (104). Their grade on the platform, {grade}, is kept. To send "
            "labkit's 12, clear that cell in the export and give it as --roster."
        ) in kit.run("gradebook", "course", "--for", "canvas", *options)
        assert canvas_imports("course/gradebook-canvas.csv")[0] == {(101, 31): 18}
    Path("fresh.csv").write_text(agreed)
    grading.gradebook("course", platform="canvas", roster="fresh.csv")
    assert canvas_imports("course/gradebook-canvas.csv")[0] == {(101, 31): 18, (104, 31): 12}


def test_a_grade_that_was_changed_on_the_platform_is_not_overwritten(canvas):
    canvas("1-9-tiny", {101: 4, 102: 4, 103: 4})
    grading.gradebook("course", platform="canvas")
    again = grading.gradebook("course", platform="canvas")
    assert "old export" in [notice.code for notice in again.notices]
    assert len(canvas_imports("course/gradebook-canvas.csv")[0]) == 3

    canvas("1-9-tiny", {101: 4, 102: 4, 103: 1, 104: 4})
    fresh = CANVAS.replace("ada,A,7,", "ada,A,7,16.20").replace("sam2,B,7,", "sam2,B,7,18.00")
    Path("fresh.csv").write_text(fresh.replace("sam1,A,7,", "sam1,A,7,18.00"))
    summary = grading.gradebook("course", platform="canvas", roster="fresh.csv")
    imported = canvas_imports("course/gradebook-canvas.csv")[0]
    assert imported == {(102, 31): 18, (103, 31): 12, (104, 31): 18}
    assert "on the platform, 16.20, is kept" in left_out(summary)["101"]
    assert "old export" not in [notice.code for notice in summary.notices]


def test_an_export_from_before_the_upload_is_called_old_though_it_has_a_grade(canvas):
    canvas("1-9-tiny", {102: 1})
    grading.gradebook("course", platform="canvas")
    canvas("1-9-tiny", {102: 4})
    Path("fresh.csv").write_text(CANVAS.replace("sam1,A,7,", "sam1,A,7,12.00"))
    first = grading.gradebook("course", platform="canvas", roster="fresh.csv")
    again = grading.gradebook("course", platform="canvas")
    assert "old export" not in [notice.code for notice in first.notices]
    assert "old export" in [notice.code for notice in again.notices]


def test_a_grade_that_was_put_back_on_the_platform_is_not_overwritten(canvas):
    for mark in (1, 4):
        canvas("1-9-tiny", {101: 4, 102: mark})
        grading.gradebook("course", platform="canvas")
    Path("uploaded.csv").write_text(CANVAS.replace("sam1,A,7,", "sam1,A,7,18.00"))
    grading.gradebook("course", platform="canvas", roster="uploaded.csv")
    Path("put-back.csv").write_text(CANVAS.replace("sam1,A,7,", "sam1,A,7,12.00"))
    summary = grading.gradebook("course", platform="canvas", roster="put-back.csv")
    assert "on the platform, 12.00, is kept" in left_out(summary)["102"]
    assert canvas_imports("course/gradebook-canvas.csv")[0] == {(101, 31): 18}


def test_a_namesakes_mark_does_not_go_to_the_listed_student(hand_in):
    Path("names.csv").write_text('student,name\nada,"Example, Ada"\nben,"Sample, Ben"')
    files = {"exampleada_777_9001_a.ipynb": 4, "sampleben_104_9002_a.ipynb": 1}
    hand_in("1-9-tiny", files, roster="names.csv")
    Path("export.csv").write_text(CANVAS)
    summary = grading.gradebook("course", platform="canvas", roster="export.csv")
    assert canvas_imports("course/gradebook-canvas.csv")[0] == {(104, 31): 12}
    assert "another account" in left_out(summary)["ada"]


def test_a_copy_that_may_not_be_the_last_is_not_final(kit, canvas):
    canvas("1-9-tiny", {101: 4})
    for name in "ab":
        path = Path(f"late/102/{name}.ipynb")
        os.utime(kit.answer("course/worksheets/1-9-tiny.ipynb", path, double=name), (1, 1))
    grading.grade("1-9", "late", "course")
    assert "Another copy" in left_out(grading.gradebook("course", platform="canvas"))["102"]


def worksheet(words, prefix, maximum, people):
    with Path("worksheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(words)
        for n, name in people.items():
            email, rest = f"u{n % 10}@example.org", ["Yes", "-", "-", "- seen"]
            csv.writer(file).writerow([f"{prefix}{n}", name, email, "Sent", "", maximum, *rest])
    return "worksheet.csv"


def moodle_files(marks):
    return {f"{PEOPLE[70 + n % 10]}_{n}_assignsubmission_file/a.ipynb": m for n, m in marks.items()}


@pytest.mark.parametrize(
    ("words", "prefix", "maximum"),
    [(ENGLISH, "Participant ", "100.00"), (GERMAN, "Teilnehmer/in", "100,00")],
)
def test_moodle_gets_its_own_worksheet_back_and_each_page(hand_in, words, prefix, maximum):
    roster = worksheet(words, prefix, maximum, PEOPLE)
    hand_in("tiny", moodle_files({71: 4, 72: "", 73: 1}), roster=roster)
    summary = grading.gradebook("course", platform="moodle")
    assert moodle_imports("course/gradebook-moodle.csv", words, prefix, 100) == {
        71: (100, "- seen"),
        73: (66.67, "- seen"),
    }
    pages = moodle_delivers("course/feedback-moodle.zip")
    assert pages.keys() == {71, 73} and all(f"_{n}_assign" in page for n, page in pages.items())
    assert left_out(summary).keys() == {"u2@example.org", "u4@example.org"}


def test_each_moodle_assignment_has_its_own_participant_numbers(hand_in):
    for lab, start, marks in [("first", 0, {72: 1, 73: 2}), ("second", 10, {82: 3, 83: ""})]:
        people = {n + start: name for n, name in PEOPLE.items()}
        hand_in(lab, moodle_files(marks), roster=worksheet(ENGLISH, "Participant ", "9.00", people))
    grading.gradebook("course", platform="moodle", lab="first")
    imported = moodle_imports("course/gradebook-moodle.csv", ENGLISH, "Participant ", 9)
    assert {n: grade for n, (grade, _) in imported.items()} == {72: 6, 73: 7}

    grading.gradebook("course", platform="moodle")
    assert table("course/gradebook-moodle.csv") == [
        ["Email address", "first", "second"],
        ["u2@example.org", "6", "8"],
    ]
    assert table("course/gradebook-moodle-first.csv")[1:] == [["u3@example.org", "7"]]
    assert moodle_delivers("course/feedback-moodle-second.zip").keys() == {82}


def test_moodle_keeps_a_changed_grade_and_gets_no_namesakes_mark(kit, hand_in):
    names = (
        "name,email\nZoë Démo,u1@example.org\nSam Twin,u2@example.org\nBen Sample,u4@example.org"
    )
    Path("names.csv").write_text(names, "utf-8")
    hand_in("tiny", moodle_files({71: 4, 73: 4, 74: 4}), roster="names.csv")
    roster = Path(worksheet(ENGLISH, "Participant ", "9.00", PEOPLE))
    summary = grading.gradebook("course", platform="moodle", roster=roster)
    assert "another account" in left_out(summary)["u2@example.org"]
    grades = ["9.00", "", "", "7.50"]
    kit.save_rows(roster, [r | {"Grade": g} for r, g in zip(kit.rows(roster), grades, strict=True)])
    summary = grading.gradebook("course", platform="moodle", roster=roster)
    assert moodle_imports("course/gradebook-moodle.csv", ENGLISH, "Participant ", 9).keys() == {71}
    assert "on the platform, 7.50, is kept" in left_out(summary)["u4@example.org"]


def test_the_first_upload_keeps_a_grade_that_moodle_has_until_it_is_cleared(kit, hand_in):
    roster = Path(worksheet(ENGLISH, "Participant ", "9.00", PEOPLE))
    hand_in("tiny", moodle_files({71: 4, 74: 1}), roster=roster)
    for grade, expected in [("8.50", {71: 9}), ("", {71: 9, 74: 6})]:
        *others, ben = kit.rows(roster)
        kit.save_rows(roster, [*others, ben | {"Grade": grade}])
        summary = grading.gradebook("course", platform="moodle", roster=roster)
        imported = moodle_imports("course/gradebook-moodle.csv", ENGLISH, "Participant ", 9)
        assert {n: mark for n, (mark, _) in imported.items()} == expected
        assert ("8.50, is kept" in left_out(summary).get("u4@example.org", "")) == bool(grade)


def test_a_lab_does_not_take_the_worksheet_that_came_with_another(kit, hand_in):
    roster = worksheet(ENGLISH, "Participant ", "100.00", PEOPLE)
    hand_in("first", {"u1@example.org.ipynb": 4}, roster=roster)
    command = ["gradebook", "course", "--for", "moodle"]
    kit.run(*command, "--roster", roster)
    assert moodle_imports("course/gradebook-moodle.csv", ENGLISH, "Participant ", 100) == {
        71: (100, "- seen")
    }
    hand_in("second", {"u1@example.org.ipynb": 1})
    kit.run(*command, "--lab", "second")
    assert table("course/gradebook-moodle.csv") == [
        ["Email address", "second"],
        ["u1@example.org", "6"],
    ]


def test_work_collected_outside_moodle_keeps_the_grades_on_its_own_worksheet(kit, hand_in):
    roster = worksheet(ENGLISH, "Participant ", "9.00", PEOPLE)
    hand_in("first", moodle_files({71: 4}), roster=roster)
    hand_in("second", {"u1@example.org.ipynb": 4, "u4@example.org.ipynb": 4})
    grading.gradebook("course", platform="moodle", lab="second")
    assert table("course/gradebook-moodle.csv")[0] == ["Email address", "second"]

    worksheet(ENGLISH, "Participant ", "18.00", {n + 10: name for n, name in PEOPLE.items()})
    *others, ben = kit.rows(Path(roster))
    kit.save_rows(Path(roster), [*others, ben | {"Grade": "2.00"}])
    command = ["gradebook", "course", "--for", "moodle"]
    assert "Which Moodle assignment is second?" in kit.run(*command, "--roster", roster, status=2)
    assert not list(Path("course").glob("*-moodle*"))
    kit.run(*command, "--lab", "second", "--roster", roster)
    assert "2.00, is kept" in kit.run(*command)
    assert table("course/gradebook-moodle.csv")[1:] == [["u1@example.org", "9", "18"]]
    kit.run(*command, "--lab", "second", "--assignment", "new")
    assert table("course/gradebook-moodle.csv")[0] == ["Email address", "second"]


@pytest.mark.parametrize("workflow", [{}, {"Marking workflow state": "Released"}])
def test_a_grade_that_was_overridden_in_moodles_gradebook_is_kept(kit, hand_in, workflow):
    roster = Path(worksheet(ENGLISH, "Participant ", "9.00", PEOPLE))
    # The order of mod/assign/gradingtable.php.
    *others, ben = ({c: r[c] for c in ENGLISH[:6]} | workflow | r for r in kit.rows(roster))
    kit.save_rows(roster, [*others, ben | {"Grade can be changed": "No"}])
    hand_in("first", moodle_files({71: 4, 74: 4}), roster=roster)
    hand_in("second", {"u1@example.org.ipynb": 1})
    assert "Ben Sample (u4@example.org). Their grade is locked or overridden" in kit.run(
        "gradebook", "course", "--for", "moodle"
    )
    (only,) = Path("course").glob("gradebook-*")
    assert table(only)[1:] == [["u1@example.org", "9", "6"]]


def test_a_lone_namesakes_mark_is_not_imported_by_the_listed_students_email(kit, hand_in):
    Path("names.csv").write_text("name,email\nSam Twin,u2@example.org\nBen Sample,u4@example.org")
    hand_in("tiny", moodle_files({73: 4, 74: 1}), roster="names.csv")
    assert (
        "Left out: Sam Twin (u2@example.org). Only a name ties their file to them. Give the "
        "assignment's grading worksheet as --roster."
    ) in kit.run("gradebook", "course", "--for", "moodle")
    assert not list(Path("course").glob("*-moodle*"))
    roster = worksheet(ENGLISH, "Participant ", "9.00", PEOPLE)
    grading.gradebook("course", platform="moodle", roster=roster)
    imported = moodle_imports("course/gradebook-moodle.csv", ENGLISH, "Participant ", 9)
    assert imported == {74: (6, "- seen")}
    assert moodle_delivers("course/feedback-moodle.zip").keys() == {74}


def test_one_assignments_worksheet_does_not_vouch_for_the_names_in_another(hand_in):
    roster = worksheet(ENGLISH, "Participant ", "9.00", {72: "Sam Twin"})
    hand_in("first", moodle_files({72: 1}), roster=roster)
    hand_in("second", moodle_files({83: 4}))
    summary = grading.gradebook("course", platform="moodle")
    assert table("course/gradebook-moodle.csv")[1:] == [["u2@example.org", "6"]]
    assert "Only a name" in left_out(summary)["u2@example.org"]


def test_with_no_canvas_ids_a_mark_goes_only_to_an_account_that_did_the_work(hand_in):
    Path("names.csv").write_text("student,name\nada,Ada Example\nben,Ben Sample\nsam,Sam Twin")
    files = {
        "exampleada_777_9001_a.ipynb": 4,
        "ben/exampleada_777_9002_for ben.ipynb": 0,
        "sam/twinsam_103_9003_a.ipynb": 1,
    }
    hand_in("tiny", files, roster="names.csv")
    summary = grading.gradebook("course", platform="canvas")
    assert canvas_imports("course/gradebook-canvas.csv")[0] == {(777, "tiny"): 9, (103, "tiny"): 6}
    assert "no Canvas ID" in left_out(summary)["ben"]


def test_points_are_not_uploaded_to_a_moodle_scale(kit, hand_in):
    words = [word.replace("Maximum grade", "Scale") for word in ENGLISH]
    hand_in("tiny", moodle_files({71: 4}), roster=worksheet(words, "Participant ", "Pass", PEOPLE))
    assert "graded on a scale" in kit.run("gradebook", "course", "--for", "moodle", status=2)


def test_someone_who_has_left_cannot_stop_moodles_import(hand_in):
    Path("all.csv").write_text(
        "name,email\nZoë Démo,z@example.org\nBen Sample,b@example.org", "utf-8"
    )
    Path("now.csv").write_text("name,email\nBen Sample,b@example.org\nCy Mock,c@example.org")
    hand_in("tiny", {"Zoë Démo.ipynb": 4, "Ben Sample.ipynb": 3}, roster="all.csv")
    summary = grading.gradebook("course", platform="moodle", roster="now.csv")
    assert table("course/gradebook-moodle.csv") == [
        ["Email address", "tiny"],
        ["b@example.org", "8"],
    ]
    assert "out of 9. First give each grade item that maximum" in summary.notices[0].text
    assert "not on the roster" in left_out(summary)["z@example.org"]
    assert "No file was found" in left_out(summary)["c@example.org"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--for canvas", "No student has a Canvas ID"),
        ("--for moodle", "Give the assignment's grading worksheet"),
        ("--for moodle --lab 2-1", "does not name one graded lab"),
        ("--lab tiny", "name a platform"),
    ],
)
def test_an_upload_that_cannot_be_made_says_why(kit, hand_in, options, message):
    hand_in("tiny", {"s1.ipynb": 4})
    assert message in kit.run("gradebook", "course", *options.split(), status=2)
