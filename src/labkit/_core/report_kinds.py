"""Each report's columns and options, declared once for its function and for its command.

This imports nothing heavy, so that ``labkit --help`` stays quick.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ReportKind:
    """What one kind of report reads.

    ``headers`` gives each role's other usual headers, best first. A wide table has no column for
    the role ``value``, and has one column for each member of one of the ``keys``. ``options`` has
    the function's other arguments, each with the settings of its flag.
    """

    question: str
    headers: Mapping[str, str]
    required: tuple[str, ...]
    keys: tuple[str, ...] = ()
    value: str = ""
    numeric: bool = False
    takes_several: bool = False
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


_NO_CLUSTER = {
    "action": "store_true",
    "help": "take the rows as independent, even if a column seems to group them",
}

KINDS = {
    "ratings": ReportKind(
        "Is this rubric reliable?",
        {
            "unit": "unit_id subject artefact artifact response_id sample_id task task_id "
            "item_id id",
            "rater": "rater_id annotator annotator_id coder reviewer grader judge worker_id",
            "score": "rating grade label value",
            "item": "criterion dimension aspect",
            "cluster": "cluster_id",
        },
        required=("unit", "rater", "score"),
        keys=("unit", "rater", "item"),
        value="score",
        options={
            "level": {
                "choices": ["nominal", "ordinal", "interval", "ratio"],
                "help": "the level of measurement (default: judged from the scores)",
            },
            "order": {
                "nargs": "+",
                "metavar": "LABEL",
                "help": "the labels, from lowest to highest",
            },
            "missing": {"choices": ["drop"], "help": "set skipped ratings aside"},
            "no_cluster": _NO_CLUSTER,
        },
    ),
    "scores": ReportKind(
        "Which systems differ, and at what price?",
        {
            "task": "task_id instance_id question_id problem_id sample_id example_id case_id "
            "test_id doc_id item item_id case problem question id",
            "system": "system_id model model_name model_id agent arm variant",
            "score": "correct is_correct passed pass resolved solved success reward result value",
            "cluster": "cluster_id",
            "run": "run_id repeat trial epoch seed",
            "cost": "cost_usd total_cost",
        },
        required=("score",),
        keys=("task", "system"),
        value="score",
        numeric=True,
        takes_several=True,
        options={
            "baseline": {"metavar": "SYSTEM", "help": "decide each other system against this one"},
            "margin": {
                "type": float,
                "help": "the smallest loss that would matter: 0.02 is two points of a pass rate",
            },
            "lower_is_better": {
                "action": "store_const",
                "const": True,
                "help": "for errors, delays and the like (default: judged from the header)",
            },
            "higher_is_better": {
                "dest": "lower_is_better",
                "action": "store_const",
                "const": False,
                "help": "whatever the header suggests",
            },
            "missing": {
                "choices": ["fail", "drop"],
                "help": "count missing scores as the worst, or set them aside (default: a verdict "
                "must hold whatever they were)",
            },
            "bounds": {
                "nargs": 2,
                "type": float,
                "metavar": ("LOW", "HIGH"),
                "help": "the ends of the scale (default: judged from the scores)",
            },
            "no_cluster": _NO_CLUSTER,
            "scorer": {"action": "append", "metavar": "NAME", "help": "if a log has several"},
            "pool": {"action": "store_true", "help": "take a folder's logs as repeats"},
            "same_tasks": {
                "action": "store_true",
                "help": "pair logs' tasks by id, even if their contents differ",
            },
        },
    ),
    "judge": ReportKind(
        "How good is this judge, and what is the true pass rate?",
        {
            "item": "item_id task task_id case case_id sample_id unit id",
            "verdict": "judge_verdict judge_label prediction judge",
            "truth": "ground_truth gold gold_label actual human_label human label",
            "system": "system_id model model_name model_id agent arm variant",
            "cluster": "cluster_id",
        },
        required=("verdict",),
        options={
            "chosen_by": {
                "choices": ["random", "truth", "verdict"],
                "help": "how the items to check were picked: at random, so many good and bad "
                "ones, or so many of the judge's passes and fails",
            },
            "bar": {"type": float, "help": "the pass rate to clear: 0.8 is 80%%"},
            "missing": {
                "choices": ["drop", "fail"],
                "help": "set aside the items with no verdict, or count them as failures",
            },
            "no_cluster": _NO_CLUSTER,
        },
    ),
    "verdicts": ReportKind(
        "What is the ranking, and is the judge biased?",
        {
            "first": "model_a system_a model_1 left a",
            "second": "model_b system_b model_2 right b",
            "winner": "preferred preference choice verdict",
            "first_length": "length_first first_len len_first length_a len_a length_1",
            "second_length": "length_second second_len len_second length_b len_b length_2",
            "task": "task_id prompt_id question_id prompt question",
            "judge": "rater annotator",
            "cluster": "cluster_id",
        },
        required=("first", "second", "winner"),
        options={
            "missing": {"choices": ["drop"], "help": "set aside the rows with no winner"},
            "no_cluster": _NO_CLUSTER,
        },
    ),
    "votes": ReportKind(
        "Does the panel beat its best member?",
        {
            "item": "item_id task task_id question_id case case_id unit question id",
            "juror": "juror_id voter judge agent member rater model",
            "vote": "verdict prediction answer",
            "truth": "ground_truth gold gold_label correct_answer actual target expected label",
            "cluster": "cluster_id",
        },
        required=("item", "juror", "vote"),
        keys=("item", "juror"),
        value="vote",
        options={
            "missing": {
                "choices": ["drop", "fail"],
                "help": "set missing votes aside, or count them as wrong",
            },
            "numerals": {
                "choices": ["value", "text"],
                "help": "whether 1.5 and 1.50 are one answer, or two as version numbers are",
            },
            "no_cluster": _NO_CLUSTER,
        },
    ),
    "ledger": ReportKind(
        "What span does this run support?",
        {
            "item": "item_id task task_id ticket ticket_id id",
            "escalated": "escalation is_escalated handed_off",
            "work_cost": "worker_cost",
            "handoff_cost": "escalation_cost specialist_cost",
            "outcome": "correct is_correct passed resolved solved success",
            "alone_cost": "specialist_alone_cost",
            "alone_outcome": "specialist_alone_outcome specialist_outcome specialist_correct",
            "cluster": "cluster_id",
        },
        required=("escalated", "work_cost", "handoff_cost"),
        options={
            "missing": {
                "choices": ["drop", "fail"],
                "help": "set incomplete items aside, or count missing outcomes as failures",
            },
            "no_cluster": _NO_CLUSTER,
        },
    ),
}
