"""Grade one lab's submissions, and fold each into the result that the student already has."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from labkit._core.words import listed
from labkit._sandbox import Limits
from labkit.course._notebooks.cells import answer_texts, grade_id, is_answer
from labkit.course._notebooks.outline import exercises, title
from labkit.course._notebooks.worksheets import worksheet
from labkit.course.grading._handout.masters import Masters
from labkit.course.grading._handout.personal import with_question
from labkit.course.grading._handout.questions import PersonalQuestion
from labkit.course.grading._intake.answers import extract_answers
from labkit.course.grading._intake.attempts import Attempts, Ruling
from labkit.course.grading._intake.submissions import DUPLICATE, EARLIER_STANDS, IGNORED, Submission
from labkit.course.grading._records.results import (
    GRADED,
    MISSING,
    ExerciseResult,
    LabResult,
    digest,
)
from labkit.course.grading._scoring import versions
from labkit.course.grading._scoring.scoring import NOT_ATTEMPTED, score

_MAX_ANSWER = 100_000
_REVISED = "Not scored, because this exercise has changed since your worksheet was made."


@dataclass(frozen=True)
class Batch:
    """What all of one run's submissions share.

    ``source`` is where they came from, and ``private`` lists what their code must not read. With
    ``latest``, the latest master tests each question that is as the student was given it. With
    ``rerun``, submissions that have not changed are run again.
    """

    masters: Masters
    questions: Mapping[str, PersonalQuestion]
    before: Mapping[str, LabResult]
    submissions: Sequence[Submission]
    source: Path
    private: Sequence[Path]
    limits: Limits
    confined: bool
    latest: bool
    rerun: bool

    def absent(self, student: str) -> LabResult:
        """Return the result of a student who has handed nothing in."""
        return self._unscored(student, self.masters.latest, MISSING)

    def withdrawn(self, student: str) -> LabResult:
        """Return a student's result without the file that it came from. Its marks stay on file."""
        result = self.absent(student)
        _take_marks(self.before[student], result)
        return result

    def grade(self, submission: Submission, cancelled: threading.Event) -> LabResult:
        """Return the student's result now that this file has come in."""
        old, notebook = self.before.get(submission.student), submission.read()
        attempts = Attempts(self.submissions, self.source, self.before, self.rerun)
        ruling = attempts.rule(submission, old) if old and old.was_run else Ruling()
        if old and ruling.refusal:
            reason = f"{ruling.refusal}, so the earlier result stands"
            submission.decide(IGNORED, EARLIER_STANDS, reason)
            if ruling.doubt:
                old.doubt, old.arrived = ruling.doubt, submission.arrived
            return old
        if notebook is None:
            result = self._unscored(submission.student, self.masters.latest, submission.status)
            result.notes = [f"{submission.path[-1]}: {submission.reason}."]
        else:
            result = self._scored(submission, notebook, old, cancelled)
        result.file, result.work = submission.file, submission.work
        result.by_name, result.doubt = submission.by_name, ruling.doubt or submission.doubt
        result.places = [attempts.place(submission)]
        result.saved, result.arrived = submission.saved, submission.arrived
        if old:
            _carry_over(old, result)
        return result

    def _scored(
        self,
        submission: Submission,
        notebook: NotebookNode,
        old: LabResult | None,
        cancelled: threading.Event,
    ) -> LabResult:
        question = self.questions.get(submission.student)
        master = self.masters.versions.get(submission.version, self.masters.latest)
        lab = with_question(master, question)
        blank = worksheet(lab)
        given = extract_answers(notebook, blank)
        result = self._unscored(submission.student, master, GRADED)
        result.notes = [*given.notes, *self._notes(submission)]
        revised = []
        if submission.version not in self.masters.versions:
            revised = versions.revised(notebook, blank, checks=not self.latest)
        if columns := [part.column for part in result.exercises if part.id in revised]:
            result.notes.append(
                f"Changed since, so yours to mark if not passed: {listed(columns)}."
            )
        for part, exercise in zip(result.exercises, exercises(lab), strict=True):
            text = "\n\n".join(filter(None, map(given.text.get, exercise.answers)))
            part.answer = text[:_MAX_ANSWER]
            if len(text) > _MAX_ANSWER:
                result.notes.append(f"{part.column} is too long to show whole: see the notebook.")
            if exercise.written and exercise.answers and not text and part.id not in revised:
                part.auto, part.message = 0, NOT_ATTEMPTED

        # Each version that is to be run, and the exercises that it scores.
        runs = [(lab, [part for part in result.exercises if not part.written])]
        if self.latest and master is not self.masters.latest:
            runs = _divided(result, lab, with_question(self.masters.latest, question), given.text)
        code = {
            grade_id(cell): given.text.get(grade_id(cell))
            for cell in lab.cells
            if is_answer(cell) and cell.cell_type == "code"
        }
        tests = [cell.source for version, _ in runs for cell in version.cells]
        allowed = [self.limits.seconds, self.limits.megabytes]
        points = [part.points for version, parts in runs if version is not lab for part in parts]
        result.run = digest([result.version, tests, code, allowed, *revised, *points])
        if old and old.run == result.run and self._can_reuse(old):
            result.status, result.confined = old.status, old.confined
            for part, was in zip(result.exercises, old.exercises, strict=True):
                if not part.written:
                    part.auto, part.message = was.auto, was.message
            return result

        result.confined = self.confined
        for version, parts in runs:
            run = score(
                version,
                given.text,
                self.limits,
                cancelled,
                blanks=answer_texts(worksheet(version)),
                confined=self.confined,
                private=self.private,
            )
            result.status = run.status if result.status == GRADED else result.status
            if run.trouble and not result.lab_failed:
                result.trouble, result.trouble_code = run.trouble, run.trouble_code
            for part in parts:
                part.auto, part.message = run.outcomes[part.id].score, run.outcomes[part.id].message
                if part.id in revised and part.auto != part.points:
                    part.auto, part.message = None, _REVISED
        return result

    def _can_reuse(self, old: LabResult) -> bool:
        return not (self.rerun or old.trouble or (self.confined and not old.confined))

    def _unscored(self, student: str, master: NotebookNode, status: str) -> LabResult:
        parts = [
            ExerciseResult(e.id, e.column, e.title, e.points, e.written)
            for e in exercises(with_question(master, self.questions.get(student)))
        ]
        made = master.metadata.labkit
        return LabResult(student, made.lab, title(master), made.version, status, parts)

    def _notes(self, submission: Submission) -> list[str]:
        notes, version, student = [], submission.version, submission.student
        if version not in self.masters.versions:
            notes.append(f"Version {version} was not assigned here, so the latest graded it.")
        if submission.issued_to and submission.issued_to != student:
            notes.append(f"The worksheet was issued to {submission.issued_to}.")
        if self.questions and student not in self.questions:
            notes.append("No personal exercise was issued to this student.")
        others = [s for s in self.submissions if s.student == student and s.fate == DUPLICATE]
        return [*notes, *(f"Duplicate not graded: {other.file}." for other in others)]


