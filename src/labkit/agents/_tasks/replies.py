"""Find what a free-form reply states: its answer, its confidence, or its code.

A reply whose answer is in doubt gives None, and is recorded as unparseable. That is counted and
shown, whereas a number picked up from the working would be scored as the model's mistake.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any

from labkit.agents._tasks.answers import canonical
from labkit.agents._tasks.choices import exact_choice, leading_choice
from labkit.agents._tasks.fences import read_code

# A model that loops can write far more than this on a line, and no answer is read from it.
_LONGEST_FIELD = 1000
# A label opens a line or a clause, so "to check the answer:" and "their answer:" are not labels.
_OPENS = r"(?:^|(?<=[.,;!?|({*\"—]))[ \t>#*_`\"•-]*(?:\d[.)] \**)?(?:(?:so|thus|therefore),? )?"
# Another field on the same line, as in "Answer: 92, Confidence: 99%".
_NEXT_FIELD = re.compile(
    r"(?:[,;]|\s[|—–-])?\s*(?:\(|\bwith\s|(?<!\w))(?:\*\*|\")?"
    r"(?:(?:confidence(?: level)?|reason(?:ing)?|explanation|helpers)[*\"]*\s*"
    r"(?:[:=]|- |(?<=ence )is )"
    r"|(?:I am|I['’]m)?\s*(?:about )?[~>]?[\d.]+\s*% (?:confiden|sure|certain)).*",
    re.IGNORECASE,
)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}|^#### *(-?[\d,.]+)$", re.MULTILINE)
_ANSWER_IS = re.compile(
    r"\b(?:the|my) (?:final |correct |right |best )?answer (?:is|would be|should be)\b:?\s*(.+)",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(
    r",? (?:because|since) .*| — .*|(?<=\w\w)\. (?:It|This|That|I)\b.*| \((?:it|the|as|which) .*"
)
_CONCLUDES = re.compile(
    r"^\W*(?:so|thus|therefore|hence|in total|finally)\b|=|\*\*|^[\W\d]+$", re.I
)
_REVISES = re.compile(r"\b(?:so|thus|therefore|wait|actually|should be)\b.*\d", re.IGNORECASE)
_RETRACTS = re.compile(r"\b(?:wait|actually|correction|mistake|reconsider)\b", re.IGNORECASE)
_DECORATION = re.compile(r"<(\w[^<>]*)>|[✅✔✓❌✗✘\ufe0f]")
_OUT_OF = re.compile(r"\W*\d+ ?(?:/|out of) ?\d+\W*")
_CHECKS = re.compile(r"\b(?:check|verif|confirm|note that|indeed)", re.IGNORECASE)


def read_answer(reply: str, kind: str, choices: Sequence[str] = ()) -> str | None:
    """Return the answer that a reply states, in its canonical spelling, or None.

    A final answer outranks a labelled one, which outranks a box, which outranks "the answer is".
    Statements of one rank must agree, unless the model takes one back. A number or a choice may
    also stand with no label.

    >>> read_answer("Answer: 92, Confidence: 99%\\nTo check the answer: 92 - 9 = 83", "number")
    '92'
    >>> read_answer("Answer: 92\\nAnswer: 93", "number") is None
    True
    """
    if kind == "code":
        return canonical(read_code(_without_thinking(reply)), kind)
    reply = _prose(reply)
    if kind == "choice" and (chosen := exact_choice(reply, choices)):
        return chosen

    @functools.cache
    def read(field: str) -> str | None:
        if len(field) > _LONGEST_FIELD:
            return None
        field = _NEXT_FIELD.sub("", field)
        return canonical(_short_text(field) if kind == "text" else field, kind, choices)

    noun = "(?:answer|verdict|choice|score|rating)" if kind == "choice" else "answer"
    boxes = [(found.start(), found[1] or found[2] or "") for found in _BOXED.finditer(reply)]
    sentences = [(found.start(), found[1]) for found in _ANSWER_IS.finditer(reply)]
    finals = _fields(reply, f"(?:final|corrected|revised) {noun}")[-1:]
    for statements in (finals, _fields(reply, f"(?:correct )?{noun}"), boxes, sentences):
        if len(statements) > 1 and _RETRACTS.search(reply, statements[-2][0], statements[-1][0]):
            statements = statements[-1:]
        if answers := [answer for _, field in statements if (answer := read(field))]:
            # A model may change its mind in passing. Any words would pass for a text answer.
            later = [f for at, f in boxes + sentences if at > statements[-1][0] and kind != "text"]
            _, *retracted = _RETRACTS.split(reply[statements[-1][0] :], maxsplit=1)
            revisions = [_unlabelled(text, kind, choices) for text in retracted]
            return _agreed([*answers, *map(read, later), *revisions])
        # A heading such as "Answer:" may stand over the working, and the answer come after it.
        if statements and not any(at > statements[-1][0] for at, _ in boxes + sentences):
            return None
    return _unlabelled(reply, kind, choices)


def read_vote(reply: str, kind: str, choices: Sequence[str] = ()) -> dict[str, Any] | None:
    """Return a reply's answer, confidence and any reason. A vote needs the first two."""
    answer, confidence = read_answer(reply, kind, choices), _confidence(reply)
    if answer is None or confidence is None:
        return None
    vote = {"answer": answer, "confidence": confidence}
    return vote | {"reason": reason} if (reason := labelled(reply, "Reason")) else vote


