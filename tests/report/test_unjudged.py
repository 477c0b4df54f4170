"""Items on which a judge gave no verdict still vary from sample to sample."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest

from labkit import report
from labkit.report._judge.measure import measure
from labkit.report._judge.read import JudgeTable
from labkit.stats._judges.labels import Judged


def test_losing_verdicts_does_not_narrow_the_interval_of_the_same_truths():
    truth = np.tile([1.0, 1, 1, 0], 50)
    table = pd.DataFrame({"item": range(200), "verdict": truth, "truth": truth})
    table.loc[40:, "verdict"] = np.nan
    wilson = binomtest(150, 200).proportion_ci(method="wilson")
    assert report.judge(table).results["pass_rate_interval"] == approx(wilson, abs=0.005)
    assert report.judge(table, bar=0.7).verdict.startswith("Undecided")


@pytest.mark.parametrize("size", [1, 8])
@pytest.mark.parametrize(
    ("rate", "lost_if_good", "lost_if_bad", "labelled"),
    [(0.75, 0.5, 0.5, 1), (0.75, 0.1, 0.9, 1), (0.95, 0.8, 0.8, 1), (0.6, 0.4, 0.4, 0.4)],
)
def test_the_interval_covers_the_rate(size, rate, lost_if_good, lost_if_bad, labelled):
    rng, n, covered = np.random.default_rng(0), 240, []
    clusters = np.arange(n) // size
    for _ in range(300):
        truth = (rng.random(n // size) < rate)[clusters]
        lost = rng.random(n) < np.where(truth, lost_if_good, lost_if_bad)
        verdict = np.where(lost, np.nan, truth ^ (rng.random(n) < 0.1))
        known = np.where(lost | (rng.random(n) < labelled), truth, np.nan)
        rows = Judged(verdict, known, clusters if size > 1 else None)
        table = JudgeTable(rows, np.arange(n), np.zeros(n, int), [""])
        found = measure(table, chosen_by="random").pooled.overall
        covered.append(not (rate < found.low or rate > found.high))
    assert np.mean(covered) >= 0.91
