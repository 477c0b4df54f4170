"""Inspect's logs: a ``.eval`` archive, or one ``.json`` document. Epochs are repeats."""

import re
import sys
import zlib
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import jiter

from labkit._tables.files import opened
from labkit.errors import LabkitError
from labkit.logs._log import (
    Log,
    Row,
    check_size,
    choose,
    load_json,
    number,
    unfinished,
)

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
# A log is named for its time, its task and the task's id, which a retry keeps.
_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d+-]+_.+_(\w{22})\.(?:eval|json)(?:\.gz)?")


def superseded(files: Sequence[Path]) -> set[Path]:
    """Give those of a folder's logs that a later try of the same run replaces."""
    ids = {file: found[1] for file in sorted(files) if (found := _NAME.fullmatch(file.name))}
    return ids.keys() - {id_: file for file, id_ in ids.items()}.values()


def read_archive(path: Path, scorers: Sequence[str]) -> list[Log]:
    """Read the header and the samples' summaries. The transcripts stay packed."""
    try:
        with opened(path) as file, zipfile.ZipFile(file) as archive:
            if "header.json" not in archive.namelist():
                raise unfinished(path, "it has no header")
            header, samples = (_member(archive, n) for n in ("header.json", "summaries.json"))
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise ValueError(error) from error
    return [_log(path, header, samples, scorers)]


def read_json(path: Path, scorers: Sequence[str]) -> list[Log]:
    document = load_json(path)
    # A folder's index of its logs holds their headers one level down.
    if "eval" not in document:
        return []
    return [_log(path, document, document.get("samples") or [], scorers)]


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    check_size(f"{name} in {archive.filename}, unpacked,", archive.getinfo(name).file_size)
    with archive.open(name) as file:
        # Reading stops at the declared size, and small reads bound what a false one can unpack.
        return jiter.from_json(b"".join(iter(lambda: file.read(4096), b"")))


def _log(path: Path, header: Any, samples: list[Any], wanted: Sequence[str]) -> Log:
    spec, results = header["eval"], header.get("results") or {}
    # A sample that was tried again is listed again, and the last entry stands.
    runs = {(str(sample["id"]), sample["epoch"]): sample for sample in samples}
    epochs = range(1, (spec.get("config", {}).get("epochs") or 1) + 1)
    planned = [
        (str(id_), epoch)
        for id_ in spec.get("dataset", {}).get("sample_ids") or ()
        for epoch in epochs
    ]
    # A run is marked as an error if too many samples crashed, even when all of them were tried.
    tried_all = header["status"] == "error" and planned and runs.keys() >= set(planned)
    if header["status"] != "success" and not tried_all:
        raise unfinished(path, f"its status is {header['status']!r}")
    if not runs:
        raise LabkitError(f"{path} has no samples. Run it without --no-log-samples.", code="empty")

    values = {key: _values(sample) for key, sample in runs.items()}
    scorer = choose(path, chain.from_iterable(values.values()), wanted)
    summary: dict[str, Any] = next(
        (
            s
            for s in results.get("scores", ())
            if scorer in (s["name"], f"{s['scorer']}.{s['name']}")
        ),
        {"metrics": {}},
    )
    metrics = summary["metrics"]
    declared = (metric.get("params", {}).get("cluster") for metric in metrics.values())
    cluster = next(filter(None, declared), None)
    rows = [
        _row(path, runs[key], values[key].get(scorer), cluster)
        if key in runs
        else Row(key[0], None, "unscored")
        for key in sorted(dict.fromkeys(planned) | runs, key=itemgetter(1))
    ]
    log = Log(path, "Inspect", spec["model"], scorer, rows, suite=spec["task"])
    why = "Its metric reads or weighs the scores in its own way, or they were edited afterwards."
    if (reducer := summary.get("reducer")) not in (None, "mean"):
        why = f"It reduces each sample's epochs by {reducer!r}, and here each epoch is a run."
    log.check_headline((metrics.get("accuracy") or metrics.get("mean") or {}).get("value"), why)
    return log


def _values(sample: Any) -> dict[str, Any]:
    """Give each scorer's value. One that returns a mapping counts as a scorer for each key."""
    values: dict[str, Any] = {}
    # The first version of the format has one score, with no name.
    scores = {"score": sample["score"]} if sample.get("score") else sample.get("scores") or {}
    for name, score in scores.items():
        if isinstance(value := score["value"], dict):
            values |= {f"{name}.{key}": entry for key, entry in value.items()}
        elif value is not None and value == value:
            values[name] = value
    return values


def _row(path: Path, sample: Any, value: Any, cluster: str | None) -> Row:
    score, error = _score(path, sample, value), sample.get("error")
    question, tokens, costs = sample.get("input"), 0, []
    for usage in (sample.get("model_usage") or {}).values():
        tokens += usage.get("total_tokens", 0)
        costs.append(usage.get("total_cost"))
    return Row(
        str(sample["id"]),
        score,
        "error" if error else "unscored" if score is None else "scored",
        error["message"] if isinstance(error, dict) else error,
        tokens or None,
        sum(costs) if costs and None not in costs else None,
        str(sample["metadata"][cluster]) if cluster else None,
        # A reworded prompt keeps its target, and shuffled choices keep their question.
        (
            [m["content"] for m in question] if isinstance(question, list) else question,
            sample.get("target"),
        ),
    )


def _score(path: Path, sample: Any, value: Any) -> float | None:
    try:
        if value in _LETTERS:
            return _LETTERS[value]
        if isinstance(value, str):
            value = _WORDS.get(value.lower(), value)
        return None if value is None else number(float(value))
    except (TypeError, ValueError):
        raise LabkitError(
            f"In {path}, sample {sample['id']!r} has the score {value!r:.60}, which is not C, P, "
            "I, N or a number."
        ) from None
