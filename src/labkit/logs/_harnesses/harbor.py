"""A Harbor job, which runs Terminal-Bench 2: ``result.json``, and a folder for each trial.

A trial whose reward Harbor marks as invalid has no score, and since 0.26 is left out of its mean.
Releases before 0.25 mark none, and count a trial with no reward as 0.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from labkit.logs._log import Log, Row, choose, load_json, number, stored, total, unfinished

NAME = "Harbor"


def read(path: Path, scorers: Sequence[str]) -> list[Log]:
    job = load_json(path)
    files = (stored(folder / "result.json") for folder in sorted(path.parent.iterdir()))
    trials = job.get("trial_results") or [load_json(file) for file in files if file.is_file()]
    if len(trials) < job["n_total_trials"]:
        raise unfinished(
            path, f"{len(trials):,} of its {job['n_total_trials']:,} trials are beside it"
        )
    scorer = choose(path, (name for trial in trials for name in _rewards(trial)), scorers)
    logs: dict[str, Log] = {}
    for trial in trials:
        agent, suite = trial["agent_info"], trial.get("source") or "adhoc"
        names = [agent["name"], *([agent["model_info"]["name"]] if agent.get("model_info") else [])]
        log = Log(path, NAME, " ".join(names), scorer, [], suite=suite)
        logs.setdefault("__".join([*names, suite]), log).rows.append(_row(trial, scorer))
    for key, log in logs.items():
        metrics = (job["stats"]["evals"].get(key, {}).get("metrics") or [{}])[0]
        why = "It weighs each trial alike, not each task, and 0.25 counts invalid rewards too."
        log.check_headline(metrics.get("mean", metrics.get(scorer)), why)
    return list(logs.values())


def _rewards(trial: Any) -> dict[str, Any]:
    rewards = (trial.get("verifier_result") or {}).get("rewards") or {}
    return rewards if trial.get("reward_valid", True) else {}


def _row(trial: Any, scorer: str) -> Row:
    reward = number(_rewards(trial).get(scorer))
    steps = trial.get("step_results") or [trial]
    usage = [step.get("agent_result") or {} for step in steps]
    return Row(
        trial["task_name"],
        (reward or 0.0) if trial.get("reward_valid", True) else None,
        "error" if reward is None else "scored",
        (trial.get("exception_info") or {}).get("exception_type"),
        total(part.get(key) for part in usage for key in ("n_input_tokens", "n_output_tokens")),
        total(part.get("cost_usd") for part in usage),
    )
