"""Look a file's name up in the roster. A name must match whole, and nothing is guessed."""

import collections
import re
from collections.abc import Iterable, Sequence

from labkit.course.grading._intake.names import Parts, bare, stem
from labkit.course.grading._intake.stamps import (
    BLACKBOARD,
    CANVAS,
    MOODLE,
    Stamp,
    find_stamp,
    short_canvas_stamp,
)
from labkit.course.grading._intake.students import Student, plain_id, words_of

# Words that may stand beside a name without making it someone else's.
_FILLER = re.compile(
    r"(lab|hw|homework|assignment|exercise|week|unit|part|v|version|attempt|try|copy|untitled)?\d*"
    r"|(re)?submi(ssion|tted)|answers?|solutions?|solved|work(sheet)?|notebook|ipynb|my|mine|by|of"
    r"|final|late|draft|done|completed?|fixed|revised|updated|new|old|first|second|main|master"
)
_MAX_WORDS = 40


class Directory:
    """The roster, indexed by every way in which a file of one lab might name a student."""

    def __init__(self, roster: Sequence[Student], lab: str) -> None:
        self._lab, self._lab_words = lab, set(words_of(lab))
        self._students = {student.id: student for student in roster}
        self._ids = {plain_id(student.id): student.id for student in roster}
        self._names = _index((s.id, map(str.split, s.names)) for s in roster)
        self._identifiers = _index(
            (s.id, map(words_of, {*s.identifiers, *(i.partition("@")[0] for i in s.identifiers)}))
            for s in roster
        )
        self._name_words = _index(
            (s.id, ([word] for name in s.names for word in name.split())) for s in roster
        )
        self._accounts = {
            CANVAS: _index((s.id, [[s.keys[CANVAS]]]) for s in roster if CANVAS in s.keys),
            MOODLE: _index((s.id, ([number] for number in s.participants)) for s in roster),
        }

    def stamp(self, path: Parts) -> Stamp | None:
        """Return the platform's stamp on a file, unless it is filed in a student's own folder."""
        for part in path:
            if plain_id(part) in self._ids:
                return None
            if stamp := find_stamp([part]):
                return stamp
            stamp = short_canvas_stamp(part)
            known = self.by_account(stamp) if stamp else set()
            if stamp and known and (known & self.by_name(stamp) or stamp.attempt >= (100,)):
                return stamp
        return None

    def by_account(self, stamp: Stamp) -> set[str]:
        """Return whoever has the platform's number that is on a file."""
        found = self._accounts.get(stamp.platform, {}).get(stamp.account, set())
        if found or stamp.platform == MOODLE:
            return found
        # The roster has not said what its numbers are, so one counts unless a name contradicts it.
        numbered, named = self._identifiers.get(stamp.account, set()), self.by_name(stamp)
        numbered = {who for who in numbered if stamp.platform not in self._students[who].keys}
        return numbered & named if named else {w for w in numbered if not self._students[w].name}

    def has_other_account(self, student: str, stamp: Stamp) -> bool:
        """Does the roster give a student another number than the one on a file?"""
        return self._students[student].keys.get(stamp.platform, stamp.account) != stamp.account

    def by_name(self, stamp: Stamp) -> set[str]:
        """Return whoever has exactly the name, or the username, that a platform put on a file."""
        if stamp.platform == BLACKBOARD and plain_id(stamp.name) in self._ids:
            return {self._ids[plain_id(stamp.name)]}
        words = words_of(stamp.name)
        # The end of the assignment's title may be left before a Blackboard username.
        while stamp.platform == BLACKBOARD and " ".join(words) not in self._identifiers:
            if len(words) < 2 or not self._is_filler(words[0]):
                break
            del words[0]
        text = " ".join(words)
        named, known = self._names.get(text, set()), self._identifiers.get(text, set())
        found = (known or named) if stamp.platform == BLACKBOARD else (named or known)
        return {who for who in found if stamp.platform not in self._students[who].keys} or (
            found & self._accounts[CANVAS].get(stamp.account, set())
        )

    def by_path(self, path: Parts, issued_to: str, prefix: str) -> set[str]:
        """Return whoever a path that a person chose could mean.

        ``issued_to`` is whose worksheet it is, and ``prefix`` starts every name in the batch.
        """
        named: list[set[str]] = []
        certain = False
        for place, part in enumerate(path, 1):
            is_folder = place < len(path)
            exact = self._ids.get(plain_id(part if is_folder else stem(part)))
            if exact and is_folder and not named and not re.fullmatch(r"\d\d?", exact):
                return {exact}
            found, by_id = ({exact}, False) if exact else self._in_name(part)
            if not found and prefix and part.startswith(prefix):
                found = self._identifiers.get(" ".join(words_of(stem(part[len(prefix) :]))), set())
            named += [found] if found else []
            certain |= by_id or bool(exact and (is_folder or not re.fullmatch(r"\d\d?", exact)))
        if not named:
            return set()
        found = set.intersection(*named) or set.union(*named)
        # A name, or a number as small as a lab's, is weaker than the worksheet's word against it.
        return found if certain or issued_to not in self._students else found | {issued_to}

    def is_nameless(self, text: str) -> bool:
        """Is this a name such as ``Lab 1.1 final``, which any student might give a file?"""
        return all(map(self._is_filler, words_of(text)))

    def _in_name(self, part: str) -> tuple[set[str], bool]:
        """Return the students in one file's or folder's name, and whether an id gave them."""
        text = bare(part, self._lab)
        if number := re.match(r"(\d+)-(\d+)|([a-z]\d+)(?=-)", self._lab):
            spelt = r"[._ -]".join(filter(None, number.groups()))
            text = re.sub(rf"(?i)(?:lab[._ -]?|(?<![^\W_])(?=\d)){spelt}(?![^\W_])", " ", text)
        words = words_of(text)
        if len(words) > _MAX_WORDS:
            return set(), False
        spans = [(i, j) for i in range(len(words)) for j in range(i + 1, len(words) + 1)]
        ids, wholes = {}, {}
        for start, end in spans:
            span, rest = " ".join(words[start:end]), words[:start] + words[end:]
            alone = all(map(self._is_filler, rest))
            known = self._identifiers.get(span, set())
            # ada@example.org is also the end of mary.ada@example.org.
            nested = start and words[start].isalpha() and not self._is_filler(words[start - 1])
            if known and _is_distinctive(words[start:end]) and not nested:
                ids[start, end] = known
            elif known and span.isdecimal():
                # It could be a year or a copy's number, unless all else is that student's name.
                names = [word for word in rest if not self._is_filler(word)]
                for word in names:
                    known = known & self._name_words.get(word, set())
                if known and (len(span) > 2 or (names and start == 0)):
                    ids[start, end] = known
            elif alone and (known or span in self._names) and not self.is_nameless(span):
                namesakes = self._name_words.get(span, set())
                named = known | self._names.get(span, set()) | namesakes
                if any(not self._has_other_id(who, rest) for who in named):
                    wholes[start, end] = named
        found = _longest(ids)
        for start, end in ids:  # An id settles which of two students with one name is meant.
            rest = [word for word in words[:start] + words[end:] if not self._is_filler(word)]
            found += filter(None, [self._names.get(" ".join(rest))])
        found = found or _longest(wholes)
        return (set.intersection(*found) or set.union(*found) if found else set()), bool(ids)

    def _has_other_id(self, student: str, words: list[str]) -> bool:
        """Is there a long number beside a name, which looks like the student's id and is not?"""
        own = set(filter(str.isdecimal, self._students[student].identifiers))
        numbers = {word for word in words if word.isdecimal() and len(word) > 4} - own
        return bool(set(map(len, numbers)) & set(map(len, own)))

    def _is_filler(self, word: str) -> bool:
        return word in self._lab_words or bool(_FILLER.fullmatch(word))


def _is_distinctive(words: list[str]) -> bool:
    """Could this id hardly be in a file's name by chance, or as part of another's name?"""
    text = "".join(words)
    if text.isdecimal():
        return len(text) > 4
    return (any(map(str.isdecimal, text)) and not _FILLER.fullmatch(text)) or len(words) > 2


def _longest(spans: dict[tuple[int, int], set[str]]) -> list[set[str]]:
    return [
        students
        for (start, end), students in spans.items()
        if not any(a <= start and end <= b and (a, b) != (start, end) for a, b in spans)
    ]


def _index(spellings: Iterable[tuple[str, Iterable[list[str]]]]) -> dict[str, set[str]]:
    """Map each spelling, with its words spaced and run together, to the students who have it."""
    index = collections.defaultdict(set)
    for student, own in spellings:
        for words in filter(None, own):
            index[" ".join(words)].add(student)
            index["".join(words)].add(student)
    return dict(index)
