"""A rater called "truth": the user's own scores on a sample, which the others should match."""

import numpy as np

from labkit._core.values import Value
from labkit._core.words import listed
from labkit.report._names import quoted
from labkit.report._ratings.measure import MOST_RATERS
from labkit.report._ratings.read import Rubric
from labkit.report._units import TWO_PLACES
from labkit.stats._agreement.raters import agreement

_TRUTH = "truth"


def without_unchecked(rubric: Rubric) -> Rubric:
    """The units that were left out of the sample are not missing ratings."""
    if _TRUTH not in rubric.raters:
        return rubric
    return rubric._replace(gaps=rubric.gaps.take(rubric.gaps.rater != rubric.raters.index(_TRUTH)))


def against_truth(rubric: Rubric, level: str) -> dict[str, Value]:
    """Give each rater's alpha with the truth. Pooled, raters who err alike would drown it out."""
    if _TRUTH not in rubric.raters or len(rubric.items) > 1 or len(rubric.raters) < 3:
        return {}
    given, truth = rubric.ratings, rubric.raters.index(_TRUTH)
    checked = given.take(np.isin(given.unit, given.unit[given.rater == truth]))
    pairs = {
        name: checked.take(np.isin(checked.rater, (truth, rater)))
        for rater, name in enumerate(rubric.raters[:MOST_RATERS])
        if rater != truth
    }
    return {name: agreement(p.unit, p.score, level, p.clusters, 0.95) for name, p in pairs.items()}


def on_truth(alphas: dict[str, Value]) -> str:
    """Open a verdict with the agreement that matters most, if there is a truth."""
    parts = [f"{TWO_PLACES(a)} for {quoted(name)}" for name, a in alphas.items() if a.exists]
    if not parts:
        return ""
    return (
        f"Against the truth, α is {listed(parts, 4)}. The rest of this report is on whether the "
        "raters agree with one another, which they can do while all being wrong. "
    )
