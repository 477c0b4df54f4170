"""A table of votes, however its answers are spelt."""

import contextlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit import _tables
from labkit._core.codes import keyed
from labkit._core.inputs import Codes, Floats
from labkit._core.words import listed
from labkit.errors import LabkitError
from labkit.report._reading.gaps import unplanned_gaps
from labkit.report._reading.groups import find_clusters
from labkit.report._reading.labels import numerals_alike
from labkit.report._reading.observations import Observations
from labkit.stats._judges.panel import Votes

_COMMONEST = 40


@dataclass(frozen=True)
class Panel:
    """``gaps`` has the item and the juror of each vote that was due and not cast."""

    votes: Votes
    jurors: list[str]
    gaps: tuple[Codes, Codes]


def read_panel(data: Observations, numerals: str | None, *, no_cluster: bool) -> Panel:
    data.drop_footer("item", "juror", "vote")
    items, (jurors, names) = data.ids("item"), data.labels("juror")
    answers = _answers(data, numerals)
    truth = np.full(items.max() + 1, np.nan)
    if "truth" in data:
        truth = data.value_per_group(items, answers[1], "truth", "item")
    clusters = find_clusters(data, items, "item", no_cluster=no_cluster)
    advice = "Keep one vote from each juror, or give each sample a juror's name of its own."
    keep = data.unique_rows(keyed(items, jurors), answers[:1], "item and juror", advice)
    items, jurors = items[keep].astype(np.int32), jurors[keep].astype(np.int32)
    said = answers[0, keep]
    del answers
    if not (cast := ~np.isnan(said)).any():
        raise LabkitError(f"{data.name} has no votes: every one is missing.")
    votes = Votes(items[cast], jurors[cast], said[cast].astype(np.int32), truth, clusters)
    return Panel(votes, names, unplanned_gaps(data, items, jurors, cast))


def _answers(data: Observations, numerals: str | None) -> Floats:
    """Number the votes, and in a second row any truths."""
    roles = [role for role in ("vote", "truth") if role in data]
    with contextlib.suppress(LabkitError):
        return np.array([data.truths(role) for role in roles])
    answers, labels = data.categories(*roles)
    answers = _merge_passes(data, _merge_numerals(data, answers, labels, numerals), labels)
    said, meant = (np.unique(row[~np.isnan(row)]).astype(int) for row in answers[[0, -1]])
    if len(said) and len(meant) and not np.isin(said, meant).any():
        raise LabkitError(
            f"{data.name}: no vote matches any truth. The votes are "
            f"{listed(repr(labels[i]) for i in said)}, and the truths are "
            f"{listed(repr(labels[i]) for i in meant)}. Write both in the same way."
        )
    return answers


def _merge_numerals(
    data: Observations, answers: Floats, labels: list[str], numerals: str | None
) -> Floats:
    """Make 1.5 and 1.50 one answer if the user says that they are. 3.1 and 3.10 may not be."""
    if numerals == "text" or not (groups := numerals_alike(labels)):
        return answers
    if numerals is None:
        raise LabkitError(
            f"{data.name} has the answers {listed(repr(labels[place]) for place in groups[0])}. If "
            "they are one number, add --numerals value. If they are different codes, add "
            "--numerals text."
        )
    first = {place: group[0] for group in groups for place in group}
    table = np.array([*(first.get(place, place) for place in range(len(labels))), np.nan])
    merged: Floats = table[np.nan_to_num(answers, nan=-1).astype(int)]
    return merged


def _merge_passes(data: Observations, answers: Floats, labels: list[str]) -> Floats:
    """Make yes and pass one answer, and no and fail another, if those are what is being asked.

    They are if most of the votes, or of the truths, are such words. Among the letters of a
    multiple choice, F and N stay apart.
    """

    def mostly_passes(row: Floats) -> bool:
        tally = pd.Series(row).value_counts(normalize=True).head(_COMMONEST)
        return bool(tally[[_as_pass(labels[int(i)]) in (0, 1) for i in tally.index]].sum() > 0.5)

    if not any(map(mostly_passes, answers)):
        return answers
    meanings = np.array([_as_pass(label) for label in labels])
    for meaning in (1, 0):
        if len(same := np.flatnonzero(meanings == meaning)) > 1:
            data.notes.append(f"Took {listed(repr(labels[i]) for i in same)} as one answer.")
            answers = np.where(np.isin(answers, same), same[0], answers)
    return answers


def _as_pass(label: str) -> float:
    try:
        return float(_tables.truths(pd.DataFrame({"label": [label]}), "label").iloc[0])
    except LabkitError:
        return np.nan
