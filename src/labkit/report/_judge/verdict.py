"""The sentences that answer the report on a judge."""

from labkit._core.values import Undefined
from labkit._core.words import count, listed
from labkit.report._judge.measure import JudgeFigures, Rates
from labkit.report._names import quoted, short_names
from labkit.report._units import PERCENT, Units
from labkit.report._wording import MISSING_FLAGS
from labkit.stats._comparisons.bars import Side, side_of

_BAR = Units(".4g", 100, "%")
_HOW_CHOSEN = (
    "Use --chosen-by verdict for so many of the judge's passes and fails, --chosen-by truth for so "
    "many good and bad items, or --chosen-by random."
)


def verdict(found: JudgeFigures, *, told: bool) -> str:
    """``told`` says whether the user said how the labelled items were chosen."""
    if found.pooled.true.design == "none":
        return (
            f"The judge passes {PERCENT(found.pooled.raw)} of the work, but nothing here shows "
            "whether it is right. Check some of the items yourself, and add a truth column."
        )
    assumed = [] if told else _on_sampling(found)
    if found.systems:
        return " ".join([*_on_systems(found), *assumed, *_on_skill(found, "The judge")])
    rates = found.pooled
    sentences = [] if found.bar is None else [_on_bar(rates, found.bar)]
    sentences += [_on_rate(rates), *_on_skill(found, "It"), *assumed]
    if rates.widened:
        sentences.append(
            f"With the {count(rates.n_missing, 'item')} that had no verdict, the rate could be "
            f"anywhere from {PERCENT(rates.overall.low)} to {PERCENT(rates.overall.high)}. "
            + MISSING_FLAGS
        )
    elif rates.overall.high - rates.overall.low > 0.5:
        sentences.append("So wide an interval says little: check more items, or improve the judge.")
    return " ".join(sentences)


def bar_text(bar: float) -> str:
    return f"the bar of {_BAR(bar)}"


def _on_bar(rates: Rates, bar: float) -> str:
    if rates.side == "above":
        return f"The work clears {bar_text(bar)}."
    if rates.side == "below":
        return f"The work falls short of {bar_text(bar)}."
    if side_of(rates.true.value, bar) != "undecided":
        return f"Undecided against {bar_text(bar)}, since items with no verdict could change that."
    return f"Undecided against {bar_text(bar)}."


def _on_rate(rates: Rates) -> str:
    true, raw = rates.true.value, rates.raw
    if rates.true.design == "unknown":
        return (
            "How were the labelled items chosen? They do not look like a random sample, and the "
            f"true pass rate depends on it. {_HOW_CHOSEN} The judge passes {PERCENT(raw)} of the "
            "work."
        )
    if isinstance(true.estimate, Undefined):
        return (
            f"The judge passes {PERCENT(raw)} of the work, and that cannot be corrected: "
            f"{true.estimate.reason}."
        )
    if isinstance(true.interval, Undefined):
        return f"Trust neither the judge's pass rate nor its correction: {true.interval.reason}."
    subject, shown = "The true pass rate", rates.overall
    if rates.n_missing and rates.overall.estimate == true.estimate:
        subject, shown = "Among the items with a verdict, the true pass rate", true
    return f"{subject} is {PERCENT(shown)}, and the judge reports {PERCENT(raw.point)}."


def _on_sampling(found: JudgeFigures) -> list[str]:
    """A few labels that were picked by truth can look random, and then the rate is biased."""
    each = found.systems or {"": found.pooled}
    random = [name for name, rates in each.items() if rates.true.design == "random"]
    if not random:
        return []
    whose = ""
    if len(random) < len(each):
        names = short_names(each)
        whose = f" of {listed([quoted(names[name]) for name in random], 3)}"
    return [
        f"The true pass rate assumes that the labelled items{whose} are a random sample. If you "
        "picked them for being good or bad, it may be far out: use --chosen-by truth."
    ]


def _on_skill(found: JudgeFigures, subject: str) -> list[str]:
    skills = [("passes", found.sensitivity, "good"), ("fails", found.specificity, "bad")]
    parts = [f"{verb} {PERCENT(v.point)} of {kind} work" for verb, v, kind in skills if v.exists]
    return [f"{subject} {' and '.join(parts)}."] if parts else []


def _on_systems(found: JudgeFigures) -> list[str]:
    names = {name: quoted(label) for name, label in short_names(found.systems).items()}
    sentences: list[str] = []
    if found.bar is not None:
        leads: dict[Side, str] = {
            "above": "Above",
            "below": "Below",
            "undecided": "Undecided against",
        }
        for side, lead in leads.items():
            if group := [
                names[name] for name, rates in found.systems.items() if rates.side == side
            ]:
                bar = "it" if sentences else bar_text(found.bar)
                sentences.append(f"{lead} {bar}: {listed(group, 3)}.")
    rated = [
        f"{PERCENT(rates.overall)} for {names[name]}"
        for name, rates in found.systems.items()
        if rates.overall.exists
    ]
    if rated and found.bar is None:
        sentences.append(f"The true pass rate is {listed(rated, 3)}.")
    designs = {names[name]: rates.true.design for name, rates in found.systems.items()}
    if unlabelled := [name for name, design in designs.items() if design == "none"]:
        sentences.append(
            f"Label some of the work of {listed(unlabelled, 3)}, since a judge's errors differ "
            "from system to system."
        )
    if unknown := [name for name, design in designs.items() if design == "unknown"]:
        sentences.append(
            f"How were the labelled items of {listed(unknown, 3)} chosen? They do not look like a "
            f"random sample. {_HOW_CHOSEN}"
        )
    if any(rates.widened for rates in found.systems.values()):
        sentences.append(
            f"The intervals allow for the {count(found.pooled.n_missing, 'item')} with no verdict. "
            + MISSING_FLAGS
        )
    return sentences
