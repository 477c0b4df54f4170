"""Grade one lab, from the files that were handed in to the reports."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from labkit._core.words import count
from labkit._sandbox import Limits, require_confinement
from labkit._tables.writing import to_csv
from labkit.course.grading._handout import personal
from labkit.course.grading._handout.masters import find_masters, keep_master
from labkit.course.grading._handout.solutions import solution_names
from labkit.course.grading._intake.enrolment import load_enrolment, save_enrolment
from labkit.course.grading._intake.matching import match
from labkit.course.grading._intake.names import batch_name
from labkit.course.grading._intake.roster import read_roster
from labkit.course.grading._intake.sorting import choose_attempts, read_submissions
from labkit.course.grading._intake.stamps import CANVAS, MOODLE
from labkit.course.grading._intake.submissions import (
    DUPLICATE,
    EARLIER_STANDS,
    IGNORED,
    UNMATCHED,
    USED,
)
from labkit.course.grading._intake.uploaders import GradedFile
from labkit.course.grading._intake.uploads import uploads
from labkit.course.grading._marking.marks import check_sheets, collect_marks
from labkit.course.grading._marking.reports import write_reports
from labkit.course.grading._records.folder import CourseFolder, file_name
from labkit.course.grading._records.results import WRONG_LAB, ExerciseResult, LabResult
from labkit.course.grading._records.storage import graded_labs, load_results, save_result
from labkit.course.grading._scoring.batch import Batch
from labkit.course.grading._scoring.parallel import default_jobs, in_parallel
from labkit.course.grading._summary import Notice, Summary, roster_notices, summarise
from labkit.errors import LabkitError

_EXPORTS = {CANVAS: "Canvas's gradebook export", MOODLE: "this assignment's grading worksheet"}
_REHEARSED = ("solutions", "worksheets")


def grade(
    lab: str | Path,
    submissions: str | Path,
    course: str | Path,
    *,
    roster: str | Path | None = None,
    encoding: str | None = None,
    assigned: str | Path | None = None,
    latest: bool = False,
    rerun: bool = False,
    unconfined: bool = False,
    timeout: float = 60,
    memory: int = 2048,
    jobs: int | None = None,
    progress: bool = False,
) -> Summary:
    """Grade a lab's submissions, and write the grades, the feedback and a sheet to mark.

    Call it again for late work: earlier results and your marks are kept.

    Parameters
    ----------
    lab
        A number such as ``"1-1"``, an id, or the path of a notebook.
    submissions
        A folder, a zip or one notebook. It is only read.
    course
        Your course folder.
    roster, encoding
        As for :func:`assign`. By default, the roster that the course was last given.
    assigned
        The folder that you gave to :func:`assign`, if it was not ``course``.
    latest
        Apply the latest version's tests to each question that is as the student was given it.
    rerun
        Run unchanged submissions again. A batch of one notebook then replaces even later work.
    unconfined
        Run students' code with all your rights. This is recorded with the grades.
    timeout, memory, jobs
        CPU seconds for a cell, megabytes for a notebook, and notebooks at once.
    progress
        Show a progress bar, if there is a terminal.
    """
    folder, handed_out = CourseFolder(course), CourseFolder(assigned or course)
    if not unconfined:
        require_confinement()
    source, limits = Path(submissions).expanduser(), Limits(timeout, memory)
    if not (timeout > 0 and memory > 0 and (jobs is None or jobs > 0)):
        raise LabkitError("timeout, memory and jobs must be above 0.")
    if assigned and not (handed_out.root / "masters").is_dir():
        raise LabkitError(f"labkit assign has written nothing in {assigned}.")
    if source.resolve() == folder.root.resolve():
        raise LabkitError("Submissions are never written to. Name another folder with --out.")
    masters = find_masters(handed_out, str(lab))
    enrolment = load_enrolment(folder)
    if assigned and not enrolment.students:
        enrolment = load_enrolment(folder, roster_from=handed_out)
    if roster:
        enrolment = enrolment.updated(read_roster(roster, encoding))
    check_sheets(folder)  # A slip on one is reported now, before any time is spent.

    with tempfile.TemporaryDirectory(prefix="labkit-submissions-") as spool:
        graded = _graded_files(folder)
        own_folders = {old.student for old in graded if old.student in old.path[:-1]}
        handed_in = uploads(source, skip=folder.root, own_folders=own_folders)
        files = read_submissions(handed_in, masters, Path(spool))
        before = load_results(folder, masters.lab)
        # A rehearsal's notebook is no student's, so it may replace the last rehearsal's.
        rehearsal = source.resolve().parent in {handed_out.root.resolve() / n for n in _REHEARSED}
        name = batch_name(source)
        disowned = match(files, masters.lab, enrolment, graded, name, rerun=rerun or rehearsal)
        choose_attempts(files)
        batch = Batch(
            masters,
            personal.issued(handed_out, masters.lab),
            before,
            files,
            source,
            [folder.root, handed_out.root, source, Path(spool)],
            limits,
            confined=not unconfined,
            latest=latest,
            rerun=rerun,
        )
        _refuse_slips(batch, handed_out)
        folder.make_private()
        handed_out.make_private()
        if enrolment.students:
            save_enrolment(folder, enrolment)
        if not assigned:
            keep_master(folder, masters.latest)
        # Marks are tied to the answers that they were given to, before any of those changes.
        collect_marks(folder, masters.lab, before)
        for old in disowned:
            before[old.student] = batch.withdrawn(old.student)
            save_result(folder, before[old.student])

        chosen = [file for file in files if file.fate == USED]
        results = in_parallel(batch.grade, chosen, jobs or default_jobs(limits))
        hidden = None if progress else True
        for result in tqdm(results, "Grading", len(chosen), False, unit="notebook", disable=hidden):
            save_result(folder, result)  # At once, so that an interrupted run carries on from here.
    seen = {*before, *(file.student for file in chosen)}
    for student in enrolment.students:
        if student.id not in seen:
            save_result(folder, batch.absent(student.id))

    _list_files(folder, batch)
    listed = [r for r in write_reports(folder, enrolment.students) if r.lab == masters.lab]
    notices = [*roster_notices(enrolment), *_notices(batch, disowned)]
    notices += _version_notices(batch, listed, handed_out)
    notices += _by_name_notices(batch) if enrolment.students else []
    return summarise([(folder, listed)], enrolment.students, notices)


def _graded_files(folder: CourseFolder) -> list[GradedFile]:
    return [
        GradedFile(result.student, lab, result.file, result.work, result.by_name)
        for lab in graded_labs(folder)
        for result in load_results(folder, lab).values()
    ]


def _refuse_slips(batch: Batch, handed_out: CourseFolder) -> None:
    """Catch the slips that would give a whole class the wrong result."""
    if all(file.fate == IGNORED for file in batch.submissions):
        raise LabkitError(f"There are no notebooks in {batch.source}.")
    notebooks = [file for file in batch.submissions if file.spooled]
    if not batch.questions and 2 * sum(file.has_personal for file in notebooks) > len(notebooks):
        raise LabkitError(
            f"These worksheets have personal exercises, but {handed_out.root} has no record of "
            "them. Name the folder that you gave to labkit assign, with --assigned."
        )
    wrong = [file for file in batch.submissions if file.status == WRONG_LAB]
    if not notebooks and len(wrong) > 2:
        raise LabkitError(
            f"None of these notebooks is {batch.masters.lab}, so nothing was graded. Is that the "
            f"lab you meant? The first is {wrong[0].file}: {wrong[0].reason}."
        )


def _list_files(folder: CourseFolder, batch: Batch) -> None:
    columns = ["file", "student", "fate", "reason", "code"]
    table = to_csv(columns, ({c: getattr(s, c) for c in columns} for s in batch.submissions))
    name = file_name(batch.source.resolve().name)
    folder.publish([(f"intake/{batch.masters.lab}/{name}.csv", table)])


def _by_name_notices(batch: Batch) -> Iterator[Notice]:
    stamps = [s.stamp for s in batch.submissions if s.stamp and s.by_name and s.fate == USED]
    for platform, export in _EXPORTS.items():
        if files := sum(stamp.platform == platform for stamp in stamps):
            text = (
                f"Matched by name alone: {count(files, 'file')}. To rule out a namesake who is not "
                f"on the roster, give {export} as --roster."
            )
            yield Notice("by name", text, batch.masters.lab)


def _version_notices(
    batch: Batch, results: list[LabResult], handed_out: CourseFolder
) -> Iterator[Notice]:
    """Say who has an earlier version of the lab, and whose unchanged work now scores otherwise."""
    lab, results = batch.masters.lab, [result for result in results if result.was_run]
    for version in sorted({r.version for r in results}):
        if version == batch.masters.latest.metadata.labkit.version:
            continue
        guide = handed_out.root / solution_names(lab, version)[1]
        how = "Given" if batch.latest else "Graded by"
        text = f"{how} the earlier version {version}"
        text += f" (mark by {guide})" if guide.exists() else ""
        text += f": {', '.join(r.student for r in results if r.version == version)}."
        if not batch.latest:
            text += " --latest applies newer tests to the questions that have not changed."
        yield Notice("earlier version", text, lab)
    for result in results:
        old = batch.before.get(result.student)
        was = {p.id: _out_of(p) for p in old.exercises} if old and old.work == result.work else {}
        moved = [
            f"{part.column} from {was[part.id]} to {_out_of(part)}"
            for part in result.exercises
            if was.get(part.id) not in (None, _out_of(part))
        ]
        if moved:
            text = f"{result.student}'s score has moved: {', '.join(moved)}."
            yield Notice("moved", text, lab, result.student)


def _out_of(part: ExerciseResult) -> str:
    return "no score" if part.score is None else f"{part.score:g}/{part.points:g}"


def _notices(batch: Batch, disowned: list[GradedFile]) -> Iterator[Notice]:
    lab = batch.masters.lab
    for old in disowned:
        text = f"{old.file} no longer counts as {old.student}'s, since it could be another's."
        yield Notice("other owner", text, lab, old.student)
    for file in batch.submissions:
        text = f"{file.fate.capitalize()}: {file.file} ({file.reason})."
        if file.fate in (UNMATCHED, DUPLICATE):
            yield Notice(file.fate, text, lab, file.student)
        elif file.code == EARLIER_STANDS:
            yield Notice(file.code, text, lab, file.student)
