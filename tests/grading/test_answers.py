"""All that a student wrote reaches the marker, and labkit check reads it as grading does."""

import copy
import json
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from labkit.course import read_lab, worksheet
from labkit.course.grading._handout.masters import read_master
from labkit.course.grading._intake.answers import as_handed_out, extract_answers
from labkit.course.grading._intake.notebooks import parse

RIGHT, WRONG = "def double(x):\n    return x * TWO", "def double(x):\n    return 0"


def place(notebook, name):
    return [cell.id for cell in notebook.cells].index(name)


def paste(name, source, offset=1):
    def edit(notebook):
        twin = copy.deepcopy(notebook.cells[place(notebook, name)])
        twin.id, twin.source = "pasted", source
        notebook.cells.insert(place(notebook, name) + offset, twin)

    return edit


def add_after(name, *cells):
    def edit(notebook):
        at = place(notebook, name) + 1
        notebook.cells[at:at] = cells

    return edit


@pytest.fixture
def extract(kit, assigned):
    def extract(edit, **answers):
        notebook = parse(kit.answer(assigned, Path("s1.ipynb"), edit=edit, **answers).read_bytes())
        graded = extract_answers(notebook, worksheet(read_master("tiny.ipynb")))
        assert extract_answers(notebook, as_handed_out(notebook)).text == graded.text
        return graded

    return extract


@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize("altered", [WRONG, "def double(x) oops", "what if (", "double = None"])
def test_the_original_cell_is_graded_and_an_altered_copy_is_noted(extract, offset, altered):
    found = extract(paste("double", altered, offset), double=RIGHT)
    assert found.text == {"double": RIGHT}
    assert found.notes == [
        "Exercise 1: double has 1 other version in a copy of its cell. Only the original cell "
        "counts."
    ]


def test_a_copy_counts_if_the_original_is_still_blank(extract):
    assert extract(paste("double", RIGHT)).text == {"double": RIGHT}


@pytest.mark.parametrize(
    ("first", "second"), [("FACTOR = 2", RIGHT), ("def double(x):", "    return x * TWO")]
)
def test_a_cell_that_was_split_is_joined(extract, first, second):
    found = extract(paste("double", second), double=first)
    assert (found.text, found.notes) == ({"double": f"{first}\n\n{second}"}, [])


def test_a_written_answer_that_runs_on_arrives_whole(extract):
    more = [new_markdown_cell("Two."), new_markdown_cell(""), new_raw_cell("Three.")]
    found = extract(add_after("why", *more, new_code_cell("4")), why="One.")
    assert found.text["why"] == "One.\n\nTwo.\n\nThree.\n\n```python\n4\n```" and not found.notes


def test_a_written_answer_under_the_question_is_found(extract):
    assert extract(add_after("third", new_markdown_cell("Up here."))).text == {"why": "Up here."}


def test_a_written_answer_is_found_in_the_question_or_in_place_of_its_cell(kit, assigned):
    def edit(notebook):
        notebook.cells[place(notebook, "third")].source += "\n\nIn here."
        notebook.cells[place(notebook, "why")] = new_markdown_cell("And here.")

    notebook = parse(kit.answer(assigned, Path("s1.ipynb"), edit=edit).read_bytes())
    found = extract_answers(notebook, worksheet(read_master("tiny.ipynb")))
    assert found.text == {"why": "In here.\n\nAnd here."}


def test_other_added_cells_are_pointed_out(extract):
    found = extract(add_after("double", new_code_cell(RIGHT), new_markdown_cell("See above.")))
    assert found.text == {}
    assert found.notes == ["Added to the notebook, and not part of any answer: cells 4 and 5."]


def test_check_and_the_grade_agree_on_an_altered_copy(kit, assigned):
    kit.answer(assigned, Path("inbox/s1.ipynb"), double=RIGHT, edit=paste("double", WRONG))
    checked = " ".join(kit.run("check", "inbox/s1.ipynb").split())
    kit.run("grade", "tiny", "inbox", "--out", "course")
    row = kit.grades(Path("course"))["s1"]
    assert "passed Exercise 1" in checked and row["exercise_1"] == "2"
    assert "Only the original cell counts" in row["notes"] and row["notes"] in checked


def strip(path):
    """Save a notebook as an editor does that keeps only each cell's kind and text."""
    cells = json.loads(path.read_text("utf-8"))["cells"]
    kept = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells]
    path.write_text(json.dumps({"cells": kept}))


@pytest.mark.parametrize(
    ("edit", "written"),
    [
        (None, "One."),
        (add_after("why", new_markdown_cell("Two.")), "One.\n\nTwo."),
        (add_after("double", new_code_cell("")), "One."),
        (add_after("double-check", new_code_cell(WRONG)), "One."),
    ],
)
def test_a_stripped_notebook_is_graded_as_it_was(kit, assigned, no_kernel, edit, written):
    strip(kit.answer(assigned, Path("inbox/s1.ipynb"), **kit.right, why="One.", edit=edit))
    assert "1 graded" in kit.run("grade", "tiny", "inbox", "--out", "course")
    assert no_kernel == [kit.right | {"why": written}]


def test_a_stripped_notebook_with_two_cells_for_one_answer_says_so(kit, assigned, no_kernel):
    strip(kit.answer(assigned, Path("inbox/s1.ipynb"), double=RIGHT, edit=paste("double", WRONG)))
    assert (
        "s1: unreadable. s1.ipynb: it has lost its metadata and cell ids, so it is unclear which "
        "cell answers 'Exercise 1: double'. Copy the answers into a fresh worksheet."
    ) in kit.run("grade", "tiny", "inbox", "--out", "course")


def test_a_stripped_notebook_keeps_its_version_and_personal_answer(
    kit, tmp_path, monkeypatch, no_kernel
):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("student\ns1\ns2")
    assign = ["assign", kit.write_lab(Path("1-9-tiny.ipynb")), "--out", "course"]
    assign += ["--roster", "roster.csv"]
    kit.run(*assign)
    answers = kit.right | {"labkit-personal": "my_answer = 0.5"}
    strip(kit.answer("course/worksheets/s1/1-9-tiny.ipynb", Path("inbox/s1.ipynb"), **answers))
    Path("inbox/s2.ipynb").write_text('{"cells": [{"cell_type": "code", "source": "TWO = 2"}]}')
    kit.write_lab(Path("1-9-tiny.ipynb"), visible="assert double(3) == 6")
    kit.run(*assign)
    printed = kit.run("grade", "1-9", "inbox", "--out", "course")
    assert no_kernel == [answers]
    assert "by the earlier version" in printed and "s2.ipynb: it is another notebook" in printed


def test_check_finds_the_answers_in_a_stripped_worksheet(kit, tmp_path):
    sheet, path = worksheet(read_lab("1-1")), tmp_path / "1-1-true-scores.ipynb"
    (written,) = (cell for cell in sheet.cells if cell.source == "YOUR ANSWER HERE")
    written.source = "Because."
    path.write_text(json.dumps(sheet))
    whole = kit.run("check", path)
    strip(path)
    assert "1 written" in whole and kit.run("check", path) == whole
    assert "original file name" in kit.run("check", path.rename(tmp_path / "a.ipynb"), status=2)
