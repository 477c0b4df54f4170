"""Tell which harness wrote a file, and read it or refuse it."""

import gc
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from labkit._tables.files import BAD_GZIP, opened, unpacked
from labkit.errors import LabkitError
from labkit.logs._harnesses import (
    harbor,
    inspect_ai,
    junit,
    lm_eval,
    promptfoo,
    swe_bench,
    tau_bench,
    terminal_bench,
)
from labkit.logs._log import Log

Reader = Callable[[Path, Sequence[str]], list[Log]]

_SUFFIXES = {".eval", ".json", ".jsonl", ".trx", ".xml"}
_OPENING_BYTES = 1_000_000
_KEY = re.compile(rb'"([\w-]{1,40})"\s*:')
_XML_END = re.compile(rb"(</[^<>]*|/|--)>\s*\Z")
# A failed download leaves a page of HTML, or a storage service's <Error>, under the log's name.
_WEB_PAGE = re.compile(
    rb"[^<{\[]*(?:<[?!](?!doctype)[^>]*>\s*)*<(?:!doctype\s+)?(?:html|head|body|error)[\s>]",
    re.IGNORECASE,
)
# A JSON file is known by the keys near its start, so that one which was cut short is known too.
_JSON: list[tuple[str, str, Reader]] = [
    ("Inspect", "eval status run_id task_id", inspect_ai.read_json),
    ("Inspect", "eval task_version run_id task_id", inspect_ai.read_json),
    ("Inspect", "eval status task model samples epoch", inspect_ai.read_json),
    ("lm-evaluation-harness", "doc_id filtered_resps", lm_eval.read_samples),
    ("lm-evaluation-harness", "doc_id filter metrics", lm_eval.read_samples),
    ("lm-evaluation-harness", "results versions n-shot", lm_eval.read_results),
    ("promptfoo", "results testIdx promptIdx", promptfoo.read),
    ("promptfoo", "results evalId", promptfoo.read),
    ("promptfoo", "results provider vars success namedScores", promptfoo.read),
    # Terminal-Bench's file also has SWE-bench's lists of ids, with an entry for each attempt.
    ("Terminal-Bench", "results task_id is_resolved", terminal_bench.read),
    ("SWE-bench", "resolved_ids total_instances", swe_bench.read),
    ("SWE-bench", "resolved_ids unresolved_ids", swe_bench.read),
    ("Harbor", "n_total_trials stats", harbor.read),
    ("tau-bench", "task_id reward trial", tau_bench.read),
    ("tau-bench", "task_id reward traj", tau_bench.read),
]
# These would pass for plain tables, and be misread: the reason is what a conversion must allow for.
_REFUSED = [
    ("AlpacaEval", "generator_1 generator_2 preference", "Its preference runs from 1 to 2"),
    ("Arena-Hard", "games judgment", "Its second game swaps the two answers"),
    ("MT-Bench", "question_id judgment turn", "Its score is -1 where the grading failed"),
    ("MT-Bench", "question_id g1_winner g2_winner", "Each row holds two games"),
    ("HELM", "instance_id train_trial_index stats", "Each row holds many metrics"),
    ("OpenAI Evals", "spec completion_fns eval_name", "Its rows are events of several kinds"),
    ("tau2-bench", "simulations reward_info", "Its rewards are nested in each simulation"),
    ("promptfoo, as JSON Lines", "testIdx promptIdx", "Only its .json output has the totals"),
    ("SWE-bench's leaderboard", "no_generation resolved", "It does not list the failures"),
    ("one Harbor trial", "trial_uri task_checksum", "The job's folder holds all of them"),
]
_XML_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_XML_ROOT = re.compile(rb"<([A-Za-z][\w.:-]*)")
# Test results that are not JUnit's: the roots of NUnit 3 and 2, xUnit.net, TRX and TestNG, and
# the marks of Robot Framework, CTest and the many formats that have a test case.
_OTHER_ROOTS = {b"test-run", b"test-results", b"assemblies", b"TestRun", b"testng-results"}
_OTHER_TESTS = re.compile(rb"<(?:robot generator=|Test Status=|[Tt]est-?[Cc]ase[\s/>])")


