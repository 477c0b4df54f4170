"""Decide whose each file is. A file that could be anyone else's is left for the instructor."""

import collections
import re
from collections.abc import Sequence

from labkit._core.words import listed
from labkit.course.grading._intake.directory import Directory
from labkit.course.grading._intake.enrolment import Enrolment
from labkit.course.grading._intake.names import bare, is_stray, owners
from labkit.course.grading._intake.stamps import CANVAS, Stamp, find_stamp
from labkit.course.grading._intake.students import Student
from labkit.course.grading._intake.submissions import UNMATCHED, Submission
from labkit.course.grading._intake.uploaders import GradedFile, Uploaders

_AMBIGUOUS = "ambiguous"


def match(
    submissions: Sequence[Submission],
    lab: str,
    enrolment: Enrolment,
    graded: Sequence[GradedFile],
    folder: str = "",
    *,
    rerun: bool = False,
) -> list[GradedFile]:
    """Set each submission's ``student``, or say why it has none.

    ``graded`` has the file behind each result in the course. Return those of this lab that can no
    longer be taken for their student's. A batch of one notebook whose path names no one goes by
    the name of its ``folder``, and with ``rerun`` it is the instructor's choice.
    """
    called = owners([submission.path for submission in submissions], lab)
    own = [old for old in graded if old.lab == lab]
    directory, ids = Directory(enrolment.students, lab), {s.id for s in enrolment.students}
    notebooks = [(s, c) for s, c in zip(submissions, called, strict=True) if s.is_notebook]
    nameless = [s for s, c in notebooks if _is_no_id(c, directory) and not find_stamp(s.path)]
    lone = nameless[0] if nameless and len(notebooks) == 1 else None
    disowned = []
    if enrolment.students:
        uploaders = Uploaders(directory, lab, [s.path for s in submissions], graded)
        _with_roster(submissions, called, lab, ids, directory, uploaders, folder if lone else "")
        disowned = [old for old in own if old.student in ids and uploaders.disowns(old)]
    else:
        if lone:
            place = submissions.index(lone)
            name = called[place] or lone.path[-1].rpartition(".")[0]
            # A file that was graded under its own name keeps it, and with it its marks.
            if not any((old.student, old.work) == (name, lone.work) for old in own):
                called[place] = lone.issued_to or folder
        _without_roster(submissions, called, lab, enrolment.others, own)
        if not (lone and rerun):
            _protect_results(nameless, lab, directory, own)
    # Two students' notebooks may be alike in both name and content, if the name is no one's.
    anyones = nameless if lone or not enrolment.students else []
    moved = {
        (s.file, s.work): s.student
        for s in submissions
        if s.work
        and s not in anyones
        and (s.code == _AMBIGUOUS or s.student not in ("", s.issued_to))
    }
    return [
        old
        for old in own
        if old in disowned or moved.get((old.file, old.work), old.student) != old.student
    ]


def _with_roster(
    submissions: Sequence[Submission],
    called: Sequence[str],
    lab: str,
    ids: set[str],
    directory: Directory,
    uploaders: Uploaders,
    folder: str,
) -> None:
    prefix = _shared_prefix([c for s, c in zip(submissions, called, strict=True) if s.is_notebook])
    for submission, owner in zip(submissions, called, strict=True):
        submission.stamp = stamp = directory.stamp(submission.path)
        if stamp:
            # A platform says who uploaded a file, so what the student called it does not count.
            found = uploaders.find(stamp) & ids
            submission.by_name = bool(stamp.account) and uploaders.needs_name(stamp)
        else:
            found = directory.by_path(submission.path, submission.issued_to, prefix)
            if not found and directory.is_nameless(owner):
                if submission.is_notebook:
                    found = directory.by_path((folder,), submission.issued_to, "")
                found = found or ids & {submission.issued_to}
        if len(found) > 1:
            _leave(submission, _AMBIGUOUS, f"it could be from {listed(sorted(found))}")
        elif found and stamp and uploaders.is_contested(min(found), stamp):
            _leave(submission, _AMBIGUOUS, f"two accounts have the name of {min(found)}")
        elif found:
            (submission.student,) = found
        elif stamp and not uploaders.needs_name(stamp):
            _leave(submission, "not listed", f"no one on the roster has the number {stamp.account}")
        elif not is_stray(submission.path, owner, lab):
            _leave(submission, "not listed", "its name fits no one on the roster")


def _without_roster(
    submissions: Sequence[Submission],
    called: Sequence[str],
    lab: str,
    known: Sequence[Student],
    graded: Sequence[GradedFile],
) -> None:
    """Make each file's owner a student, keeping the ids of those who have results."""
    spellings = {student.id.casefold(): student.id for student in known}
    holders = {(CANVAS, s.keys[CANVAS]): s.id for s in known if CANVAS in s.keys}
    for old in graded:
        holders |= dict.fromkeys(_account(find_stamp(old.path)), old.student)
    accounts = collections.defaultdict(set)
    for account, who in holders.items():
        accounts[who.casefold()].add(account)
    for submission, owner in zip(submissions, called, strict=True):
        submission.stamp = find_stamp(submission.path)
        submission.by_name = bool(_account(submission.stamp))
        accounts[owner.casefold()] |= _account(submission.stamp)

    for submission, owner in zip(submissions, called, strict=True):
        if is_stray(submission.path, owner, lab):
            continue
        name = owner or submission.issued_to or submission.path[-1].rpartition(".")[0]
        for account in _account(submission.stamp):
            namesakes = len(accounts[name.casefold()]) > 1
            name = holders.setdefault(account, f"{name}_{account[1]}" if namesakes else name)
        submission.student = spellings.setdefault(name.casefold(), name)


def _protect_results(
    nameless: Sequence[Submission], lab: str, directory: Directory, graded: Sequence[GradedFile]
) -> None:
    """Let no file replace other work when all that they share is a name such as ``Downloads``."""
    works = {
        old.student: old.work
        for old in graded
        if _is_no_id(old.student, directory)
        or old.student not in (bare(part, lab) for part in old.path)
    }
    for file in nameless:
        if file.student != file.issued_to and works.get(file.student, "") not in ("", file.work):
            reason = (
                f"its name does not say whose it is, and other work was graded as {file.student}. "
                "Name the file for its student or, if it is theirs, grade it alone with --rerun"
            )
            _leave(file, "no name", reason)


def _is_no_id(name: str, directory: Directory) -> bool:
    """Might anyone call a file this? A number that stands alone, or is long, is taken for an id."""
    return directory.is_nameless(name) and not re.search(r"^\d+$|\d{3}", name)


def _account(stamp: Stamp | None) -> set[tuple[str, str]]:
    return {(stamp.platform, stamp.account)} if stamp and stamp.account else set()


def _shared_prefix(names: Sequence[str]) -> str:
    """Find the assignment's name, which GitHub Classroom puts before every username."""
    cuts = [names[0][: cut.end()] for cut in re.finditer(r"[-_]", names[0])] if names else []
    shared = [cut for cut in cuts if all(name.startswith(cut) for name in names)]
    return shared[-1] if shared and len(set(names)) > 1 else ""


def _leave(submission: Submission, code: str, reason: str) -> None:
    if submission.issued_to:
        reason += f"; the worksheet was issued to {submission.issued_to}"
    submission.student = ""
    submission.decide(UNMATCHED, code, reason)