def _divided(
    result: LabResult, own: NotebookNode, latest: NotebookNode, answers: Mapping[str, str]
) -> list[tuple[NotebookNode, list[ExerciseResult]]]:
    """Give the latest version the exercises that it can test fairly, and note the others."""
    fair = versions.correctable(own, latest, answers)
    points = {exercise.id: exercise.points for exercise in exercises(latest)}
    corrected = [part for part in result.exercises if part.id in fair]
    kept = [part for part in result.exercises if not (part.written or part.id in fair)]
    for part in corrected:
        part.points = points[part.id]
    if kept:
        columns = listed((part.column for part in kept), len(kept))
        result.notes.append(f"Changed since, so tested as it was handed out: {columns}.")
    return [(lab, parts) for lab, parts in [(own, kept), (latest, corrected)] if parts]


def _take_marks(old: LabResult, new: LabResult) -> None:
    marked = {part.id: part for part in old.exercises}
    for part in new.exercises:
        if was := marked.get(part.id):
            part.take_marks(was)
            # The notebook is the one that was marked, though more of it is shown than was then.
            if old.work == new.work and part.mark is None and was.mark is not None:
                part.mark, part.comment = was.mark, was.comment


def _carry_over(old: LabResult, new: LabResult) -> None:
    _take_marks(old, new)
    if old.work == new.work and not old.doubt:  # The instructor has chosen this copy before.
        new.doubt = ""
    new.earlier = {work: points for work, points in old.earlier.items() if work != new.work}
    new.places = [*(place for place in old.places if place not in new.places), *new.places]
    # After a return to an older file, the newer one must not look as if it came in again.
    new.saved, new.arrived = max(old.saved, new.saved), max(old.arrived, new.arrived)
    if old.work and old.work != new.work:
        new.earlier[old.work] = old.score or 0
