"""What a cell of a source notebook is for, and its text with or without the secret parts.

The metadata and the markers are nbgrader's, so any nbgrader notebook can be read this way.
"""

import ast
import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from nbformat import NotebookNode

from labkit._core import syntax
from labkit.errors import LabkitError

WRITTEN_BLANK = "YOUR ANSWER HERE"


def is_answer(cell: NotebookNode) -> bool:
    """Is this a cell that the learner fills in, with code or with prose?"""
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def is_check(cell: NotebookNode) -> bool:
    """Is this a code cell that tests an answer and carries its points?"""
    graded = cell.metadata.get("nbgrader", {}).get("grade")
    return bool(graded) and cell.cell_type == "code" and not is_answer(cell)


def grade_id(cell: NotebookNode) -> str:
    """Return the name by which nbgrader knows the cell, or an empty string."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def is_blank(text: str) -> bool:
    """Is this answer empty, or does it hold only what a worksheet puts in place of one?"""
    return not text.replace(WRITTEN_BLANK, "").strip()


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Does the cell carry this tag?"""
    return tag in cell.metadata.get("tags", [])


def handed_out(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    """Leave out the remarks on solutions, and the assertions on the lab's headline results."""
    return [cell for cell in cells if not (has_tag(cell, "solution") or has_tag(cell, "headline"))]


def answer_texts(notebook: NotebookNode) -> dict[str, str]:
    """Return the text of each answer cell, by its grade id. A worksheet's are its blanks."""
    return {grade_id(cell): cell.source for cell in notebook.cells if is_answer(cell)}


def public_text(cell: NotebookNode, *, checked_by: str = "") -> str:
    """Return the cell as a learner gets it: answers blanked and hidden tests removed.

    ``checked_by`` is the code that will test the answer. A variable that the solution sets and
    that code reads becomes ``name = ...``, so that the blank cell runs without an error.
    """
    text = _without_tests(cell.source)
    if not is_answer(cell):
        if "BEGIN SOLUTION" in text:
            raise LabkitError(
                f"The cell that begins {text[:40]!r} holds a solution but is not marked as an "
                "answer in its nbgrader metadata."
            )
        return text

    def blank(indent: str, lines: list[str]) -> list[str]:
        if cell.cell_type != "code":
            return [WRITTEN_BLANK]
        if indent:
            return [f"{indent}# YOUR CODE HERE", f"{indent}raise NotImplementedError"]
        wanted = set(re.findall(r"\w+", checked_by))
        names = [name for name in bound_names("\n".join(lines)) if name in wanted]
        return ["# YOUR CODE HERE", *(f"{name} = ..." for name in names)]

    if "BEGIN SOLUTION" not in text:
        return "\n".join(blank("", text.splitlines()))
    return _replace(text, "SOLUTION", blank)


def solved_text(cell: NotebookNode) -> str:
    """Return the cell with its solution in place, and no markers or hidden tests."""
    return _replace(_without_tests(cell.source), "SOLUTION", lambda _, lines: lines)


def drop_uncited(cell: NotebookNode, text: str) -> None:
    """Remove each picture attached to a cell, unless ``text``, the part shown, cites it."""
    spellings = f"{text}\n{unquote(text)}"
    cited = {
        name: data
        for name, data in cell.pop("attachments", {}).items()
        if re.search(rf"""(?m)attachment:{re.escape(name)}\s*([)/>"']|\w+=|$)""", spellings)
    }
    if cited:
        cell["attachments"] = cited


def bound_names(code: str) -> list[str]:
    """List the variables and functions that the code's top-level statements define."""
    try:
        statements = syntax.parse(code)
    except SyntaxError:  # An instructor's notebook may use magics, which are not Python.
        return []
    names = []
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.append(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names += [
                node.id
                for target in targets
                for node in ast.walk(target)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            ]
    return list(dict.fromkeys(names))


def _without_tests(text: str) -> str:
    for region in ("HIDDEN TESTS", "MARK SCHEME"):
        text = _replace(text, region, lambda *_: [])
    return text


def _replace(text: str, region: str, fill: Callable[[str, list[str]], list[str]]) -> str:
    """Replace each marked region by ``fill(indent of its marker, its lines)``."""
    kept: list[str] = []
    inside: list[str] | None = None
    indent = ""
    unpaired = f"The BEGIN {region} and END {region} markers do not pair up in {text[:40]!r}."
    # splitlines() would also split at a form feed or U+2028 inside a string.
    for line in re.split(r"\r\n?|\n", text):
        if f"BEGIN {region}" in line:
            if inside is not None:
                raise LabkitError(unpaired)
            inside, indent = [], line[: len(line) - len(line.lstrip())]
        elif f"END {region}" in line:
            if inside is None:
                raise LabkitError(unpaired)
            kept += fill(indent, inside)
            inside = None
        else:
            (kept if inside is None else inside).append(line)
    if inside is not None:
        raise LabkitError(unpaired)
    return "\n".join(kept).rstrip()
