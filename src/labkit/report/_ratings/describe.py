"""The report on ratings, in words, tables and plots."""

from typing import Any

import numpy as np

from labkit._core.values import Undefined, Value
from labkit._core.words import count, listed
from labkit.report._charts import Chart, Histogram, Intervals
from labkit.report._checks import RuleCheck, check, check_all_answered
from labkit.report._json import by_name
from labkit.report._names import quoted, short_names
from labkit.report._page import Table
from labkit.report._ratings.measure import MOST_RATERS, Items, RatingFigures
from labkit.report._ratings.read import Rubric
from labkit.report._ratings.truth import on_truth
from labkit.report._reading.observations import Observations
from labkit.report._result import Report, assemble
from labkit.report._spread import check_spread, spread_figures
from labkit.report._units import PERCENT, TWO_PLACES, Units
from labkit.report._wording import in_clusters, independence, n_clusters
from labkit.stats._agreement.raters import BAR
from labkit.stats._comparisons.bars import Side

_DECISIONS: dict[Side, str] = {
    "above": "reliable",
    "below": "not reliable",
    "undecided": "undecided",
}


def describe(
    data: Observations, rubric: Rubric, found: RatingFigures, against_truth: dict[str, Value]
) -> Report:
    given, nominal = rubric.ratings, found.item_level == "nominal"
    scope = f"{count(rubric.n_units, 'unit')}{in_clusters(given.clusters)}, "
    scope += count(len(rubric.raters), "rater")
    if found.items:
        scope += f", {len(rubric.items)} items"
    units = PERCENT if nominal else Units.to_show(float(np.ptp(given.score))).signed
    heading = "Agreement with the other raters" if nominal else "Score minus the other raters' mean"
    raters = Intervals(
        "Who agrees with the rest" if nominal else "Who is generous, and who is harsh",
        f"{heading} (%)" if nominal else heading,
        found.by_rater,
        units,
        lines={} if nominal else {0: ""},
    )
    n_gaps = rubric.n_units * len(rubric.raters) * len(rubric.items) - len(given.score)
    verdict = on_truth(against_truth) + _verdict(found, len(rubric.gaps.unit))
    return assemble(
        data,
        question="Is this rubric reliable?",
        scope=scope,
        verdict=f"{verdict} {_on_items(found.items)}" if found.items else verdict,
        findings=_findings(found),
        tables=[
            _table("Agreement", ["On", "Krippendorff's α"], _alphas(found), TWO_PLACES),
            _table("The raters", ["Rater", heading], found.by_rater, units),
        ],
        charts={**_charts(rubric, found), "raters": raters},
        checks=_checks(rubric, found, n_gaps),
        blind_spot="Raters can agree and all be wrong, as when all of them reward length. α also "
        "depends on these units: among more similar ones it would be lower.",
        method=_method(rubric, found),
        figures={
            "alpha": found.alpha,
            "level": found.level,
            "decision": _DECISIONS[found.side],
            "unanimous": found.unanimous,
            **_optional_figures(found),
            **(by_name("truth_alpha", against_truth) if against_truth else {}),
            **by_name("rater_agreement" if nominal else "rater_offset", found.by_rater),
            "n_units": rubric.n_units,
            "n_clusters": n_clusters(given.clusters),
            "n_raters": len(rubric.raters),
            "n_items": len(rubric.items),
            "n_ratings": len(given.score),
            "n_missing": n_gaps,
        },
    )


def _verdict(found: RatingFigures, n_gaps: int) -> str:
    alpha = found.alpha
    if isinstance(alpha.estimate, Undefined):
        text = f"There is no α{' for the total' if found.items else ''}: {alpha.estimate.reason}."
        if alpha.estimate.code == "no-variance":
            text += (
                " Add some known-bad and known-good units, to see if the rubric tells them apart."
            )
        return text
    if alpha.point == 1 and found.unanimous.point == 1:
        text = "The raters never disagreed, so α is 1."
        if (least := found.least_unanimous.low) >= 0:
            text += f" On more units like these, they should agree on at least {PERCENT(least)}."
        return f"{text} Check that they worked independently."
    figure = (
        f"Krippendorff's α{' for the total score' if found.items else ''} is {TWO_PLACES(alpha)}"
    )
    if isinstance(alpha.interval, Undefined):
        return f"Undecided. {figure}, with no interval: {alpha.interval.reason}."
    if found.side == "above":
        return f"The ratings are reliable. {figure}, above the usual bar of {BAR}."
    if found.side == "below":
        return f"One rater's scores are not reliable. {figure}, below the usual bar of {BAR}."
    if found.reversible:
        return (
            f"Undecided. {figure}, but the {count(n_gaps, 'missing rating')} could take it to the "
            f"usual bar of {BAR}. If they are missing by design or by chance, set them aside with "
            "--missing drop."
        )
    return f"Undecided. {figure}, too near the usual bar of {BAR} to call. Rate more units."


