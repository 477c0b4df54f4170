"""Reading an Inspect log beside Inspect itself, and the whole of ``labkit compare``."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import command_time, least_time

from labkit import logs
from labkit.logs._harnesses.inspect_ai import zipfile

HERE = Path(__file__).parent
# Inspect changes Python's zipfile when it is imported, so it has an environment of its own.
PEER = Path(sys.prefix, "peers/inspect")
OURS = """
from labkit import logs
read = lambda path: logs.read(path).score.tolist()
"""
QUICKEST_ROUTE = """
from inspect_ai.log import read_eval_log_sample_summaries as summaries
read = lambda path: [float(s.scores["match"].value == "C") for s in summaries(path)]
"""
TIMED = """
import json, sys
from measure import allocated, least_time
call = lambda: read(sys.argv[1])
print(json.dumps([*least_time(call), allocated(call)]))
"""


def write_log(path: Path, n: int, seed: int = 0) -> Path:
    """Copy one sample of a log that Inspect wrote, transcript and all, with random scores."""
    real = min((HERE.parent / "tests/logs/files/inspect-ai/repeats").iterdir())
    with zipfile.ZipFile(real) as archive:
        header, summaries = (json.loads(archive.read(f"{m}.json")) for m in ("header", "summaries"))
        transcript = archive.read("samples/1_epoch_1.json")
    values = np.random.default_rng(seed).choice(["C", "I"], n).tolist()
    score = summaries[0]["scores"]["match"]
    rows = [
        summaries[0] | {"id": i, "epoch": 1, "scores": {"match": score | {"value": value}}}
        for i, value in enumerate(values, 1)
    ]
    header["eval"]["dataset"] |= {"samples": n, "sample_ids": list(range(1, n + 1))}
    header["eval"]["config"]["epochs"] = 1
    header["results"]["scores"][0]["metrics"]["accuracy"]["value"] = values.count("C") / n
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        for row in rows:
            archive.writestr(f"samples/{row['id']}_epoch_1.json", transcript)
        archive.writestr("summaries.json", json.dumps(rows))
        archive.writestr("header.json", json.dumps(header))
    return path


def inspects_python() -> Path:
    python = PEER / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "inspect-ai"], check=True)
    return python


def timed(python: str | Path, reader: str, path: Path) -> tuple[list[float], float, float]:
    """Return the scores, seconds and megabytes of a reader, in a new process."""
    return json.loads(subprocess.check_output([python, "-c", reader + TIMED, path], cwd=HERE))


def rows(folder: Path) -> Iterator[tuple[list[str], list[str]]]:
    yield ["Work", "labkit", "Beside", "Its figure", "Result", "Target"], []
    small, large = (write_log(folder / f"{n}.eval", n) for n in (5000, 50_000))
    theirs, their_seconds, their_memory = timed(inspects_python(), QUICKEST_ROUTE, small)
    scores, seconds, memory = timed(sys.executable, OURS, small)
    ours = f"{seconds:.2g} s, {memory:.0f} MB"
    peer = ["Inspect's sample summaries", f"{their_seconds:.2g} s, {their_memory:.0f} MB"]
    speedup = their_seconds / seconds
    missed = [] if scores == theirs else ["differs from Inspect"]
    missed += ["too slow"] if speedup < 5 else []
    yield ["Scores of 5,000 samples", ours, *peer, f"{speedup:.1f}× as fast", "5×"], missed

    # Both sides do the same amount of work, or the shorter would more often catch a quiet moment.
    seconds = least_time(lambda: [len(logs.read(small)) for _ in range(10)])[1] / 10
    growth = least_time(lambda: logs.read(large))[1] / seconds
    cells = [f"{growth * seconds:.2g} s", "5,000 samples", f"{seconds:.2g} s"]
    missed = ["time grows too fast"] if growth > 12 else []
    yield ["Scores of 50,000 samples", *cells, f"{growth:.1f}× as long", "12×"], missed

    pair = [str(write_log(folder / f"{seed}.eval", 500, seed)) for seed in (1, 2)]
    command = [str(Path(sys.executable).with_name("labkit")), "compare", *pair, "--margin", "0.2"]
    bare = [sys.executable, "-c", "import pandas, scipy.stats"]
    whole, floor = np.min([[command_time(*c) for c in (command, bare)] for _ in range(5)], axis=0)
    cells = [f"{whole:.2g} s", "Importing pandas and `scipy.stats`", f"{floor:.2g} s"]
    missed = ["too slow"] if whole > 1.5 * floor else []
    yield ["`compare`, 500 tasks", *cells, f"{whole / floor:.1f}× as long", "1.5×"], missed