def read_verdict(reply: str, heading: str, choices: Sequence[str]) -> str | None:
    """Return the label that a judge gives under the heading that it was told to end with.

    The heading is a pattern. A judge quotes the answers that it judges, and may rule on each
    criterion first, so no other statement counts. Nor does "partly correct", or the like.

    >>> read_verdict('It says "Final answer: 4", which is wrong.\\nScore: 1', "Score", "12345")
    '1'
    """
    reply = _prose(reply)

    def read(field: str) -> str | None:
        field = _DECORATION.sub(r"\1", _NEXT_FIELD.sub("", field[:_LONGEST_FIELD]))
        return exact_choice(field, choices) or leading_choice(field, choices)

    if not (fields := _fields(reply, f"(?:(?:overall|final|total) )?{heading}")):
        lines = [line for line in reply.splitlines() if line.strip()] or [""]
        # A line that opens with a number may be an entry in a list.
        ends = [line for line in (lines[0], lines[-1]) if not re.match(r"\W*\d+[.):] +\w", line)]
        stated = re.findall(rf"\b(?:my|the) {heading} is (.+)", lines[-1], re.IGNORECASE)
        # "Pass: false" opens with a label too, so one must be a sentence by itself.
        sentences = [re.split(r"[.!]\s", _DECORATION.sub(r"\1", line))[0] for line in ends]
        alone = [s for s in sentences if exact_choice(s, choices) or _OUT_OF.fullmatch(s)]
        return _agreed(map(read, [*ends, *stated])) if any(map(read, [*alone, *stated])) else None
    start, field = fields[-1]
    # A later heading in other words may be a criterion's, or may be the ruling.
    later = re.findall(rf"{heading}[*_]*:(.+)", reply[start:], re.IGNORECASE)
    return read(field) and _agreed(map(read, [field, *later]))


def labelled(reply: str, label: str) -> str | None:
    """Return what stands after the last ``label:``, on its line or else on the next.

    >>> labelled("Let me see.\\n**Calculator:** 6 * 7\\nThat will do.", "Calculator")
    '6 * 7'
    """
    fields = _fields(_prose(reply), re.escape(label))
    return fields[-1][1] if fields else None


def _without_thinking(reply: str) -> str:
    after = re.split(r"</think(?:ing)?>", reply)[-1]
    return re.split(r"<think(?:ing)?>", after, maxsplit=1)[0]


def _prose(reply: str) -> str:
    """Leave out any thinking, and shorten the repeats that a looping model writes."""
    return re.sub(r"(?s)(\D{1,8}?)\1{20,}", r"\1\1\1", _without_thinking(reply))


def _fields(reply: str, label: str) -> list[tuple[int, str]]:
    """Return the place and text of each field with this label, in Markdown, JSON or tags."""
    pattern = (
        rf"\"{label}\"\s*:\s*(?:\"(?P<string>(?:[^\"\\]|\\.)*)\"|(?P<value>\[.*?\]|[^,}}\n]+))"
        rf"|<{label}>(?P<tagged>(?s:.*?))</{label}>"
        rf"|{_OPENS}(?:my |the )?{label}(?:[*_]*[ \t]*[:：]|[*_]* [-–—](?= )|[*_]*[ \t\r]*$)"
        r"(?:[*_]{2}(?=\s|$)|\*(?=\s))?(?:\s|\$\$|\\\[|```\w*\n)*+"
        rf"(?![ \t>#*_•-]*(?:answer|confidence)\W*:)(?=(?P<line>.{{1,{_LONGEST_FIELD + 1}}}))"
    )
    fields = []
    for found in re.finditer(pattern, reply, re.IGNORECASE | re.MULTILINE):
        text = (found["string"] or found["value"] or found["tagged"] or found["line"] or "").strip()
        # Bold that opened before the label closes within the field.
        if found[0].count("**") == 1:
            text = text.replace("**", "", 1)
        fields.append((found.start(), text))
    return fields


