"""A course folder that the release assigned, graded and marked keeps its marks.

Student s1 answered everything rightly. Student s2 got Exercise 1 right, left 2 and 3 blank and the
personal exercise wrong, and was given 1 point on Exercise 2 by hand. Student s3 handed nothing in.
"""

import csv

import pytest

from labkit.cli import main

LAB = "1-1-true-scores"
COLUMNS = ["exercise_1", "exercise_2", "exercise_3", "exercise_4", "personal", "score", "unmarked"]
MARKS = {"s1": [3, 2, 2, 2.5, 2, 11.5, 0], "s2": [3, 1, 0, 1, 0, 5, 0]}


def by_student(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    "command", ["gradebook course", "grade 1-1 submissions --out course --rerun"]
)
@pytest.mark.parametrize("sheet", ["kept", "lost"])
def test_the_marks_survive(stored, command, sheet):
    course = stored / "course"
    headers = {
        name: set(by_student(course / name)["s1"]) for name in ("grades.csv", "gradebook.csv")
    }
    for path in [*map(course.joinpath, headers), *course.glob("feedback/*/*")]:
        path.unlink()
    if sheet == "lost":
        (course / f"marking/{LAB}.csv").unlink()
    assert main(command.split()) == 0

    grades, totals = by_student(course / "grades.csv"), by_student(course / "gradebook.csv")
    assert {name: [float(grades[name][key]) for key in COLUMNS] for name in MARKS} == MARKS
    assert (grades["s3"]["status"], totals["s1"][LAB], totals["s2"][LAB]) == (
        "missing",
        "11.5",
        "5",
    )
    assert headers["grades.csv"] <= set(grades["s1"])
    assert headers["gradebook.csv"] <= set(totals["s1"])
    page = (course / f"feedback/{LAB}/s1.html").read_text(encoding="utf-8")
    assert "Say what you would vary." in page and "overstates reliability" in page
    assert not (course / "replaced").exists()


def test_assigning_again_and_the_latest_tests_cost_no_right_answer_its_points(stored):
    guide = f"{LAB}-marking-guide.md"
    before = (stored / "course/solutions" / guide).read_bytes()
    (stored / "late.csv").write_text("student\ns1\ns2\ns3\ns4")
    assert main(["assign", "1-1", "--out", "course", "--roster", "late.csv"]) == 0
    assert [p.read_bytes() for p in stored.glob(f"course/solutions/earlier/*/{guide}")] == [before]
    assert main(["grade", "1-1", "submissions", "--out", "course", "--latest"]) == 0
    grades = by_student(stored / "course/grades.csv")
    assert {name: [float(grades[name][key]) for key in COLUMNS] for name in MARKS} == MARKS


def test_a_worksheet_that_was_handed_out_can_still_be_checked(stored, capsys):
    assert main(["check", "submissions/s2.ipynb"]) == 0
    printed = capsys.readouterr().out
    assert "passed" in printed and "not attempted" in printed
