"""Made-up trials, written by Terminal-Bench's own classes. A real run needs Docker."""

from pathlib import Path

from terminal_bench.agents.failure_mode import FailureMode
from terminal_bench.harness.models import BenchmarkResults, RunMetadata, TrialResults

OUTCOMES = {"steady": [True, True], "flaky": [True, False], "crashes": [False, None]}

out = Path("out")
trials = []
for task, outcomes in OUTCOMES.items():
    for attempt, resolved in enumerate(outcomes, 1):
        trial = TrialResults(
            trial_name=f"{task}.{attempt}-of-2.toy",
            task_id=task,
            instruction=f"Do the task {task}.",
            is_resolved=resolved,
            failure_mode=FailureMode.TEST_TIMEOUT if resolved is None else FailureMode.UNSET,
        )
        trials.append(trial)
        (folder := out / task / trial.trial_name).mkdir(parents=True)
        (folder / "results.json").write_text(trial.model_dump_json(indent=4))
results = BenchmarkResults(results=trials)
(out / "results.json").write_text(results.model_dump_json(indent=4))
run = RunMetadata(
    run_id="toy",
    output_path="out",
    agent_name="bot",
    model_name="small",
    no_rebuild=False,
    cleanup=True,
    log_level=20,
    task_ids=list(OUTCOMES),
    n_attempts=2,
    accuracy=results.accuracy,
    pass_at_k=results.pass_at_k,
    end_time="2026-01-01T00:00:00+00:00",
)
(out / "run_metadata.json").write_text(run.model_dump_json(indent=4))
