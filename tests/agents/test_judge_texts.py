"""From a user's texts, through made-up judges, to what the reports tell them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from labkit import agents, report, stats

SCORES, LABELS = range(1, 6), ["PASS", "FAIL"]


@pytest.fixture
def judge(tmp_path):
    def run(table, choices, reply, models=("m",)):
        class Scripted:
            name = "scripted"

            def complete(self, requests):
                return ((request, agents.Reply(reply(request))) for request in requests)

        pd.DataFrame(table).to_csv(path := tmp_path / "texts.csv", index=False)
        judged = agents.judge_texts(
            path, "{text}", choices, Scripted(), models=models, journal=tmp_path / "j.jsonl"
        )
        judged.to_csv(path := tmp_path / "judged.csv", index=False)
        return judged, path

    return run


@pytest.mark.parametrize(
    ("choices", "reply", "meant"),
    [
        (SCORES, 'It ends with "Final answer: 4". The result is 12.\n\nScore: 1', "1"),
        (SCORES, "The answer is 3, so it is right.\n**Score:** 5/5", "5"),
        (SCORES, "Accuracy score: 2\nTone score: 5\nOverall score: 3 - fair", "3"),
        (SCORES, '{"reason": "Answer: 2", "score": 4}', "4"),
        (SCORES, "## Score\n2", "2"),
        (SCORES, "4/5", "4"),
        (SCORES, "It is clear.\nRating: [[4]]", "4"),
        (SCORES, "1. It is clear.\n2. It is short.", None),
        (LABELS, "Verdict: PASS ✅", "PASS"),
        (LABELS, "Verdict: <FAIL>", "FAIL"),
        (LABELS, "PASS. The reply is right.", "PASS"),
        (LABELS, "It is right. My verdict is PASS.", "PASS"),
        (LABELS, "It cites no source.\n**FAIL** ❌", "FAIL"),
        (LABELS, "Pass: false", None),
        (LABELS, '{"pass": false}', None),
        (LABELS, "Pass - 1 claim\nWrong - 5 claims", None),
        (LABELS, "PASS.\nFAIL: on reflection, it cites no source.", None),
        (SCORES, "5 - excellent\nI cannot rate this.", None),
        (["yes", "no"], "Yes, I can grade this.\nThe answer is wrong.", None),
        (SCORES, 'It ends with "Final answer: 4".', None),
        (SCORES, "Score: 3.5", None),
        (LABELS, "Tone. Verdict: PASS\nFacts. Verdict: FAIL\nOverall Verdict: FAIL", "FAIL"),
        (LABELS, "Verdict: PASS\nCombined verdict: FAIL", None),
        (LABELS, "<think>Verdict: FAIL</think>Verdict: pass. It does not fail.", "PASS"),
        (LABELS, "Verdict: Partial PASS", None),
        (LABELS, "Verdict: PASS or FAIL", None),
        (["correct", "incorrect"], "Verdict: partially correct", None),
        (["correct", "incorrect"], "Verdict: Incorrect", "incorrect"),
    ],
)
def test_only_the_judges_own_ruling_is_read(judge, choices, reply, meant):
    said = judge({"text": ["x"]}, choices, lambda _: reply)[0].iloc[0, 2]
    assert said == meant if meant else pd.isna(said)


def test_clusters_and_systems_reach_the_report(judge):
    rows = np.arange(120)
    table = {"text": rows, "task_id": rows // 10, "model": rows % 2, "verdict": "theirs"}
    table["truth"] = np.where(rows < 60, "PASS", "FAIL")
    judged, path = judge(table, LABELS, lambda r: f"Verdict: {LABELS[int(r.prompt) >= 60]}")
    assert set(judged.given_verdict) == {"theirs"}
    found = report.judge(path).results
    assert (found["n_clusters"], found["pass_rates"]) == (12, approx({"0": 0.5, "1": 0.5}))


def test_the_users_columns_take_no_role_of_the_reports(judge):
    table = {"text": np.arange(30), "Item": np.arange(30) + 100, "dimension": [*"ab"] * 15}
    found = report.ratings(judge(table, SCORES, by_number, models=["a", "b"])[1]).results
    assert (found["n_items"], found["alpha"]) == (1, 1)


def scored(truth):
    return {"text": np.arange(300), "truth": [*truth, *[""] * (300 - len(truth))]}


def by_number(request):
    return f"Score: {1 + int(request.prompt) % 5}"


def test_texts_that_were_not_checked_are_not_missing_ratings(judge):
    truth = np.random.default_rng(0).integers(1, 6, 60)
    assert report.ratings(judge(scored(truth), SCORES, by_number)[1]).results["decision"] == (
        "not reliable"
    )


def test_models_that_agree_only_with_one_another_are_shown_against_the_truth(judge):
    truth = np.random.default_rng(0).integers(1, 6, 40)
    made = report.ratings(judge(scored(truth), SCORES, by_number, models=["a", "b", "c"])[1])
    pairs = np.column_stack([truth, 1 + np.arange(40) % 5])
    alpha = stats.krippendorff_alpha(pairs, level="ordinal").estimate
    assert made.results["truth_alpha"] == approx(dict.fromkeys("abc", alpha))
    assert made.verdict.startswith(f"Against the truth, α is {alpha:.2f}")
