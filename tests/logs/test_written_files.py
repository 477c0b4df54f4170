"""Harnesses that need Docker or a paid model. These files follow each one's source code."""

import pytest

from labkit import LabkitError, logs

pytestmark = pytest.mark.filterwarnings("error")

SWE_BENCH = {
    "total_instances": 4,
    "resolved_ids": ["north__wind-1"],
    "unresolved_ids": ["north__wind-2"],
    "empty_patch_ids": ["south__sea-air-3"],
    "error_ids": ["south__sea-air-4"],
    "incomplete_ids": [],
}


def test_swe_bench_is_out_of_all_instances_and_clustered_by_repository(saved):
    table = logs.read(saved("my__model.run1.json", SWE_BENCH))
    assert table.score.tolist() == [1, 0, 0, 0] and set(table.system) == {"my__model.run1"}
    assert table.status.tolist() == ["scored", "scored", "scored", "error"]
    assert table.cluster.tolist() == ["north/wind"] * 2 + ["south/sea-air"] * 2


def test_swe_bench_says_what_was_never_submitted(saved):
    report = SWE_BENCH | {"total_instances": 5, "incomplete_ids": ["west__end-5"]}
    with pytest.warns(UserWarning, match="1 of 5 instances were not submitted.* Of the 4"):
        table = logs.read(saved("model.json", report))
    assert (table.score.mean(), table.status.iloc[-1]) == (1 / 5, "skipped")


def terminal_bench(saved, folder, outcomes, **metadata):
    trials = [
        {
            "id": f"uuid-{folder}-{task}",
            "trial_name": f"{task}.1-of-1.run",
            "task_id": task,
            "is_resolved": resolved,
            "failure_mode": "unknown_agent_error" if resolved is None else "unset",
            "parser_results": {"test_it": "passed"},
            "total_input_tokens": 90 if resolved else 0,
            "total_output_tokens": 10 if resolved else 0,
        }
        for task, resolved in zip("abc", outcomes, strict=False)
    ]
    for trial in trials:
        saved(f"{folder}/{trial['task_id']}/{trial['trial_name']}/results.json", trial)
    if metadata:
        saved(f"{folder}/run_metadata.json", {"task_ids": list("abc"), "n_attempts": 1, **metadata})
    accuracy = outcomes.count(True) / len(outcomes)
    lists = {
        "resolved_ids": [trial["task_id"] for trial in trials if trial["is_resolved"]],
        "unresolved_ids": [trial["task_id"] for trial in trials if not trial["is_resolved"]],
    }
    return saved(f"{folder}/results.json", {"results": trials, **lists, "accuracy": accuracy})


def test_terminal_bench_counts_no_verdict_as_a_failure(saved):
    table = logs.read(terminal_bench(saved, "my-agent", [True, False, None]).parent)
    assert table.score.tolist() == [1, 0, 0] and set(table.system) == {"my-agent"}
    assert table.error.fillna("").tolist() == ["", "", "unknown_agent_error"]
    assert table.tokens.fillna(-1).tolist() == [100, -1, -1]


def test_terminal_benchs_runs_of_one_agent_are_repeats(saved, tmp_path):
    for folder, model in [("one", "small"), ("two", "small"), ("three", "large")]:
        terminal_bench(
            saved, folder, [True] * 3, agent_name="bot", model_name=model, end_time="now"
        )
    assert logs.read(tmp_path).groupby("system").run.max().to_dict() == {
        "bot small": 2,
        "bot large": 1,
    }


def test_a_terminal_bench_run_in_progress_is_refused(saved):
    with pytest.raises(LabkitError, match="still going"):
        logs.read(terminal_bench(saved, "run", [True], agent_name="bot", end_time=None))


def test_an_older_harbor_counts_a_trial_with_no_reward_as_a_failure(saved):
    for name, reward in [("a__1", 1), ("a__2", None), ("b__1", 1), ("b__2", None)]:
        trial = {
            "task_name": name[0],
            "trial_uri": name,
            "task_checksum": name[0],
            "source": "bench",
            "agent_info": {"name": "bot", "model_info": {"name": "small"}},
            "agent_result": {
                "n_input_tokens": 8,
                "n_cache_tokens": 4,
                "n_output_tokens": 2,
                "cost_usd": 0.5,
            },
            "verifier_result": reward and {"rewards": {"reward": reward}},
            "exception_info": None if reward else {"exception_type": "VerifierTimeoutError"},
        }
        last = saved(f"job/{name}/result.json", trial)
    stats = {"evals": {"bot__small__bench": {"metrics": [{"mean": 0.5}]}}}
    job = saved("job/result.json", {"n_total_trials": 4, "stats": stats}).parent
    table = logs.read(job)
    assert table[["task", "run", "score"]].values.tolist() == [
        ["a", 1, 1],
        ["a", 2, 0],
        ["b", 1, 1],
        ["b", 2, 0],
    ]
    assert (set(table.system), set(table.tokens), set(table.cost)) == ({"bot small"}, {10}, {0.5})
    last.unlink()
    with pytest.raises(LabkitError, match="3 of its 4 trials"):
        logs.read(job)


def test_a_tau_bench_crash_is_a_failure_and_the_customers_cost_is_left_out(saved):
    trials = [
        {"task_id": 0, "reward": 0.0, "info": {"error": "Timed out"}, "traj": [], "trial": 1},
        {"task_id": 0, "reward": 1.0, "info": {"user_cost": 0.2}, "traj": [], "trial": 0},
    ]
    table = logs.read(saved("agent.json", trials))
    assert table[["score", "status"]].values.tolist() == [[1, "scored"], [0, "error"]]
    assert table.cost.isna().all()
    with pytest.warns(UserWarning, match="from 1 to 2 trials"):
        logs.read(saved("agent.json", [*trials, trials[1] | {"task_id": 1}]))


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("AlpacaEval", [{"generator_1": "a", "generator_2": "b", "preference": 1.5}]),
        ("Arena-Hard", {"uid": "1", "games": [{"judgment": "", "score": "A>B"}]}),
        ("MT-Bench", {"question_id": 1, "model": "a", "judgment": "", "score": -1, "turn": 1}),
        ("HELM", [{"instance_id": "id1", "train_trial_index": 0, "stats": []}]),
    ],
)
def test_another_harnesss_file_is_refused_by_name(saved, name, document):
    with pytest.raises(LabkitError, match=f"is from {name}"):
        logs.read(saved("theirs.json", document))


def test_somebodys_own_table_is_not_taken_for_a_harnesss(saved):
    with pytest.raises(LabkitError) as refusal:
        logs.read(saved("mine.json", [{"task_id": 1, "trial": 0, "reward": 1, "model": "a"}]))
    assert refusal.value.code == "not-a-log"
