"""Made-up trials, written by Harbor's own classes. A real job needs Docker."""

from pathlib import Path
from uuid import uuid4

from harbor.metrics.mean import Mean
from harbor.models.job.result import JobResult, JobStats
from harbor.models.trial.result import TrialResult

THEN = "2026-01-01T00:00:00Z"
# Harbor accepts a reward after the agent's time-out, and not after the service's rate limit.
OUTCOMES = {
    "steady": [(1, None), (1, None)],
    "slow": [(1, "AgentTimeoutError"), (0, "AgentTimeoutError")],
    "throttled": [(0, "ApiRateLimitError"), (None, "EnvironmentStartTimeoutError")],
}

out = Path("out")
trials = []
for task, outcomes in OUTCOMES.items():
    for attempt, (reward, error) in enumerate(outcomes, 1):
        raised = {"exception_message": "", "exception_traceback": "", "occurred_at": THEN}
        trial = TrialResult(
            task_name=task,
            trial_name=f"{task}__{attempt}",
            trial_uri=f"{task}__{attempt}",
            task_id={"path": task},
            source="toy",
            task_checksum=task,
            config={"task": {"path": task}},
            agent_info={"name": "bot", "version": "1", "model_info": {"name": "small"}},
            verifier_result=None if reward is None else {"rewards": {"reward": reward}},
            exception_info=error and {"exception_type": error, **raised},
        )
        trials.append(trial)
        (folder := out / trial.trial_name).mkdir(parents=True)
        (folder / "result.json").write_text(trial.model_dump_json())
stats = JobStats.from_trial_results(trials, n_total_trials=len(trials))
valid = [trial.verifier_result.rewards for trial in trials if trial.reward_valid]
stats.evals["bot__small__toy"].metrics.append(Mean().compute(valid))
job = JobResult(id=uuid4(), started_at=THEN, n_total_trials=len(trials), stats=stats)
(out / "result.json").write_text(job.model_dump_json(exclude={"trial_results"}, indent=4))
