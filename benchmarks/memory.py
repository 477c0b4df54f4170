"""The memory that a whole report needs, on large simulated files."""

import json
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from measure import script_peak

from labkit._tables import limits

Maker = Callable[[int], dict[str, object]]

MOST_TIMES = 5
# What is left of 2 GB once the operating system has its share.
MOST_MEGABYTES = 1700
LINES = limits.MOST["lines"]

_TRANSCRIPT = "The agent read the file, ran the tests and wrote a patch. " * 30


def _bit(i: int) -> int:
    return i * 2_654_435_761 >> 13 & 1


def _run(i: int) -> dict[str, object]:
    task, system = f"repository__task-{i // 12:07}", f"system-{i % 4}"
    return {"task": task, "system": system, "run": i // 4 % 3, "score": _bit(i)}


def _csv(n: int, row: Maker) -> Iterable[str]:
    yield ",".join(row(0))
    yield from (",".join(map(str, row(i).values())) for i in range(n))


def _json_lines(n: int, row: Maker) -> Iterable[str]:
    return (json.dumps(row(i), ensure_ascii=False) for i in range(n))


def _json(n: int, row: Maker) -> Iterable[str]:
    yield from (("," if i else "[") + line for i, line in enumerate(_json_lines(n, row)))
    yield "]"


def _long(i: int) -> dict[str, object]:
    return _run(i) | {"transcript": f"{i} {_TRANSCRIPT.replace(',', '')}"}


def _handed(i: int) -> dict[str, object]:
    costs = {"work_cost": 10 + i % 977, "handoff_cost": _bit(i) * (5 + i % 89)}
    return {"item": f"item-{i}", "escalated": _bit(i), **costs}


def _compared(i: int) -> dict[str, object]:
    first, second = f"system-{i % 20}", f"system-{(i + 1 + i // 20 % 19) % 20}"
    return {"first": first, "second": second, "winner": first if _bit(i) else second}


def _judged(i: int) -> dict[str, object]:
    words = "fail", "pass"
    truth = "" if i % 10 else words[_bit(i) ^ (i % 70 == 0)]
    return {"item": f"item-{i}", "verdict": words[_bit(i)], "truth": truth}


def _voted(i: int) -> dict[str, object]:
    item, slip = i // 3, _bit(i) * _bit(i // 2)
    answers = {"vote": "ABCD"[(item + slip) % 4], "truth": "ABCD"[item % 4]}
    return {"item": f"item-{item}", "juror": f"juror-{i % 3}", **answers}


def _rated(i: int) -> dict[str, object]:
    return {"unit": f"unit-{i // 3}", "rater": f"rater-{i % 3}", "score": 1 + i // 3 % 4 + _bit(i)}


def _own_task(i: int) -> dict[str, object]:
    return {"task": f"repository-{i}", "score": _bit(i)}


def _timed(i: int) -> dict[str, object]:
    return _handed(i) | {"work_cost": f"{10 + i * 0.001:.3f}"}


def _long_id(i: int) -> dict[str, object]:
    return _handed(i) | {"item": str(uuid.UUID(int=i))}


def _emoji(i: int) -> dict[str, object]:
    return _run(i) | {"transcript": f"{i} {_TRANSCRIPT}🎉"}


class File(NamedTuple):
    """A file for one kind of report."""

    kind: str
    write: Callable[[int, Maker], Iterable[str]]
    row: Maker
    n_rows: int = 1_000_000


FILES = {
    "Scores": File("scores", _csv, _run),
    "Scores with transcripts": File("scores", _csv, _long, 110_000),
    "Scores, JSON Lines": File("scores", _json_lines, _run),
    "Scores, one JSON document": File("scores", _json, _run),
    "Verdicts": File("verdicts", _csv, _compared),
    "Votes": File("votes", _csv, _voted),
    "Scores, a task on each row": File("scores", _csv, _own_task),
    "Ratings": File("ratings", _csv, _rated),
    "A judge, a short id on each row": File("judge", _csv, _judged),
    "The same, as one JSON document": File("judge", _json, _judged),
    "A ledger, a short id on each row": File("ledger", _csv, _handed),
    "A ledger, no two costs alike": File("ledger", _csv, _timed),
    "A ledger, a UUID on each of the most lines": File("ledger", _csv, _long_id, LINES),
    "One JSON document, an emoji in each transcript": File("scores", _json, _emoji, 108_000),
}

# Only Linux holds every allocation to this limit.
_CHILD = """
import resource, sys
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000, 2_000_000_000))
from labkit import report
getattr(report, sys.argv[1])(sys.argv[2]).to_html()
"""


def peak(kind: str, path: Path) -> float:
    """Return the peak size in megabytes of a process that writes a file's report within 2 GB."""
    return script_peak(_CHILD, kind, path)
