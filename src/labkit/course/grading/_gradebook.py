"""Merge in the marks, and write the gradebook for a person or for a learning platform."""

from collections.abc import Sequence
from pathlib import Path

from labkit._core import files
from labkit.course._notebooks.labs import labs_named
from labkit.course.grading._intake.enrolment import load_enrolment, save_enrolment
from labkit.course.grading._intake.roster import read_roster
from labkit.course.grading._intake.students import Student
from labkit.course.grading._marking.marks import check_sheets
from labkit.course.grading._marking.reports import gradebook_table, write_reports
from labkit.course.grading._platforms import canvas, moodle
from labkit.course.grading._platforms.final_marks import Choice, FinalMarks
from labkit.course.grading._records.folder import CourseFolder
from labkit.course.grading._records.storage import graded_labs
from labkit.course.grading._summary import Notice, Summary, roster_notices, summarise
from labkit.errors import LabkitError

_PLATFORMS = {"canvas": canvas.files, "moodle": moodle.files}


def gradebook(
    course: str | Path | Sequence[str | Path],
    *,
    platform: str | None = None,
    lab: str | None = None,
    assignment: str | None = None,
    roster: str | Path | None = None,
    encoding: str | None = None,
    out: str | Path | None = None,
) -> Summary:
    """Merge your marks into the grades, the feedback and the gradebook. No notebook is run.

    Parameters
    ----------
    course
        Your course folder, or several to merge into ``out``.
    platform
        ``"canvas"`` or ``"moodle"``: also write files for that platform to import. They hold final
        marks only, and the summary says who was left out and why.
    lab
        The one lab to upload. By default, all that have been graded.
    assignment
        The title of that lab's assignment in Canvas, which is remembered. On either platform,
        ``"new"`` says that the lab is none of the assignments that you have exported.
    roster, encoding
        A fresh export from the platform, and its encoding if that is read wrongly.
    out
        A new CSV file for the merged gradebook.
    """
    folders = list(map(CourseFolder, [course] if isinstance(course, str | Path) else course))
    _check_options(folders, platform, lab, roster, out)
    classes = [load_enrolment(folder) for folder in folders]
    if fresh := read_roster(roster, encoding) if roster else None:
        classes[0] = classes[0].updated(fresh)
    for folder in folders:
        if not (graded_labs(folder) or (folder.root / "grades.csv").exists()):
            raise LabkitError(f"Nothing has been graded in {folder.root}. Run labkit grade first.")
        check_sheets(folder)
    labs = _labs_to_upload(folders[0], lab) if platform else []
    if assignment is not None and len(labs) != 1:
        raise LabkitError("--assignment is for one lab's upload, so give --for and --lab.")
    if roster:
        save_enrolment(folders[0], classes[0])

    graded = []
    for folder, enrolment in zip(folders, classes, strict=True):
        folder.make_private()
        graded.append((folder, write_reports(folder, enrolment.students)))
    notices, written = roster_notices(classes[0]), []
    if out:
        results = [result for _, own in graded for result in own]
        table = gradebook_table(results, [s for known in classes for s in known.students])
        files.replace(Path(out), table.encode(errors="replace"), private=True)
        written.append(Path(out))
    if platform:
        grades = FinalMarks(folders[0], classes[0], graded[0][1], labs)
        graded = [(folders[0], grades.results)]
        choice = Choice(assignment, fresh.export if fresh and len(labs) == 1 else None)
        paths, told = _for_platform(grades, platform, choice)
        written, notices = [*written, *paths], [*notices, *told]
    return summarise(graded, [s for known in classes for s in known.students], notices, written)


def _check_options(
    folders: list[CourseFolder],
    platform: str | None,
    lab: str | None,
    roster: str | Path | None,
    out: str | Path | None,
) -> None:
    if platform and platform not in _PLATFORMS:
        raise LabkitError(f"There is no platform {platform!r}. Name {' or '.join(_PLATFORMS)}.")
    if lab and not platform:
        raise LabkitError("--lab chooses what to upload, so name a platform with --for.")
    if len(folders) != 1 and (platform or roster or not folders):
        raise LabkitError("Name one course folder.")
    if len(folders) > 1 and not out:
        raise LabkitError("Name a file for the merged gradebook with --out.")
    if out and Path(out).exists():
        raise LabkitError(f"{out} exists already. Remove it, or name another file.")


def _labs_to_upload(folder: CourseFolder, lab: str | None) -> list[str]:
    graded = graded_labs(folder)
    named = labs_named(lab, graded) if lab else graded
    if lab and len(named) != 1:
        raise LabkitError(f"{lab!r} does not name one graded lab. Try: {', '.join(graded)}.")
    return named


def _for_platform(
    grades: FinalMarks, platform: str, choice: Choice
) -> tuple[list[Path], list[Notice]]:
    folder, stems = grades.folder, (f"gradebook-{platform}", f"feedback-{platform}")
    # First, so that a refusal leaves no older file to be uploaded.
    folder.withdraw(lambda name: name.startswith(stems))
    uploads = _PLATFORMS[platform](grades, choice)
    folder.publish((upload.name, upload.content) for upload in uploads)
    grades.remember()
    told = [
        Notice("upload", f"Upload {folder.root / u.name} at {u.where}: {u.holds}.") for u in uploads
    ]
    if not uploads:
        told.append(Notice("upload", "There is no final mark to upload."))
    if grades.unchecked:
        text = (
            "Some of these marks were written before. If you have changed any on the platform "
            "since, export again and give that file as --roster, so that your changes are kept."
        )
        told.append(Notice("old export", text))
    for (lab, who), reason in grades.left_out.items():
        label = grades.students.get(who, Student(who)).label
        told.append(Notice("left out", f"Left out: {label}. {reason}", lab, who))
    return [folder.root / upload.name for upload in uploads], told
