"""A table of ratings, whether its scores are numbers, passes or labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from labkit._core.codes import first_of_each, keyed, selection
from labkit._core.inputs import Floats
from labkit._core.missing import is_marker
from labkit._core.words import listed
from labkit._tables.cells import distinct, is_typed
from labkit.errors import LabkitError
from labkit.report._reading.gaps import HIGH_CODES, NEGATIVE_CODES, unplanned_gaps, without_codes
from labkit.report._reading.groups import find_clusters
from labkit.report._reading.labels import numerals_alike, reordered, used_together
from labkit.report._reading.observations import Observations, looks_numeric
from labkit.stats._agreement.raters import Ratings

_MOST_ITEMS = 1000
_MOST_CODES = 100
# The one whole number in "4 - Very good", "Disagree (-2)" or "4/5".
_NUMBERED = re.compile(r"\D*?((?:(?<!\w)[-−])?\d{1,9})(?: ?(?:/|out of) ?\d+)?\D*")
_NO_RATING = re.compile(r"\bn/a\b|not applicable|(don.t|do not) know")
# Label Studio exports a Rating so.
_STARS = re.compile(r"""\[\{["']rating["']: ?\d+\}\]""")


class Rubric(NamedTuple):
    """The ratings that were given, and as ``gaps`` those that were due and not given.

    With ``labels``, a score is a position among them.
    """

    ratings: Ratings
    gaps: Ratings
    raters: list[str]
    items: list[str]
    labels: list[str] | None
    n_units: int


def read_rubric(
    data: Observations, level: str | None, order: Sequence[str] | None, *, no_cluster: bool
) -> Rubric:
    data.drop_footer("unit", "rater", "score")
    units = data.ids("unit")
    (raters, names), (items, rubric) = map(data.labels, ("rater", "item"))
    # The ratings are held up to three times over, with their gaps filled in two ways.
    units, raters, items = (c.astype(np.int32) for c in (units, raters, items))  # type: ignore[assignment]
    if len(rubric) > _MOST_ITEMS:
        raise LabkitError(
            f"{data.name} has {len(rubric):,} items. An item is one question of the rubric, and "
            "the thing that is rated is a unit: name its column with --unit."
        )
    scores, labels = _scores(data, level, order)
    what = "unit, rater and item" if "item" in data else "unit and rater"
    advice = "Keep one."
    if "item" not in data:
        advice += " If they answer different questions, name that column with --item."
    keep = data.unique_rows(keyed(units, raters, items), [scores], what, advice)
    n_units = int(units.max()) + 1
    data.check_size(unit=n_units, item=len(rubric))
    clusters = find_clusters(data, units, "unit", no_cluster=no_cluster)
    listed_rows = Ratings(units, raters, items, scores, clusters).take(selection(keep))
    if not (rated := ~np.isnan(listed_rows.score)).any():
        raise LabkitError(f"{data.name} has no ratings: every score is missing.")
    cells, absentees = unplanned_gaps(data, listed_rows.cells, listed_rows.rater, rated)
    gaps = replace(listed_rows.take(first_of_each(listed_rows.cells)[cells]), rater=absentees)
    return Rubric(listed_rows.take(selection(rated)), gaps, names, rubric, labels, n_units)


def _scores(
    data: Observations, level: str | None, order: Sequence[str] | None
) -> tuple[Floats, list[str] | None]:
    if order is not None:
        return _ordered(data, level, [str(label).strip() for label in order])
    try:
        scores = data.scores("score")
    except LabkitError:
        if (numbered := _numbers_in_labels(data, level)) is None:
            # A slip among numbers is an error, and must not turn them all into labels.
            if level != "nominal" and looks_numeric(data.table, data.headers["score"], words=False):
                raise
            return _labels(data, level)
        scores = numbered
    if level != "nominal":
        codes, flag = NEGATIVE_CODES + HIGH_CODES, "--level ordinal or --level interval"
        scores = without_codes(data, scores, codes, if_meant=flag, is_meant=level is not None)
    data.check_scales(scores, "score")
    if level in (None, "nominal") and _are_codes(data, level):
        return _labels(data, level)
    if level == "ratio":
        data.refuse(scores < 0, "score", "{} is negative, which the ratio level does not allow.")
    return scores, None


def _numbers_in_labels(data: Observations, level: str | None) -> Floats | None:
    """Read labels such as "4 - Very good" as numbers, if the level says that they are a scale."""
    codes, texts = distinct(data.table[data.headers["score"]])
    if level == "nominal" or len(texts) > _MOST_CODES:
        return None
    labels = [t for t in texts if not is_marker(t) and not _NO_RATING.search(t.casefold())]
    found = {t: int(m[1].replace("−", "-")) for t in labels if (m := _NUMBERED.fullmatch(t))}
    worded = [label for label in found if re.search(r"[^\W\d]|/", label)]
    if not worded or 2 * len(found) <= len(labels):
        return None
    # Each item may word its scale in its own way, but has one label for a number.
    items, used = np.divmod(pd.unique(data.labels("item")[0] * len(texts) + codes), len(texts))
    spelt = {
        (i, texts[c].casefold(), found.get(texts[c])) for i, c in zip(items, used, strict=True)
    }
    numbers = [(item, number) for item, _, number in spelt if number is not None]
    if len(set(numbers)) < len(numbers):
        return None
    if level is None and not all(map(_STARS.fullmatch, labels)):
        # Two labels agree alike at every level.
        if len(set(found.values())) < 3:
            return None
        raise LabkitError(
            f"{data.name}: the scores are numbered labels, such as {listed(map(repr, worded), 3)}. "
            "If the numbers are a scale, add --level ordinal or --level interval. If they only "
            "name categories, add --level nominal."
        )
    bare = data.text("score").isin([label for label in labels if label not in found]).to_numpy()
    advice = "Give it one, leave the cell blank, or rank all the labels with --order."
    data.refuse(bare, "score", f"{{}} has no number. {advice}")
    note = f"Read each label as its number, such as {worded[0]!r} as {found[worded[0]]}."
    if skipped := [text for text in texts if text and text not in labels]:
        note += f" Took {listed(map(repr, skipped))} as missing."
    data.notes.append(note)
    return np.array([found.get(text, np.nan) for text in texts], dtype=float)[codes]


def _ordered(data: Observations, level: str | None, order: list[str]) -> tuple[Floats, list[str]]:
    places = {label.casefold(): place for place, label in enumerate(order)}
    if len(places) < len(order) or level in ("interval", "ratio"):
        raise LabkitError("--order must name each label once, and suits the ordinal level.")
    (codes,), labels = data.categories("score", known=order)
    lookup = np.array([*(places.get(label.casefold(), -1) for label in labels), np.nan])
    scores = lookup[np.nan_to_num(codes, nan=-1).astype(np.intp)]
    data.refuse(scores == -1, "score", "{} is not among the labels of --order.")
    return scores, order


def _labels(data: Observations, level: str | None) -> tuple[Floats, list[str]]:
    (codes,), labels = data.categories("score")
    numbers = [label for label in labels if label.isdecimal()]
    if level is None and 1 < len(numbers) < len(labels):
        word = next(label for label in labels if label not in numbers)
        raise LabkitError(
            f"{data.name}: the scores mix numbers with words such as {word!r}. Write them all "
            "as numbers, report on a gate separately, or use --level nominal."
        )
    if level not in (None, "nominal"):
        raise LabkitError(
            f"{data.name}: the scores are labels, such as {listed(map(repr, labels), 3)}. Use "
            "--level nominal, or list them from lowest to highest with --order."
        )
    if pair := reordered(labels):
        raise LabkitError(
            f"{data.name}: {listed(map(repr, pair))} look like one label set in two orders. Write "
            "each set in one order. Or, to credit partial agreement, make each label an item of "
            "its own, scored yes or no."
        )
    return codes, labels


def _are_codes(data: Observations, level: str | None) -> bool:
    """Say whether scores that can be read as numbers are codes, among which 1.10 is not 1.1."""
    if is_typed(column := data.table[data.headers["score"]]):
        return False
    codes, texts = distinct(column)
    # So many different scores, with no level named, are measurements.
    groups = numerals_alike(texts) if level or len(texts) <= _MOST_CODES else []
    if level is None:
        raters = data.labels("rater")[0]
        if group := next((g for g in groups if used_together(g, codes, raters)), None):
            raise LabkitError(
                f"{data.name}: one rater gives both {listed(repr(texts[code]) for code in group)}. "
                "If these are different codes, add --level nominal. If they are one number, add "
                "--level ordinal or --level interval."
            )
    return level == "nominal" and bool(groups)


def likely_level(given: Rubric, order: Sequence[str] | None) -> str:
    if given.labels is not None:
        return "nominal" if order is None else "ordinal"
    values = pd.unique(given.ratings.score)
    if np.isin(values, [0, 1]).all():
        return "nominal"
    return "ordinal" if len(values) <= 11 and (values % 1 == 0).all() else "interval"
