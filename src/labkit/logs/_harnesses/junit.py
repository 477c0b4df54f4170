"""JUnit XML, from pytest or any other runner. A test that crashed or was skipped has no score."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

from junitparser import Attr, Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase, TestSuite

from labkit._core.words import count
from labkit.errors import LabkitError
from labkit.logs._log import Log, Row, choose, contents, unfinished

Names = tuple[str, ...]

_NODES_TOTALS = re.compile(rb"<!-- (suites|fail|cancelled) (\d{1,9}) -->")


class _Case(TestCase):
    # GoogleTest marks a disabled test with this alone.
    status = Attr()


def read(path: Path, scorers: Sequence[str]) -> list[Log]:
    data = contents(path)
    if b"<!ENTITY" in data.replace(b"\0", b"").partition(b"<testsuite")[0]:
        raise LabkitError(f"{path} defines XML entities, which labkit does not expand.")
    try:
        root = JUnitXml.fromfile(io.BytesIO(data))
    except JUnitXmlError as error:
        raise ValueError(error) from error
    # Node puts a test that is in no suite at the root, and gives every test the same class.
    top = TestSuite.fromelem(root)  # type: ignore[no-untyped-call]
    found = list(_walk(path, top, (), top.name or ""))
    if found and all(row.error == "collection failure" for _, row in found):
        raise LabkitError(f"{path} holds no results: pytest could not collect {found[0][1].task}.")
    if totals := {name: int(number) for name, number in _NODES_TOTALS.findall(data)}:
        _check_nodes_totals(path, top, totals)
    homes = Counter(task for task, _ in {(row.task, suites) for suites, row in found})
    rows = [
        row._replace(task="::".join([*suites, row.task])) if homes[row.task] > 1 else row
        for suites, row in found
    ]
    log = Log(path, "JUnit", None, choose(path, ["passed"], scorers), rows)
    _number_namesakes(log)
    return [log]


def _walk(path: Path, suite: TestSuite, names: Names, runner: str) -> Iterator[tuple[Names, Row]]:
    """Give each test with the names of the suites that it is in."""
    cases = list(suite.iterchildren(_Case))  # type: ignore[no-untyped-call]
    if not all(case.name or case.classname for case in cases):
        raise unfinished(path, "it has a test with no name")
    rows = [_row(case, names[-1] if names else "") for case in cases]
    # pytest leaves a test's earlier attempts out of its count.
    if "pytest" in (suite.name, runner.removesuffix(" tests")) and len(rows) != suite.tests:
        rows = _last_attempts(rows)
    if runner == "jest tests" and rows:
        passed = max(suite.tests - suite.failures - suite.errors - suite.skipped, 0)
        if (todo := sum(row.score == 1 for row in rows) - passed) > 0:
            raise LabkitError(
                f"{path} lists {count(todo, 'test')} that never ran among its passes, as "
                "jest-junit does with test.todo, and does not say which. Use test.skip instead."
            )
    yield from ((names, row) for row in rows)
    for inner in suite.iterchildren(TestSuite):  # type: ignore[no-untyped-call]
        yield from _walk(path, inner, (*names, inner.name) if inner.name else names, runner)


def _last_attempts(rows: list[Row]) -> list[Row]:
    """With --reruns, a failed attempt looks like a pass. An error in teardown follows a failure."""
    last: dict[str, Row] = {}
    for row in rows:
        if row.task not in last or last[row.task].score != 0:
            last[row.task] = row
    return list(last.values())


def _number_namesakes(log: Log) -> None:
    """Tell apart tests that share a title, unless most were run as often, as repeats are."""
    counts = Counter(row.task for row in log.rows)
    usual, n_usual = max(Counter(counts.values()).items(), key=itemgetter(1), default=(1, 0))
    if len(counts) == len(log.rows) or (usual > 1 and n_usual > max(len(counts) / 2, 1)):
        return
    seen: Counter[str] = Counter()
    for place, row in enumerate(log.rows):
        seen[row.task] += 1
        if seen[row.task] > 1:
            log.rows[place] = row._replace(task=f"{row.task} #{seen[row.task]}")
    log.notes.append(
        f"{log.path.name}: took cases that share a title, such as {counts.most_common(1)[0][0]!r}, "
        "for different tests, and numbered them in order."
    )


def _check_nodes_totals(path: Path, top: TestSuite, totals: dict[bytes, int]) -> None:
    """Refuse a file that may hide a failure, since a test with subtests is given no outcome."""
    marked, *groups = _failures(top)
    stated = totals.get(b"fail", 0) + totals.get(b"cancelled", 0)
    # A group fails with any test inside it. Node counts that too, unless it is one of its suites.
    parents = max(sum(map(bool, groups)) - totals.get(b"suites", 0), 0)
    if stated > marked + parents and not all(groups):
        raise LabkitError(
            f"Node counted {count(stated, 'failure')}, but {path} marks {marked:,}. It leaves out "
            "a test that fails after its subtests pass, and this file may have one. Group tests "
            "with describe(), and not as subtests."
        )


def _failures(suite: TestSuite) -> list[int]:
    """Count the failed tests in a suite, and then in each suite within it."""
    cases = suite.iterchildren(_Case)  # type: ignore[no-untyped-call]
    inner = list(map(_failures, suite.iterchildren(TestSuite)))  # type: ignore[no-untyped-call]
    own = sum(_row(case, "").score == 0 for case in cases)
    return [own + sum(counts[0] for counts in inner), *chain.from_iterable(inner)]


def _row(case: _Case, suite: str) -> Row:
    task = "::".join(filter(None, [case.classname or suite, case.name]))
    messages = {type(result): result.message for result in case.result}
    # Node runs a test that is still to do, and marks it as failed as well as skipped.
    is_todo = any(isinstance(result, Skipped) and result.type == "todo" for result in case.result)
    if Failure in messages and not is_todo:
        return Row(task, 0.0)
    if Error in messages:
        return Row(task, None, "error", messages[Error] or "error")
    skipped = Skipped in messages or case.status in ("notrun", "disabled", "skipped")
    return Row(task, None, "skipped") if skipped else Row(task, 1.0)
