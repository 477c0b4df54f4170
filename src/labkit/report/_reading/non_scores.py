"""Columns of a wide table that look like scores and may be something else."""

import itertools
import re
import shlex
from collections import defaultdict

import pandas as pd

from labkit._core.missing import is_marker
from labkit._core.words import listed
from labkit._tables.cells import text_of
from labkit.errors import LabkitError
from labkit.report._reading.observations import Observations, as_scores
from labkit.report._reading.totals import aggregates

# Words in a header which show that its column measures something other than the work's quality.
_MEASURE = re.compile(
    r"(cost|price|token|time|latency|duration|second|sec|minute|min|hour|length|word|char|step|turn"
    r"|call|attempt|count|weight|rank|year|date)s?|usd|eur|gbp|ms|len|num|elapsed|confidence"
    r"|difficulty|stderr|index|id|diff|difference|delta|gain|change"
)
_REMARK = re.compile(r"(comment|note|remark)s?")
_BOOKKEEPING = re.compile(r"batch|round|wave|fold|split|row|done|checked|reviewed|flag(ged)?")
_COMPARISON = re.compile(r"(dis)?agree(s|d|ment)?|(mis)?match(es|ed)?|same|equal|differs?|both")
# A system may well have one of these names. A rater or a juror does not.
_RULING = re.compile(
    r"final|consensus|adjudicat\w+|reconciled|resolved|resolution|majority|panel|unanimous|gold"
    r"|truth|correct|key|tie ?break(er)?"
)
_HELPERS = {
    "rater": (_REMARK, _BOOKKEEPING, _COMPARISON, _RULING),
    "juror": (_REMARK, _BOOKKEEPING, _COMPARISON, _RULING),
    "system": (_REMARK, _BOOKKEEPING, _COMPARISON),
    "item": (_REMARK, _BOOKKEEPING),
    "unit": (_REMARK, _BOOKKEEPING),
}
_NUMBERED_PERSON = re.compile(
    r"[rj] \d+|(rater|coder|annotator|reviewer|grader|marker|judge|juror) (\d+|[a-z])"
)
# Beside numbered people, these are the rater whom they are being compared with.
_OTHER_RATER = re.compile(r"llm|ai|model|judge|human|expert|me|gpt|claude|gemini|llama|qwen")
_QUALITIES = {"accuracy", "acc", "precision", "recall", "bleu", "rouge", "correctness", "fluency"}
_QUALITIES |= {"relevance", "helpfulness", "faithfulness", "clarity", "coherence", "safety", "tone"}


def is_remark(header: str) -> bool:
    return any(map(_REMARK.fullmatch, _words(header)))


def refuse_doubtful(data: Observations, value: str, across: str, columns: list[str]) -> None:
    """Ask which columns to read, unless each seems to hold the ``value`` of one ``across``."""
    plain = [header for header in columns if not aggregates(header)]
    if odd := _other_measures(across, columns) or _helpers(across, plain):
        rest = [header for header in plain if header not in odd]
        example = (
            f". To leave out the doubtful: --wide {shlex.join(rest)}" if 0 < len(rest) < 9 else "."
        )
        raise LabkitError(
            f"{data.name} has no {value} column, and {listed(map(repr, odd))} may not hold "
            f"{value}s. Name the one that does with --{value}, or list the column of each "
            f"{across} with --wide{example}"
        )
    if across not in ("rater", "juror", "system"):
        return
    if grid := _crossed(plain, any_words=across == "rater"):
        raise LabkitError(
            f"{data.name}: {listed(map(repr, grid))} seem to hold several {value}s from each "
            f"{across}. Report on one question at a time: list each {across}'s column for it with "
            "--wide."
        )
    if trio := _comparison(data.table.head(200)[plain]):
        raise LabkitError(
            f"{data.name}: {trio[0]!r} seems only to say whether {trio[1]!r} and {trio[2]!r} "
            f"agree. List the column of each {across} with --wide."
        )


def _words(header: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())


def _other_measures(across: str, columns: list[str]) -> list[str]:
    """Return the headers that name a cost, a time or the like, unless all name the same one."""
    measures = {}
    for header in columns:
        words = _words(header)
        found = [word for word in words if _MEASURE.fullmatch(word)]
        # A task or a rubric's item may well be called "count-words".
        is_name = across in ("task", "item") and len([w for w in words if not aggregates(w)]) > 1
        measures[header] = frozenset(() if is_name else found)
    kinds = {measures[header] for header in columns if measures[header] or not aggregates(header)}
    return [header for header in columns if measures[header]] if len(kinds) > 1 else []


def _helpers(across: str, columns: list[str]) -> list[str]:
    """Return the headers that seem to be the sheet's own workings, by a sign that others lack."""
    are_people = across in ("rater", "juror")
    signs, numbered, named = {}, set(), set()
    for header in columns:
        words = _words(header)
        if are_people and _NUMBERED_PERSON.fullmatch(" ".join(words)):
            numbered.add(header)
        elif any(map(_OTHER_RATER.fullmatch, words)):
            named.add(header)
        # A system or an item may well have such a word within a longer name.
        kinds = _HELPERS.get(across, ()) if are_people or len(words) == 1 else ()
        signs[header] = {word for word in words for kind in kinds if kind.fullmatch(word)}
        if header.endswith("?") and (are_people or across == "system"):
            signs[header].add("?")
    shared = set.intersection(*signs.values()) if signs else set()
    strangers = set(columns) - numbered - named if len(numbered) > 1 else set()
    return [header for header in columns if signs[header] - shared or header in strangers]


def _crossed(columns: list[str], *, any_words: bool) -> list[str]:
    """Return headers in which two beginnings have the same endings.

    Systems and jurors are often crossed by design, so unless ``any_words`` will do, the headers
    must differ in a quality that they name.

    >>> _crossed(["r1_tone", "r1_facts", "r2_tone", "r2_facts"], any_words=True)
    ['r1_tone', 'r1_facts', 'r2_tone', 'r2_facts']
    """
    endings: dict[str, dict[str, str]] = defaultdict(dict)
    for header in columns:
        words = _words(header)
        for cut in range(1, min(len(words), 20)):
            endings[" ".join(words[:cut])][" ".join(words[cut:])] = header
    seen: dict[frozenset[str], dict[str, str]] = {}
    for headers in endings.values():
        if len(headers) > 1 and (other := seen.setdefault(frozenset(headers), headers)) != headers:
            grid = [*other.values(), *headers.values()]
            # Endings such as 1 and 2, or 8b and 70b, are not questions.
            are_words = any_words and not all(ending[0].isdigit() for ending in headers)
            if are_words or len({frozenset(_QUALITIES & {*_words(h)}) for h in grid}) > 1:
                return grid
    return []


def _comparison(table: pd.DataFrame) -> list[str]:
    """Return a column that is true just where two earlier ones agree, or differ, and those two."""
    if table.shape[1] > 8:
        return []
    cells = pd.DataFrame({h: [text.casefold() for text in text_of(table[h])] for h in table})
    is_given = ~cells.map(is_marker)
    for first, second, header in itertools.combinations(cells.columns, 3):
        rows = is_given[[first, second, header]].all(axis=1).to_numpy()
        same = (cells[first] == cells[second]).to_numpy()[rows]
        # With fewer rows of each sort, three columns of passes could fall so by chance.
        varies = (cells.loc[rows, [first, second]].nunique() > 1).all()
        if varies and len(same) >= 20 and 3 <= same.sum() <= len(same) - 3:
            said = as_scores(table[rows], header)
            if said is not None and ((said == same).all() or (said == ~same).all()):
                return [header, first, second]
    return []
