"""The parts of docs/writing-a-lab.md that a program can check."""

import ast
import re
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from book._ext.stored import sets_used
from labkit import LabkitError, agents
from labkit.course import lab_paths, read_lab, worksheet
from labkit.course._notebooks.cells import bound_names, has_tag, is_answer, is_check


@pytest.fixture(params=lab_paths())
def lab(request):
    return read_lab(request.param)


def prose(lab):
    return "\n".join(cell.source for cell in lab.cells if cell.cell_type == "markdown")


def teaching_code(lab):
    return [c for c in lab.cells if c.cell_type == "code" and not (is_answer(c) or is_check(c))]


def test_it_is_a_valid_nbgrader_notebook_with_no_outputs_unless_its_data_is_public(lab):
    nbformat.validate(lab)
    MetadataValidator().validate_nb(lab)
    assert lab.metadata.kernelspec.name == "python3"
    assert not any(cell.get("execution_count") for cell in lab.cells)
    assert sets_used(lab) or not any(cell.get("outputs") for cell in lab.cells)


def test_it_imports_only_what_a_plain_install_brings(lab):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    declared = {re.match(r"[\w-]+", line)[0] for line in project["project"]["dependencies"]}
    code = "\n".join(cell.source for cell in lab.cells if cell.cell_type == "code")
    imported = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    # IPython comes with ipykernel, and mpl_toolkits with Matplotlib.
    assert imported - sys.stdlib_module_names <= declared | {"labkit", "IPython", "mpl_toolkits"}


def test_it_has_the_standard_sections_in_plain_markdown(lab):
    text = prose(lab)
    assert text.startswith("# ")
    for part in [
        "**Time:**",
        "**Builds on:**",
        "> **Predict.**",
        "## What to remember",
        "## Where this stops holding",
        "## On your own data",
        "**Write it up.**",
    ]:
        assert part in text
    assert not re.search(r"^(```|:::)\{|\{[\w:]+\}`", text, re.MULTILINE)


def test_it_asserts_its_headline(lab):
    assert any(has_tag(cell, "headline") and "assert " in cell.source for cell in lab.cells)


def test_it_has_code_exercises_and_a_marked_written_one(lab):
    answers = [cell for cell in lab.cells if is_answer(cell)]
    written = [cell for cell in answers if cell.cell_type == "markdown"]
    assert len(answers) >= 3 and written and len(written) < len(answers)
    for cell in written:
        assert f"**Marking guide** ({cell.metadata.nbgrader.points:g} point" in cell.source


def test_hidden_tests_require_the_visible_check_and_add_to_it(lab):
    for cell in filter(is_check, lab.cells):
        hidden = re.search(r"BEGIN HIDDEN TESTS\n(.*)### END", cell.source, re.DOTALL)[1].strip()
        assert hidden.startswith("check.require()\n")


def test_teaching_cells_use_nothing_that_an_answer_defines(lab):
    answered = {
        name
        for cell in lab.cells
        if is_answer(cell) and cell.cell_type == "code"
        for name in bound_names(cell.source)
    }
    used = {
        node.id
        for cell in teaching_code(lab)
        for node in ast.walk(ast.parse(cell.source))
        if isinstance(node, ast.Name)
    }
    assert not answered & used


def test_figures_go_one_to_a_cell_through_the_calls_that_demand_alt_text(lab):
    counts = [
        len(re.findall(r"\bplotting\.show\(|\bslider\(", c.source)) for c in teaching_code(lab)
    ]
    assert max(counts) == 1
    assert not any(re.search(r"pyplot|\binteract\b", cell.source) for cell in teaching_code(lab))


def test_the_worksheet_keeps_no_secret(lab):
    sheet = worksheet(lab)
    nbformat.validate(sheet)
    assert not re.search(
        'BEGIN SOLUTION|END SOLUTION|HIDDEN TESTS|check.require|Marking guide|"mistakes"',
        nbformat.writes(sheet),
    )
    assert "stored" not in sheet.metadata.labkit
    assert not any(cell.get("outputs") for cell in sheet.cells)
    blanks = {cell.id: cell.source for cell in sheet.cells}
    for cell in filter(is_answer, lab.cells):
        assert "YOUR" in blanks[cell.id]


@pytest.mark.parametrize("name", [n for n in lab_paths() if "RECORDING = " in str(read_lab(n))])
def test_a_recording_of_another_study_is_refused_and_not_misread(name):
    code = "\n".join(cell.source for cell in teaching_code(read_lab(name)))
    loads = re.findall(r"agents\.load_recording\(\w*RECORDING[^)]*\)", code)
    assert loads
    for load in loads:
        wrong = re.sub(r"\w*RECORDING(\[.*\])?", "'bug-jury'", load)
        with pytest.raises(LabkitError, match="a recording of the study 'bug-jury'"):
            eval(wrong, {"agents": agents})
