"""The report on a judge, in words, tables and plots."""

from typing import Any

from labkit._core.values import Value
from labkit._core.words import count
from labkit.report._charts import Chart, Intervals
from labkit.report._checks import RuleCheck, check
from labkit.report._json import by_name
from labkit.report._judge.measure import JudgeFigures, Rates
from labkit.report._judge.read import JudgeTable
from labkit.report._judge.verdict import verdict
from labkit.report._names import short_names
from labkit.report._page import Table
from labkit.report._reading.observations import Observations
from labkit.report._result import Report, assemble
from labkit.report._units import PERCENT, TWO_PLACES
from labkit.report._wording import in_clusters, independence, level, n_clusters
from labkit.stats._judges.labels import Design, Judged

_METHODS: dict[Design, str] = {
    "truth": "The true pass rate is Rogan and Gladen's correction, for the items with no truth. It "
    "assumes that the judge errs on them as it does on the labelled ones. Its interval allows for "
    "the error in the raw rate, the sensitivity and the specificity.",
    "verdict": "The true pass rate, for all the items, weights the share of good work among the "
    "judge's passes, and among its fails, by how common each verdict is. It assumes that the "
    "labelled items were drawn at random within each verdict.",
    "random": "The true pass rate is the prediction-powered estimate: the labelled items' own "
    "rate, adjusted for how the judge's verdicts on them differ from those on the rest. It assumes "
    "that they were drawn at random.",
    "either": "The true pass rate's interval holds both Rogan and Gladen's, for labels chosen by "
    "truth, and that of weighting by verdict, for labels chosen by verdict or at random.",
    "unknown": "Labels are not taken for a random sample if they come in equal or round numbers, "
    "or if the judge passes a plainly different share of them than of the rest.",
    "all": "Every item has a truth, so the true pass rate is counted, with a score interval.",
    "none": "The judge's pass rate has a score interval.",
}
_VERDICTS, _TRUTHS = {"passed": 1, "failed": 0}, {"good": 1, "bad": 0}


def describe(data: Observations, table: JudgeTable, found: JudgeFigures, *, told: bool) -> Report:
    """``told`` says whether the user said how the labelled items were chosen."""
    pooled, judged, clusters = found.pooled, found.pooled.judged, table.rows.clusters
    counts = {
        f"{answer}_{quality}": int(((judged.verdict == said) & (judged.truth == real)).sum())
        for answer, said in _VERDICTS.items()
        for quality, real in _TRUTHS.items()
    }
    designs = dict.fromkeys(rates.true.design for rates in found.systems.values() or [pooled])
    method = [*map(_METHODS.__getitem__, designs), independence(clusters, "item")]
    if found.systems:
        method.append(
            "Each system is corrected with its own labels alone, and counts towards the overall "
            "rate by its share of the items."
        )
    return assemble(
        data,
        question="How good is this judge, and what is the true pass rate?",
        scope=count(len(judged.verdict), "verdict")
        + (f" on {len(found.systems)} systems" if found.systems else "")
        + f"{in_clusters(clusters)}, {judged.known.sum():,} with a known truth",
        verdict=verdict(found, told=told),
        findings=_findings(found, list(designs)),
        tables=[_systems_table(found), _figures_table(found), _counts_table(judged, counts)],
        charts=_charts(found),
        checks=_checks(pooled, counts),
        blind_spot="The judge's error rates hold for work like this. Measure them again for "
        "another system, or once anything has been tuned to please the judge.",
        method=" ".join(method),
        figures={
            "pass_rate": pooled.overall,
            "raw_pass_rate": pooled.raw,
            "sensitivity": found.sensitivity,
            "specificity": found.specificity,
            "kappa": found.kappa,
            "chosen_by": pooled.true.design,
            **_optional_figures(found),
            "counts": counts,
            "n_items": len(judged.verdict),
            "n_clusters": n_clusters(clusters),
            "n_with_truth": judged.known.sum(),
            "n_missing": pooled.n_missing,
        },
    )


def _findings(found: JudgeFigures, designs: list[Design]) -> list[str]:
    findings, both = [], found.pooled.true.if_chosen_by
    if "truth" in designs:
        unlabelled = count((~found.pooled.judged.known).sum(), "item")
        findings.append(f"The pass rates describe the {unlabelled} with no truth.")
    if "either" in designs:
        findings.append(
            "Some labelled items may not be a random sample, so their interval holds however they "
            "were chosen. Say how with --chosen-by, to narrow it."
        )
    if both and not found.systems:
        findings.append(
            f"If they were chosen by verdict, the true pass rate is {PERCENT(both['verdict'])}. If "
            f"by truth, it is {PERCENT(both['truth'])}."
        )
    if found.systems and found.bar is not None:
        findings.append(
            f"Each system's true rate has a {level(found.confidence)} interval, so that all the "
            "decisions hold together with 95% confidence."
        )
    return findings


