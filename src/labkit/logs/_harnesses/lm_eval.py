"""lm-evaluation-harness: a file of samples for each subtask, beside ``results_DATE.json``.

A document has a line for each filter. Those are scorers, named as ``metric,filter``, not repeats.
"""

import glob
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from labkit._tables.files import opened, unpacked
from labkit.errors import LabkitError
from labkit.logs._log import MAX_BYTES, Log, Row, check_size, choose, load_json, number, stored

_NOT_METRICS = {"doc_id", "doc", "target"}


def read_results(path: Path, scorers: Sequence[str]) -> list[Log]:
    results, date = load_json(path), unpacked(path).stem.rpartition("_")[2]
    files = {
        task: stored(path.with_name(f"samples_{task}_{date}.jsonl")) for task in results["configs"]
    }
    logs = [
        _log(file, task, path, results, scorers) for task, file in files.items() if file.exists()
    ]
    if not logs:
        raise LabkitError(
            f"{path} holds only totals, and no samples_*_{date}.jsonl is beside it. Run "
            "lm-evaluation-harness with --log_samples.",
            code="no-scores",
        )
    if absent := [task for task, file in files.items() if not file.exists()]:
        logs[0].notes.append(f"{path.name}: left out for want of samples: {', '.join(absent)}.")
    for group, totals in results.get("groups", {}).items():
        tasks = _subtasks(results, group)
        rows = [row for log in logs for row in log.rows if row.cluster in tasks]
        whole = replace(logs[0], system=f"the group {group}", path=path, rows=rows)
        whole.check_headline(totals.get(whole.scorer), "It does not weigh each document alike.")
    return logs


def _subtasks(results: Any, group: str) -> set[str]:
    members = results.get("group_subtasks", {}).get(group)
    return {task for name in members for task in _subtasks(results, name)} if members else {group}


def read_samples(path: Path, scorers: Sequence[str]) -> list[Log]:
    task, _, date = unpacked(path).stem.removeprefix("samples_").rpartition("_")
    if not (path.stem.startswith("samples_") and date[:1].isdigit()):
        # A renamed file no longer says which subtask it holds.
        return [_log(path, "", None, {}, scorers)]
    beside = path.parent.glob(f"*_{glob.escape(date)}.json*")
    sibling = min((file for file in beside if unpacked(file).suffix == ".json"), default=None)
    return [_log(path, task, sibling, load_json(sibling) if sibling else {}, scorers)]


def _log(path: Path, task: str, launch: Path | None, results: Any, wanted: Sequence[str]) -> Log:
    totals = results.get("results", {}).get(task, {})
    filters = dict.fromkeys(name.partition(",")[2] for name in totals if "," in name)
    rows = _rows(path, task, dict(enumerate(filters, 1)))
    scorer = choose(path, rows, wanted)
    better = results.get("higher_is_better", {}).get(task, {}).get(scorer.partition(",")[0])
    log = Log(
        path,
        "lm-evaluation-harness",
        results.get("model_name") or results.get("model_source"),
        scorer,
        rows[scorer],
        launch=launch,
        lower_is_better=better is False,
    )
    why = "It does not take a plain mean of this metric."
    planned = results.get("n-samples", {}).get(task, {}).get("effective", 0)
    if len(log.rows) < planned:
        why = "The file is incomplete."
        log.notes.append(f"{path.name} has {len(log.rows):,} of the run's {planned:,} documents.")
    log.check_headline(totals.get(scorer), why)
    return log


def _rows(path: Path, task: str, filters: dict[int, str]) -> dict[str, list[Row]]:
    """Read a line at a time, and keep only the scores.

    Older releases name neither a line's metrics nor its filter. They write a document's lines in
    the order of the ``filters`` in the totals.
    """
    lines: Counter[str] = Counter()
    rows: dict[str, list[Row]] = {}
    with opened(path) as file:
        for place, line in enumerate(iter(lambda: file.readline(MAX_BYTES + 1), b""), 1):
            check_size(f"A line of {path}", len(line))
            if not line.strip():
                continue
            try:
                sample = json.loads(line)
            except ValueError:
                raise ValueError(f"line {place} is not one JSON object in UTF-8") from None
            name = f"{task}/{sample['doc_id']}".removeprefix("/")
            content = (sample.get("doc_hash"), sample.get("prompt_hash"))
            lines[name] += 1
            filter_ = sample.get("filter") or filters.get(lines[name], f"filter {lines[name]}")
            metrics = sample.get("metrics") or [key for key in sample if key not in _NOT_METRICS]
            for metric in metrics:
                # Perplexity and corpus metrics such as BLEU are not means of the documents' values.
                if isinstance(sample[metric], int | float | None) and metric != "perplexity":
                    score = number(sample[metric])
                    row = Row(name, score, "unscored" if score is None else "scored")
                    rows.setdefault(f"{metric},{filter_}", []).append(
                        row._replace(cluster=task or None, content=content)
                    )
    return rows
