"""The course folder: who can read it, what it tells the instructor, and its earlier format.

``format-1`` was written by the release, from a Canvas export, so it knows students by name. Both
written answers were given 3. Ada's runs on into a second cell, and Ben then changed his.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from labkit import LabkitError
from labkit.course import grading

LAB, ADA, BEN = "1-9-tiny", "Example, Ada", "Sample, Ben"
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")


@pytest.fixture
def format_1(tmp_path, monkeypatch, no_kernel):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "copy"))


def open_to_others():
    paths = [path for path in Path("course").rglob("*") if path.stat().st_mode & 0o077]
    return {path.parts[1] for path in paths}


def test_a_mark_for_a_changed_answer_in_format_1_is_unmarked(kit, format_1):
    for _ in range(2):
        assert grading.gradebook("course").scores == {LAB: {ADA: 8, BEN: 5}}
    sheet = Path(f"course/marking/{LAB}.csv")
    ada, ben = kit.rows(sheet)
    assert (ben["mark"], ben["comment"]) == ("", "") and "earlier one got 3" in ben["recheck"]
    kit.save_rows(sheet, [ada, {**ben, "mark": "3"}])
    assert grading.gradebook("course").scores == {LAB: {ADA: 8, BEN: 8}}


def test_regrading_format_1_keeps_marks_and_late_work(kit, format_1):
    summary = grading.grade(LAB, "inbox", "course", roster="export.csv", rerun=True)
    assert summary.scores == grading.gradebook("course").scores == {LAB: {ADA: 10, BEN: 5}}
    answers = [row["answer"] for row in kit.rows(Path(f"course/marking/{LAB}.csv"))]
    assert answers == ["Ada's answer.\n\nAnd it runs on.", "Ben's second answer."]


def test_students_of_format_1_are_neither_split_nor_merged(kit, format_1):
    export = Path("export.csv")
    renamed = export.read_text().replace(ADA, "Renamed, Ada")
    export.write_text(f'{renamed}"{BEN}",4800,,bsample2,A\n')
    data = Path(f"course/masters/{LAB}/personal.json")
    before = data.read_text().partition('"questions"')[2].rstrip("} \n")
    assigned = grading.assign(kit.write_lab(Path(f"{LAB}.ipynb")), "course", roster=export)
    assert assigned.students == (ADA, BEN, "4800") and before in data.read_text()
    grading.gradebook("course", platform="canvas")
    assert kit.rows(Path("course/gradebook-canvas.csv"))[1:] == [
        {"Student": "Renamed, Ada", "ID": "4711", "Section": "A", LAB: "8"}
    ]


def test_a_grade_that_was_typed_in_before_labkit_could_upload_is_kept(format_1):
    header, possible, ada, ben = Path("export.csv").read_text().splitlines()
    Path("export.csv").write_text(f"{header},{LAB} (31)\n{possible},11\n{ada},7.00\n{ben},")
    summary = grading.gradebook("course", platform="canvas", roster="export.csv")
    (text,) = (n.text for n in summary.notices if (n.code, n.student) == ("left out", ADA))
    assert "7.00, is kept. To send labkit's 8," in text
    assert not list(Path("course").glob("gradebook-*"))


@pytest.mark.parametrize("exists", [False, True])
def test_git_leaves_a_new_course_folder_out(kit, tmp_path, monkeypatch, no_kernel, exists):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    if exists:
        Path("course").mkdir()
    Path("roster.csv").write_text("student\ns1")
    grading.assign(kit.write_lab(Path(f"{LAB}.ipynb")), "course", roster="roster.csv")
    kit.answer(f"course/worksheets/s1/{LAB}.ipynb", Path("s1.ipynb"), **kit.right)
    grading.grade(LAB, "s1.ipynb", "term/grades", assigned="course")
    untracked = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], text=True)
    assert untracked.split() == [f"{LAB}.ipynb", "roster.csv", "s1.ipynb"]


@pytest.mark.parametrize("own", ["notes.txt", ".git", ".gitignore"])
def test_a_folder_with_the_instructors_own_files_is_not_hidden_from_git(kit, tmp_path, own):
    course = tmp_path / "course"
    course.mkdir()
    (course / own).write_text("mine")
    grading.assign(kit.write_lab(tmp_path / "tiny.ipynb"), course)
    ignored = [path.read_text() for path in course.glob(".gitignore")]
    assert ignored == (["mine"] if own == ".gitignore" else [])


@posix
def test_a_folder_of_format_1_is_closed_to_others(format_1):
    for path in Path("course").rglob("*"):
        path.chmod(0o755)
    grading.gradebook("course")
    assert open_to_others() == set()


@posix
def test_only_the_worksheets_are_open_to_others(kit, tmp_path, monkeypatch, no_kernel):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("email\ns1@example.org")
    mask = os.umask(0o022)
    try:
        grading.assign(
            kit.write_lab(Path(f"{LAB}.ipynb")), "course", roster="roster.csv", nbgrader=True
        )
        kit.answer(next(Path("course/worksheets").glob("*/*")), Path("inbox/s1.ipynb"), **kit.right)
        Path("course/grades.csv").write_text("my own")
        grading.grade(LAB, "inbox", "course")
        grading.gradebook("course", platform="moodle", out="all.csv")
    finally:
        os.umask(mask)
    assert Path("course/gradebook-moodle.csv").exists() and Path("course/replaced").exists()
    assert open_to_others() == {"worksheets"} and not Path("all.csv").stat().st_mode & 0o077


def test_records_keep_the_keys_of_format_2(kit, format_1):
    grading.gradebook("course", roster="export.csv")
    roster = json.loads(Path("course/records/roster.json").read_bytes())
    results = [json.loads(p.read_bytes()) for p in Path("course/records/results").glob("*/*")]
    items = [item for result in results for item in result["items"]]
    (earlier,) = (mark for item in items for mark in item["earlier_marks"].values())
    for stored, keys in [
        (roster, "format students others exports"),
        (roster["students"][0], "id name keys aliases participants"),
        (roster["exports"][0], "platform columns rows"),
        (
            results[0],
            "format student lab title version status file places saved notes trouble trouble_code "
            "arrived by_name doubt confined work run earlier items",
        ),
        (items[0], "id column title points written answer auto message mark comment earlier_marks"),
        (earlier, "mark comment answer"),
    ]:
        assert set(stored) == set(keys.split())


def test_an_unconfined_run_is_recorded_and_is_not_trusted_later(kit, assigned, no_kernel):
    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right)
    for flags, confined, runs in [(["--unconfined"], "no", 1), ([], "yes", 2), ([], "yes", 2)]:
        printed = kit.run("grade", "tiny", "inbox", "--out", "course", *flags)
        assert (kit.grades(Path("course"))["s1"]["confined"], len(no_kernel)) == (confined, runs)
        assert ("ran unconfined" in printed) == (confined == "no")


def test_a_machine_that_cannot_confine_grades_only_when_told_to(
    kit, assigned, no_kernel, monkeypatch
):
    def refuse():
        raise LabkitError("No confinement here.", code="cannot confine")

    monkeypatch.setattr("labkit.course.grading._grade.require_confinement", refuse)
    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right)
    assert "No confinement" in kit.run("grade", "tiny", "inbox", "--out", "course", status=2)
    assert not no_kernel and not Path("course/grades.csv").exists()
    assert grading.grade("tiny", "inbox", "course", unconfined=True).scores == {"tiny": {"s1": 5}}


def test_the_summary_fits_on_a_screen_and_the_file_has_everything(kit, assigned, no_kernel):
    Path("roster.csv").write_text("\n".join(["student", *(f"s{n}" for n in range(60))]))
    work = kit.answer(assigned, Path("inbox/s0.ipynb"), why="Because.")
    for n in range(1, 20):
        Path(f"inbox/s{n}.ipynb").write_text("{")
        shutil.copy(work, f"inbox/stranger {n}.ipynb")
    printed = kit.run("grade", "tiny", "inbox", "--out", "course", "--roster", "roster.csv")
    assert len(printed.splitlines()) <= 20 and "40 missing, 19 unreadable, 1 graded" in printed
    assert "Unmatched: stranger" in printed and str(Path("course/summary.txt")) in printed
    details = Path("course/summary.txt").read_text("utf-8")
    assert [details.count(word) for word in ("Unmatched", "unreadable", "missing")] == [19, 19, 40]