def _agreed(answers: Iterable[str | None]) -> str | None:
    distinct = set(answers) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _short_text(field: str) -> str:
    """Return a text answer without its markup, or the explanation that follows it."""
    marked = re.match(r"\*\*(.+?)\*\*(?! (?:or|and) )|`([^`]+)`(?! (?:or|and) )", field)
    boxed = re.fullmatch(r"\W*(?:\\boxed\{)?\\text\w*\{(.*?)\}\W*|\W*\\boxed\{(.*)\}\W*", field)
    if found := marked or boxed:
        return found[1] or found[2] or ""
    return _EXPLANATION.sub("", field)


def _unlabelled(reply: str, kind: str, choices: Sequence[str]) -> str | None:
    if max(map(len, reply.split("\n"))) > 5 * _LONGEST_FIELD:
        return None
    lines = [kept for line in reply.splitlines() if (kept := _NEXT_FIELD.sub("", line).strip())]
    if kind == "choice":
        return _unlabelled_choice(lines, choices)
    return _conclusion(lines) if kind == "number" else None


def _unlabelled_choice(lines: list[str], choices: Sequence[str]) -> str | None:
    """A label on a line of its own outranks one that opens a line, as the entries of a list do."""
    opening = leading_choice("\n".join(lines), choices)
    if opening and len(opening) > 1 and ":" not in lines[0]:
        return opening
    for read in (exact_choice, leading_choice):
        if any(found := [read(line, choices) for line in lines]):
            return _agreed(found)
    last = re.split(r"(?<=[.!?])\s+", lines[-1])[-1] if lines else ""
    return exact_choice(last, choices) or canonical("\n".join(lines), "choice", choices)


def _conclusion(lines: list[str]) -> str | None:
    """Return the number that some working ends on, leaving out any check of it."""
    sentences = [s for line in lines for s in re.split(r"(?<=[\w%][.!?])\s+", line)]
    checks = [place for place, sentence in enumerate(sentences) if _CHECKS.search(sentence)]
    working = [s for s in sentences[: min(checks, default=None)] if re.search(r"\d", s)]
    if not working:
        return None
    *earlier, last = [canonical(sentence, "number") for sentence in working]
    if earlier and re.fullmatch(r"[\W\d]+", working[0]) and "=" not in working[0]:
        # A number on its own, and then an explanation, which may end anywhere.
        return last if last == earlier[0] else None
    # What follows a check may put the working right.
    revised = [s for s in sentences[min(checks, default=len(sentences)) :] if _REVISES.search(s)]
    if any(canonical(sentence, "number") != last for sentence in revised):
        return None
    return last if not earlier or last in earlier or _CONCLUDES.search(working[-1]) else None


def _confidence(reply: str) -> float | None:
    """Return the stated chance of being right, from 0 to 1. A range states none."""
    reply = _prose(reply).replace("\\%", "%")
    fields = [text for _, text in _fields(reply, "confidence(?: level)?")]
    fields = fields or re.findall(r"\bconfidence(?: level)?(?::| is| of) (.+)", reply, re.I)
    fields = fields or re.findall(r"(\S{1,12} ?%) (?:confiden|sure|certain)", reply, re.IGNORECASE)
    stated = re.match(
        r"(?:(?!\b(?:as|but|since|because)\b)[^\d−.-])*?(?:- )?(\d+(?:\.\d+)?|\.\d+)"
        r"(?:(\.?\s*(?:%|per ?cent|/100\b))(?!\s*(?:[-–]|to|or)\s*\d)"
        r"|[\s.*]*(?:$|[,;][\s*]*[Aa]nswer))",
        fields[-1] if fields else "",
    )
    if not stated:
        return None
    number = float(stated[1])
    if stated[2] or number > 10:
        return number / 100 if number <= 100 else None
    # With no per cent sign, 0.9 is a probability, and 8 could be out of ten or a hundred.
    return number if "." in stated[1] and number <= 1 else None