def _on_items(items: Items) -> str:
    total = len(items.sides)
    if weak := [name for name, side in items.sides.items() if side == "below"]:
        lowest = min(weak, key=lambda name: (items.alphas[name].point, name))
        name, alpha = quoted(short_names(items.alphas)[lowest]), items.alphas[lowest].point
        return (
            f"Clearly below {BAR}: {len(weak)} of the {total} items. The lowest is "
            f"{name}, at {TWO_PLACES(alpha)}."
        )
    return f"Clearly above {BAR}: {list(items.sides.values()).count('above')} of the {total} items."


def _cronbach(items: Items) -> Value:
    found = items.consistency
    value = Value(found, found) if isinstance(found, Undefined) else Value.of(lambda: found)
    withheld = Undefined("its interval would not allow for the clusters")
    return Value(value.estimate, withheld) if items.clustered else value


def _findings(found: RatingFigures) -> list[str]:
    findings = []
    if found.items and (scale := found.items.consistency) and not isinstance(scale, Undefined):
        findings.append(
            f"Cronbach's α across the items is {TWO_PLACES(_cronbach(found.items))}. It says "
            "whether the items move together, not whether the raters agree."
        )
        if scale.reversed_items:
            findings.append(
                f"Scored backwards, it seems: {listed(map(repr, scale.reversed_items))}."
            )
        if scale.constant_items:
            findings.append(f"The same for every unit: {listed(map(repr, scale.constant_items))}.")
    if found.raters_needed:
        findings.append(
            f"By Spearman-Brown, the mean of {found.raters_needed} such raters would reach about "
            f"{BAR}."
        )
    return findings


def _alphas(found: RatingFigures) -> dict[str, Value]:
    if not found.items:
        return {"All ratings": found.alpha}
    total = "(Total score)" if "Total score" in found.items.alphas else "Total score"
    return {total: found.alpha, **found.items.alphas}


def _table(title: str, header: list[str], values: dict[str, Value], units: Units) -> Table:
    labels = short_names(values)
    return Table(title, header, [(labels[name], units(value)) for name, value in values.items()])


def _charts(rubric: Rubric, found: RatingFigures) -> dict[str, Chart]:
    alphas, scores, title = _alphas(found), rubric.ratings.score, "Agreement on each item"
    if found.alpha.exists:
        title = f"Agreement is α = {TWO_PLACES(found.alpha.estimate)}"
        title += " on the total score" if found.items else ""
    return {
        "alpha": Intervals(
            title,
            "Krippendorff's α",
            alphas,
            TWO_PLACES,
            lines={0: "chance", BAR: "reliable"},
            highlight=next(iter(alphas)) if found.items else None,
        ),
        "scores": Histogram(
            f"The raters used {count(len(np.unique(scores)), 'different score')}",
            "Score",
            scores,
            "Ratings",
            rubric.labels,
        ),
    }


def _checks(rubric: Rubric, found: RatingFigures, n_gaps: int) -> list[RuleCheck]:
    given = rubric.ratings
    repeated = (np.bincount(given.cells) > 1).mean()
    silent = np.flatnonzero(np.bincount(given.rater, minlength=len(rubric.raters)) == 0)
    checks = [
        check(5, repeated > 0.5, f"{PERCENT(repeated)} of what was rated has two or more ratings."),
        check_all_answered([rubric.raters[j] for j in silent], "rater", "rating"),
        RuleCheck(
            12,
            "note",
            f"{n_gaps:,} of {n_gaps + len(given.score):,} possible ratings are absent. α allows "
            "for gaps, unless raters skipped the hard cases.",
        )
        if n_gaps
        else RuleCheck(12, "met", "Every rater rated everything."),
    ]
    if found.spread:
        checks.append(check_spread(found.spread))
    if found.items and found.alpha.exists:
        checks.append(
            RuleCheck(6, "note", "The total adds up all the items. Take out any gate first.")
        )
    return checks


def _method(rubric: Rubric, found: RatingFigures) -> str:
    sentences = [
        "Krippendorff's α is 1 for perfect agreement and 0 for chance. Its interval is a jackknife "
        "over units, with these raters taken as fixed. The rubric is called reliable if the whole "
        f"interval is above {BAR}, and unreliable if even a 99% interval is all below, since "
        "small samples understate α.",
        independence(rubric.ratings.clusters, "unit"),
    ]
    if found.items:
        sentences.append(
            "The total is each rater's sum over the items, where none was skipped, at the "
            f"{found.level} level. Decisions on the items have Bonferroni's correction."
        )
    if len(rubric.raters) > MOST_RATERS:
        sentences.append(f"Only the {MOST_RATERS} busiest raters are listed.")
    return " ".join(sentences)


def _optional_figures(found: RatingFigures) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if found.items:
        figures |= {**by_name("item_alpha", found.items.alphas), "item_level": found.item_level}
        if found.items.consistency:
            figures["cronbach_alpha"] = _cronbach(found.items)
    if found.spread:
        figures["spread"] = spread_figures(found.spread)
    return figures