def _optional_figures(found: JudgeFigures) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if found.bar is not None:
        figures |= {"bar": found.bar, "decision": found.pooled.side}
    if systems := found.systems:
        figures |= by_name("pass_rates", {name: rates.overall for name, rates in systems.items()})
        figures |= by_name("raw_pass_rates", {name: rates.raw for name, rates in systems.items()})
        figures["pass_rates_confidence"] = found.confidence
        if found.bar is not None:
            figures["decisions"] = {name: rates.side for name, rates in systems.items()}
    return figures


def _rates(rates: Rates) -> dict[str, Value]:
    return {"True pass rate": rates.overall, "Judge's pass rate": rates.raw}


def _skills(found: JudgeFigures) -> dict[str, Value]:
    return {
        "Passes good work (sensitivity)": found.sensitivity,
        "Fails bad work (specificity)": found.specificity,
    }


def _systems_table(found: JudgeFigures) -> Table:
    labels, decided = short_names(found.systems), found.bar is not None
    rows = [
        [
            labels[name],
            PERCENT(rates.overall),
            PERCENT(rates.raw.estimate),
            f"{rates.judged.known.sum():,}",
            *([str(rates.side)] if decided else []),
        ]
        for name, rates in found.systems.items()
    ]
    header = ["System", "True pass rate", "As judged", "Labels", *(["Bar"] if decided else [])]
    return Table("The systems", header, rows)


def _figures_table(found: JudgeFigures) -> Table:
    rows = [(name, PERCENT(v)) for name, v in (_rates(found.pooled) | _skills(found)).items()]
    rows.append(("Cohen's κ on labelled items", TWO_PLACES(found.kappa)))
    return Table(
        "All systems together" if found.systems else "The figures", ["Figure", "Estimate"], rows
    )


def _counts_table(judged: Judged, counts: dict[str, int]) -> Table:
    rows = [
        (
            answer.capitalize(),
            *(f"{counts[f'{answer}_{quality}']:,}" for quality in _TRUTHS),
            f"{((judged.verdict == said) & ~judged.known).sum():,}",
        )
        for answer, said in _VERDICTS.items()
    ]
    return Table("The counts", ["The judge", "Good work", "Bad work", "Not checked"], rows)


def _charts(found: JudgeFigures) -> dict[str, Chart]:
    pooled, lines = found.pooled, {} if found.bar is None else {found.bar: "bar"}
    if found.systems:
        rates = Intervals(
            "Each system's true pass rate",
            "Pass rate (%)",
            {name: rates.overall for name, rates in found.systems.items()},
            PERCENT,
            lines,
            key=f"Bars: {level(found.confidence)} intervals.",
        )
    else:
        title = f"The judge passes {PERCENT(pooled.raw.estimate)}"
        if pooled.overall.exists:
            title += f", and the true rate is about {PERCENT(pooled.overall.point)}"
        rates = Intervals(title, "Pass rate (%)", _rates(pooled), PERCENT, lines, "True pass rate")
    errors = Intervals(
        "How often the judge is right",
        "Share of items (%)",
        _skills(found),
        PERCENT,
        {1: "perfect"},
    )
    return {"rates": rates, "errors": errors}


def _checks(pooled: Rates, counts: dict[str, int]) -> list[RuleCheck]:
    n_good, n_bad = (counts[f"passed_{kind}"] + counts[f"failed_{kind}"] for kind in _TRUTHS)
    return [
        check(
            3,
            counts["passed_good"] and counts["failed_bad"],
            f"The judge passed {counts['passed_good']:,} of {n_good:,} known-good items, and "
            f"failed {counts['failed_bad']:,} of {n_bad:,} known-bad ones.",
        ),
        RuleCheck(
            9, "note", "The truth is taken as exact. If people gave it, report their agreement too."
        ),
        check(
            12,
            not pooled.n_missing,
            f"The judge gave no verdict on {count(pooled.n_missing, 'item')}. Judges seldom fail "
            "at random."
            if pooled.n_missing
            else "Every item has a verdict.",
        ),
    ]
