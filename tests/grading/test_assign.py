"""What is handed out, what is kept, and which master grades whom."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_output

from labkit.course import grading

SECRETS = "SOLUTION|HIDDEN|31337|x \\* TWO|model answer|Remember to"


def test_the_worksheet_holds_no_secret_and_the_solutions_are_apart(assigned):
    assert list(assigned.parent.iterdir()) == [assigned]
    assert not re.search(SECRETS, assigned.read_text())
    solved = Path("course/solutions/tiny.ipynb").read_text()
    assert set(re.findall(SECRETS, solved)) == {"x * TWO", "model answer", "Remember to"}
    guide = Path("course/solutions/tiny-marking-guide.md").read_text()
    assert "The model answer." in guide and "Points: 9, of which you mark 4" in guide


def test_nothing_of_removed_text_reaches_students(kit, tmp_path, monkeypatch, no_kernel):
    monkeypatch.chdir(tmp_path)
    lab = nbformat.read(kit.write_lab(Path("tiny.ipynb")), as_version=4)
    lab.cells[0].source = "No title."
    lab.cells[4].source = "# SECRET remark\n### Part SECRET"
    lab.cells[5].source = "No heading."
    lab.cells[2].outputs = [new_output("stream", text="SECRET")]
    lab.metadata.widgets = {"state": "SECRET"}
    model = "BEGIN SOLUTION\n![](attachment:model.png)\nEND SOLUTION"
    lab.cells[-1].source = f'<img src="attachment:axes.png">\n{model}'
    lab.cells[-1].attachments = {"axes.png": {"image/png": "AXES"}}
    lab.cells[-1].attachments["model.png"] = {"image/png": "SECRET"}
    task = new_markdown_cell(
        "![](attachment:key%20words.png)\n"
        "BEGIN MARK SCHEME\n### Part SECRET\n![](attachment:key)\nEND MARK SCHEME",
        metadata={"nbgrader": {"grade_id": "draw", "task": True, "points": 1}},
        attachments={"key words.png": {"image/png": "QUESTION"}},
    )
    task.attachments.update({name: {"image/png": "SECRET"} for name in ("key", "deleted.png")})
    lab.cells.append(task)
    nbformat.write(lab, "tiny.ipynb")
    grading.assign("tiny.ipynb", "course", nbgrader=True)

    sheet = Path("course/worksheets/tiny.ipynb")
    assert re.findall("SECRET|AXES|QUESTION", sheet.read_text()) == ["AXES", "QUESTION"]
    source = nbformat.read("course/source/tiny/tiny.ipynb", as_version=4)
    source.cells[-1].source = ""  # nbgrader removes a mark scheme's text itself.
    assert re.findall("SECRET|AXES|QUESTION", nbformat.writes(source)) == ["AXES", "QUESTION"]
    solved = nbformat.read("course/solutions/tiny.ipynb", as_version=4)
    assert solved.cells[-2].attachments.keys() == {"axes.png", "model.png"}
    grading.grade("tiny", kit.answer(sheet, Path("s1.ipynb"), **kit.right), "course")
    assert "SECRET" not in Path("course/feedback/tiny/s1.html").read_text("utf-8")


@pytest.mark.parametrize("rest", [" width=400>", " />", ">"])
def test_a_picture_whose_address_has_no_quotes_is_kept(kit, assigned, rest):
    lab = nbformat.read("tiny.ipynb", as_version=4)
    lab.cells[0].source += f"\n<img src=attachment:axes.png{rest}"
    lab.cells[0].attachments = {"axes.png": {"image/png": "AXES"}}
    nbformat.write(lab, "tiny.ipynb")
    grading.assign("tiny.ipynb", "course")
    assert "AXES" in assigned.read_text()


def test_assigning_again_changes_nothing_and_never_loses_an_edit(kit, assigned):
    before = {path: path.read_bytes() for path in Path("course").rglob("*.*")}
    kit.run("assign", "tiny.ipynb", "--out", "course")
    assert {path: path.read_bytes() for path in Path("course").rglob("*.*")} == before
    assigned.write_text("my edit")
    kit.run("assign", "tiny.ipynb", "--out", "course")
    assert Path("course/replaced/worksheets/tiny.1.ipynb").read_text() == "my edit"


def test_each_worksheet_is_graded_by_its_own_version_unless_told_otherwise(kit, assigned):
    kit.answer(assigned, Path("inbox/early.ipynb"), double="def double(x): return abs(2 * x)")
    stricter = kit.write_lab(Path("tiny.ipynb"), hidden="assert double(-1) == -2")
    kit.run("assign", stricter, "--out", "course")
    stricter.unlink()
    assert "earlier version" in kit.run("grade", "tiny", "inbox", "--out", "course")
    assert kit.grades(Path("course"))["early"]["score"] == "2"
    printed = kit.run("grade", "tiny", "inbox", "--out", "course", "--latest")
    assert "early's score has moved: exercise_1 from 2/2 to 0/2." in printed
    assert "Given the earlier version" in printed and "Graded by" not in printed
    assert kit.grades(Path("course"))["early"]["score"] == "0"


def revise(kit, *changes, **options):
    """Edit the lab, and assign it again."""
    lab = kit.write_lab(Path("tiny.ipynb"), **options)
    for old, new in changes:
        assert old in lab.read_text()
        lab.write_text(lab.read_text().replace(old, new))
    return kit.run("assign", lab, "--out", "course")


def test_a_lab_can_be_rehearsed_again_once_it_is_mended(kit, assigned):
    for visible, score in [("assert double(2) == 5", "3"), ("assert double(2) == 4", "5")]:
        revise(kit, visible=visible)
        for folder in ("solutions", "worksheets"):
            printed = kit.run("grade", "tiny", f"course/{folder}/tiny.ipynb", "--out", "course")
            assert "Unmatched" not in printed
        assert kit.grades(Path("course"))["solutions"]["score"] == score


CUBES = [("x * x", "x**3"), ("== 9", "== 27"), ("== 144", "== -1728")]
REVISIONS = {
    "question": [*CUBES, ("2: square", "2: square\\n\\nMake it a cube.")],
    "stub": [("square(x)", "square(x, power)"), ("square(-12)", "square(-12, 2)")],
    "replaced": [("square", "cube"), *CUBES, ('"points": 3', '"points": 7')],
}


@pytest.mark.parametrize("revision", REVISIONS)
def test_latest_corrects_a_test_and_leaves_a_changed_question_as_it_was_given(
    kit, assigned, revision
):
    # The helper comes second, and is no name that the new version has lost.
    double = "def double(x): return twice(x)\ndef twice(x): return abs(2 * x)"
    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right)
    kit.answer(assigned, Path("inbox/s2.ipynb"), square=kit.right["square"], double=double)
    renumbered = ("Exercise 1", "Exercise 4")
    printed = revise(kit, *REVISIONS[revision], renumbered, hidden="assert double(-1) == -2")
    assert "in the questions of exercise_2. " in printed
    for _ in range(2):
        assert grading.grade("tiny", "inbox", "course", latest=True).scores == {
            "tiny": {"s1": 5, "s2": 3}
        }
    row = kit.grades(Path("course"))["s1"]
    assert row["max_score"] == "9" and "as it was handed out: exercise_2." in row["notes"]
    grading.grade("tiny", "inbox", "other", assigned="course", latest=True)
    assert kit.grades(Path("other"))["s1"]["score"] == "5"


def test_latest_does_not_fail_an_answer_that_uses_what_its_own_version_gave(kit, assigned):
    square = "def square(x): return double(x) * x / 2"
    kit.answer(assigned, Path("inbox/s1.ipynb"), double=kit.right["double"], square=square)
    for change in [("TWO", "PAIR"), ("double", "twice")]:
        revise(kit, change)
        assert grading.grade("tiny", "inbox", "course", latest=True).scores == {"tiny": {"s1": 5}}


def test_latest_applies_a_correction_to_the_labs_own_code_and_to_a_tests_points(kit, assigned):
    revise(kit, ("TWO = 2", "TWO = 3"))
    kit.answer(assigned, Path("inbox/s1.ipynb"), square="def square(x): return x**TWO")
    revise(kit, ('"points": 3', '"points": 6'))
    assert grading.grade("tiny", "inbox", "course").scores == {"tiny": {"s1": 0}}
    assert grading.grade("tiny", "inbox", "course", latest=True).scores == {"tiny": {"s1": 6}}


@pytest.mark.parametrize("revision", REVISIONS)
def test_with_no_master_of_its_own_a_changed_question_waits_for_a_mark(kit, assigned, revision):
    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right)
    revise(kit, *REVISIONS[revision])
    grading.grade(Path("tiny.ipynb"), "inbox", "other", latest=True)
    row = kit.grades(Path("other"))["s1"]
    assert [row["exercise_1"], row["exercise_2"]] == ["2", ""]


def test_a_worksheet_that_has_lost_its_stamp_is_graded_by_the_version_it_reads_as(kit, assigned):
    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right, edit=lambda n: n.metadata.clear())
    revise(kit, *REVISIONS["question"])
    assert grading.grade("tiny", "inbox", "course").scores == {"tiny": {"s1": 5}}


def test_each_assigned_version_keeps_its_solutions_and_their_edits(kit, assigned, no_kernel):
    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right)
    guide, solved = (Path("course/solutions", n) for n in ("tiny-marking-guide.md", "tiny.ipynb"))
    guide.write_text(f"{guide.read_text()}Half marks for effort.")
    before = {path.name: path.read_text() for path in (guide, solved)}
    version = nbformat.read(assigned, as_version=4).metadata.labkit.version
    earlier = Path("course/solutions/earlier", version)
    for model in ("A second answer.", "A second answer.", "A third answer."):
        printed = revise(kit, ("The model answer.", model))
        assert f"tiny has changed since you assigned version {version}." in printed
        assert f"marking guide are in {earlier}." in printed and model in guide.read_text()
        assert {path.name: path.read_text() for path in earlier.iterdir()} == before
    assert len(list(earlier.parent.iterdir())) == 2 and not Path("course/replaced").exists()
    printed = kit.run("grade", "tiny", "inbox", "--out", "course")
    assert f"(mark by {earlier / guide.name}): s1." in printed


def test_an_upgrade_that_changes_a_lab_leaves_its_kept_master_in_use(kit, tmp_path, no_kernel):
    course = tmp_path / "course"
    kit.run("assign", kit.write_lab(tmp_path / "1-1-true-scores.ipynb"), "--out", course)
    kit.answer(course / "worksheets/1-1-true-scores.ipynb", tmp_path / "in/s1.ipynb", **kit.right)
    kit.run("grade", "1-1", tmp_path / "in", "--out", course)
    assert (kit.grades(course)["s1"]["max_score"], kit.grades(course)["s1"]["notes"]) == ("9", "")


def test_a_version_that_was_never_assigned_is_graded_with_a_note(kit, assigned, no_kernel):
    def restamp(notebook):
        notebook.metadata.labkit.version = "../other"

    kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right, edit=restamp)
    assert "was not assigned here" in kit.run("grade", "tiny", "inbox", "--out", "course")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"grade_id": "square"', '"grade_id": "double"', "two cells have the grade id double"),
        ('"grade_id": "square"', '"grade_id": ""', "cell 7 has no grade id"),
        ('"points": 3', '"points": "3"', "square-check needs points"),
        ('"points": 3', '"points": -3', "square-check needs points"),
        ("### END HIDDEN TESTS", "", "do not pair up"),
        ("TWO = 2", "### BEGIN SOLUTION", "not marked as an answer"),
        ("assert square(3) == 9", "### AUTOTEST square(3)", "uses AUTOTEST"),
        ('"nbgrader"', '"other"', "no cell that carries points"),
    ],
)
def test_a_faulty_notebook_is_refused_before_anything_is_written(kit, tmp_path, old, new, message):
    lab = kit.write_lab(tmp_path / "tiny.ipynb")
    lab.write_text(lab.read_text().replace(old, new))
    assert message in kit.run("assign", "1-1", lab, "--out", tmp_path / "course", status=2)
    assert not (tmp_path / "course").exists()


def test_a_worksheet_cannot_be_used_as_a_master(kit, assigned):
    assert "is a worksheet" in kit.run("grade", assigned, assigned, "--out", "course", status=2)


def test_an_exercise_that_has_changed_since_a_worksheet_was_made_is_not_failed(kit, assigned):
    wrong = {"double": kit.right["double"], "square": "def square(x): return x"}
    kit.answer(assigned, Path("inbox/s1.ipynb"), **wrong)
    new = kit.write_lab(Path("new/tiny.ipynb"), visible="assert double([2], by=3) == [6]")
    new.write_text(new.read_text().replace('"second"', '"anew"'))
    grading.assign("new/tiny.ipynb", "other")
    for latest, expected in [(False, ["", "0"]), (True, ["0", "0"])]:
        grading.grade("tiny", "inbox", "other", latest=latest)
        row = kit.grades(Path("other"))["s1"]
        assert [row["exercise_1"], row["exercise_2"]] == expected
        assert "Added to the notebook" not in row["notes"]
        assert ("no score" in kit.rows(Path("other/gradebook.csv"))[0]["notes"]) != latest
