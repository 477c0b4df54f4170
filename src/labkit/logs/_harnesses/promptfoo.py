"""promptfoo's ``--output FILE.json``. Each pairing of a provider and a prompt is a system."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from labkit.errors import LabkitError
from labkit.logs._log import Log, Row, choose, load_json, number, total, unfinished

_CRASHED = 2
# Names end up in comments and on pages, so they leave out whatever may be a credential.
_SECRET = re.compile(
    r"(?i:keys?|tokens?|auth(orization)?|cookies?)(?![a-z])|(?i:secret|passw|credential)"
)
_URL = re.compile(r'((?:http|ws)s?://)(?:[^/\s"]*@)?([^/?#\s"]*)[^\s"]*')


def read(path: Path, scorers: Sequence[str]) -> list[Log]:
    summary = load_json(path)["results"]
    if not all("testIdx" in run for run in summary["results"]):
        raise LabkitError(
            f"{path} is from a release of promptfoo that did not number its tests, which labkit "
            "does not read. Run it again with a newer one.",
            code="other-harness",
        )
    results = sorted(summary["results"], key=lambda run: (run["promptIdx"], run["testIdx"]))
    stated = sum(
        summary.get("stats", {}).get(key, 0) for key in ("successes", "failures", "errors")
    )
    if len(results) < stated:
        raise unfinished(path, f"it has {len(results):,} of its {stated:,} results")
    scorer = choose(path, ["success", "score"], scorers, default="success")
    logs = {
        column: Log(path, "promptfoo", name, scorer, [])
        for column, name in _systems(results).items()
    }
    for run, task in zip(results, _tasks(results), strict=True):
        logs[run["promptIdx"]].rows.append(_row(run, task, scorer))
    for log in logs.values() if scorer == "success" else ():
        passed = sum(row.score == 1 for row in log.rows)
        why = "It counts a run that crashed as not passed, and here such a run has no score."
        log.check_headline(passed / len(log.rows), why)
    return list(logs.values())


def _systems(results: list[Any]) -> dict[int, str]:
    columns = {
        run["promptIdx"]: (
            run["provider"].get("label") or _URL.sub(r"\1\2", run["provider"]["id"]),
            run.get("prompt", {}).get("label", ""),
        )
        for run in results
    }
    one_prompt = len({prompt for _, prompt in columns.values()}) == 1
    names = {
        column: provider if one_prompt else f"{provider}: {' '.join(prompt.split())[:60]}"
        for column, (provider, prompt) in columns.items()
    }
    counts = Counter(names.values())
    return {i: name if counts[name] == 1 else f"{name} #{i + 1}" for i, name in names.items()}


def _tasks(results: list[Any]) -> list[str]:
    """Name each run's test. ``testIdx`` is a last resort, as it also counts ``--repeat``'s runs."""
    tests = []
    for run in results:
        case = run.get("testCase") or {}
        is_bare = not case and not run.get("vars")
        label = str(run["testIdx"]) if is_bare else case.get("description") or _shown(run)
        test = json.dumps([_variables(run), case.get("assert")], sort_keys=True)
        tests.append((label, hashlib.sha256(test.encode()).hexdigest()[:8]))
    counts = Counter(label for label, _ in set(tests))
    return [label if counts[label] == 1 else f"{label} [{digest}]" for label, digest in tests]


def _variables(run: Any) -> str:
    given = (run.get("testCase") or {}).get("vars") or run.get("vars") or {}
    # promptfoo adds variables of its own, which differ between repeats.
    own = {key: v for key, v in given.items() if not key.startswith("_") and key != "sessionId"}
    return json.dumps(own, sort_keys=True, ensure_ascii=False)


def _shown(run: Any) -> str:
    variables = json.loads(
        _variables(run), object_hook=lambda o: {k: o[k] for k in o if not _SECRET.search(k)}
    )
    return _URL.sub(r"\1\2", json.dumps(variables, ensure_ascii=False))[:80]


def _outages(grading: Any) -> Iterator[bool]:
    """Say of each failed assertion whether the fault was its grader's."""
    if (grading.get("metadata") or {}).get("graderError") is True:
        yield True
    elif parts := grading.get("componentResults"):
        for part in parts:
            yield from _outages(part)
    elif grading.get("pass") is False:
        yield False


def _row(run: Any, task: str, scorer: str) -> Row:
    # A failed assertion fills `error` too. Before `failureReason`, a crash had no grading.
    ungraded = run.get("error") and not run.get("gradingResult")
    crashed = run["failureReason"] == _CRASHED if "failureReason" in run else ungraded
    # An assertion whose grader could not be reached is recorded as failed.
    outages = list(_outages(run.get("gradingResult") or {}))
    crashed = crashed or (any(outages) and (scorer == "score" or all(outages)))
    usage = (run.get("response") or {}).get("tokenUsage") or {}
    return Row(
        task,
        None if crashed else number(run[scorer]),
        "error" if crashed else "scored",
        run.get("error") if crashed else None,
        total([usage.get("total")]),
        # The cost is also 0 where the reply came from the cache, or the price is unknown.
        total([run.get("cost")]),
        content=(_variables(run),),
    )