def read_file(path: Path, scorers: Sequence[str]) -> list[Log]:
    """Read a harness's file. Any other gives nothing."""
    if not (known := _recognise(path)):
        return []
    harness, reader = known
    try:
        with _no_collection():
            logs = reader(path, scorers)
    except LabkitError:
        raise
    except (LookupError, TypeError, AttributeError) as error:
        raise LabkitError(
            f"{path} looks like a file of {harness}'s, but is not laid out as one ({error!r}).",
            code="damaged",
        ) from error
    except (ValueError, SyntaxError, RecursionError, OverflowError, *BAD_GZIP) as error:
        raise LabkitError(
            f"{path}, a file of {harness}'s, is cut off or damaged: {error}.", code="damaged"
        ) from error
    if not all(log.rows for log in logs):
        raise LabkitError(f"{path} holds no runs.", code="empty")
    return logs


@contextmanager
def _no_collection() -> Iterator[None]:
    """Parsed JSON has no cycles, and searching it for them takes much of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _suffix(path: Path) -> str:
    return unpacked(path).suffix.lower()


def _opening(path: Path) -> bytes:
    try:
        with opened(path) as file:
            return file.read(_OPENING_BYTES)
    except BAD_GZIP as error:
        raise LabkitError(f"{path} is cut off or damaged: {error}.", code="damaged") from error


def _recognise(path: Path) -> tuple[str, Reader] | None:
    if _suffix(path) not in _SUFFIXES:
        return None
    if not (opening := _opening(path).replace(b"\0", b"")).strip():
        raise LabkitError(f"{path} is empty.", code="empty")
    if _suffix(path) == ".eval":
        return "Inspect", inspect_ai.read_archive
    if _suffix(path) in (".trx", ".xml") and _is_junit(path, opening):
        return "JUnit", junit.read
    keys = {key.decode() for key in _KEY.findall(opening)}
    for harness, needed, reason in _REFUSED:
        if keys >= set(needed.split()) and not keys & {"results", "eval", "n_total_trials"}:
            raise LabkitError(
                f"{path} is from {harness}, which labkit does not read. {reason}. Make a table "
                "with the columns task, system and score.",
                code="other-harness",
            )
    for harness, needed, reader in _JSON:
        if keys >= set(needed.split()):
            return harness, reader
    return None


def _is_junit(path: Path, opening: bytes) -> bool:
    """Refuse results in another form of XML, whose tests would be missing from a verdict."""
    text = _XML_COMMENT.sub(b"", opening)
    root = found[1] if (found := _XML_ROOT.search(text)) else b""
    if root in (b"testsuite", b"testsuites"):
        return True
    if root in _OTHER_ROOTS or _OTHER_TESTS.search(text):
        raise LabkitError(
            f"{path} holds test results that are not JUnit XML, which is the only XML that labkit "
            "reads. Have the runner write JUnit XML, and move this file away.",
            code="other-harness",
        )
    return False


def refuse_damaged(path: Path) -> None:
    """Refuse a file that no harness claims, if it may be a log that did not arrive whole."""
    if not path.is_file() or _suffix(path) not in _SUFFIXES:
        return
    data = _opening(path)
    if _WEB_PAGE.match(data.replace(b"\0", b"")):
        raise LabkitError(
            f"{path} is a web page or a server's error, as a failed download would leave. If it "
            "should be a log, fetch it again. If not, move it away.",
            code="damaged",
        )
    if len(data) == _OPENING_BYTES or _is_whole(data, _suffix(path)):
        return
    raise LabkitError(
        f"{path} is cut off or damaged, and may be a log. Replace it, or move it away.",
        code="damaged",
    )


def _is_whole(data: bytes, suffix: str) -> bool:
    if suffix in (".trx", ".xml"):
        return bool(_XML_END.search(data.replace(b"\0", b"")))
    try:
        json.loads(data)
    except json.JSONDecodeError as error:
        # JSON Lines, but not "404: Not Found".
        return error.msg == "Extra data" and error.doc.lstrip()[0] in "{["
    except (ValueError, RecursionError):
        return data.rstrip().endswith((b"}", b"]"))  # A table in another encoding, say.
    return True


def refuse_other_harnesses(path: Path) -> None:
    """Refuse a file, or one in a folder, that would be misread as a plain table."""
    for file in path.iterdir() if path.is_dir() else [path]:
        if file.is_file() and not file.name.startswith("."):
            _recognise(file)
