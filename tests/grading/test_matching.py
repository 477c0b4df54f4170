"""The right student and the right attempt."""

import os
import random
import re
import shutil
import unicodedata
import zipfile
from pathlib import Path

import pytest

from labkit.course import grading
from labkit.course.grading._intake.enrolment import Enrolment
from labkit.course.grading._intake.matching import match
from labkit.course.grading._intake.students import Student
from labkit.course.grading._intake.submissions import Submission
from labkit.course.grading._intake.uploaders import GradedFile

LAB = "1-1-true-scores"
ROSTER = [
    Student("s1", "Ada Example", aliases=("aexample@example.org", "4711")),
    Student("s10", "Dee Example", aliases=("dee-codes",)),
    Student("s2", "Zoë O'Démo"),
    Student("s4", "Sam Twin", aliases=("1654",)),
    Student("s5", "Sam Twin", aliases=("1759",)),
    Student("1", "Amy Mock"),
    Student("2", "Ben Sample"),
    Student("007"),
    Student("ann", "Ann Abel"),
]


def owners(paths, roster=ROSTER, issued_to="", graded=None, lab=LAB):
    files = [Submission(tuple(path.split("/")), 0, issued_to=issued_to) for path in paths]
    earlier = [GradedFile(who, lab, file, by_name=True) for who, file in (graded or {}).items()]
    match(files, LAB, Enrolment(list(roster)), earlier)
    return [file.student or file.code for file in files]


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("s1.ipynb", "s1"),
        (f"S10_{LAB} (1).ipynb", "s10"),
        (f"s1/work/{LAB}.ipynb", "s1"),
        (f"section A/s10/{LAB}.ipynb", "s10"),
        ("Example, Ada - lab.ipynb", "s1"),
        ("aexample@example.org - whatever.ipynb", "s1"),
        ("zoe_odemo.ipynb", "s2"),
        ("Lab 1.1 Ben Sample final v2.ipynb", "2"),
        ("Amy Mock 2.ipynb", "1"),
        ("2 Ben.ipynb", "2"),
        ("2.ipynb", "2"),
        (f"007_{LAB}.ipynb", "007"),
        (f"true-scores-dee-codes/{LAB}.ipynb", "s10"),
        (f"exampleada_LATE_4711_990011_{LAB}-1.ipynb", "s1"),
        (f"twinsam_1759_990012_{LAB}.ipynb", "s5"),
        ("Sam Twin 1759.ipynb", "s5"),
        (f"Zoe\u0308 ODe\u0301mo_88123_assignsubmission_file_/{LAB}.ipynb", "s2"),
        ("Dee Example_88124_assignsubmission_file_s1.ipynb", "s10"),
        (f"Lab 1_aexample_attempt_2026-02-01-10-00-00_{LAB}.ipynb", "s1"),
        (f"Lab_1_aexample_attempt_2026-02-01-10-00-00_{LAB}.ipynb", "s1"),
        (f"1234-5678 - Dee Example - Feb 1, 2026 1000 AM/{LAB}.ipynb", "s10"),
        (f"s4/Sam Twin_71_assignsubmission_file_{LAB}.ipynb", "s4"),
        ("s2/exampleada_4711_990011_mine.ipynb", "s2"),
        ("Sam Twin.ipynb", "ambiguous"),
        ("Sam Twin_71_assignsubmission_file_x.ipynb", "ambiguous"),
        ("s1 and s2.ipynb", "ambiguous"),
        ("s1 Ben Sample.ipynb", "ambiguous"),
        ("1/Ben Sample.ipynb", "ambiguous"),
        ("Someone Else_88125_assignsubmission_file_s1.ipynb", "not listed"),
        ("Mary Ada Example_88126_assignsubmission_file_x.ipynb", "not listed"),
        ("Anna Bel_88127_assignsubmission_file_x.ipynb", "not listed"),
        ("1234-5678 - Ada Example Junior - Feb 1, 2026 1000 AM/x.ipynb", "not listed"),
        ("Lab 1_not_ann_attempt_2026-02-01-10-00-00_x.ipynb", "not listed"),
        ("elsesomeone_4711_990011_x.ipynb", "not listed"),
        ("Ada Example-Other.ipynb", "not listed"),
        ("mary.aexample@example.org.ipynb", "not listed"),
        ("Ann Other.ipynb", "not listed"),
        ("Lab 1.1 Ben.ipynb", "not listed"),
        (f"{LAB} 2.ipynb", "not listed"),
        ("s100.ipynb", "not listed"),
        (f"{LAB} (1).ipynb", "not listed"),
    ],
)
def test_a_path_is_matched_whole_or_not_at_all(path, student):
    assert owners([path, "other.ipynb"])[0] == student


@pytest.mark.parametrize(
    ("path", "student"),
    [
        (f"{LAB}.ipynb", "2"),
        ("Lab 1.1 final.ipynb", "2"),
        ("Lab 1.1 Ben.ipynb", "not listed"),
        ("1.ipynb", "ambiguous"),
        ("Amy Mock.ipynb", "ambiguous"),
        ("1/mine.ipynb", "1"),
        ("Not Listed_71_assignsubmission_file/mine.ipynb", "not listed"),
    ],
)
def test_a_worksheet_issued_to_one_student_is_not_lightly_given_to_another(path, student):
    assert owners([path], issued_to="2") == [student]


def test_github_classroom_puts_the_assignment_before_each_username():
    paths = [f"noisy-judges-{name}/x.ipynb" for name in ("dee-codes", "ann", "not-ann")]
    assert owners(paths) == ["s10", "ann", "not listed"]


def test_an_unlisted_namesake_is_not_graded_as_the_listed_student():
    one, other = (f"Ada Example_{n}_assignsubmission_file/x.ipynb" for n in (71, 72))
    assert owners([one, other]) == ["ambiguous", "ambiguous"]
    assert owners([other], graded={"s1": one}) == ["ambiguous"]
    numbered = [Student("s1", "Ada Example", participants=("71",))]
    assert owners([one, other], numbered) == ["s1", "not listed"]
    on_canvas = [Student("11", "Example, Ada", {"canvas": "11"})]
    assert owners(["exampleada_4800_9001_x.ipynb"], on_canvas) == ["not listed"]
    assert owners(["exampleada_11_5_x.ipynb"], on_canvas) == ["11"]


def test_an_id_beside_a_name_must_be_that_students():
    roster = [Student("20481654", "Sam Twin")]
    paths = ["Sam Twin 20481654.ipynb", "Sam Twin 20481759.ipynb", "Sam Twin 2026.ipynb"]
    assert owners(paths, roster) == ["20481654", "not listed", "20481654"]


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("exampleada_{}_9001_x.ipynb", "ambiguous"),
        ("{}-55 - Ada Example - Feb 1, 2026 1000 AM/x.ipynb", "ambiguous"),
        ("Ada Example_{}_assignsubmission_file/x.ipynb", "s1"),  # Moodle's number is not kept.
    ],
)
def test_an_account_from_another_lab_shows_up_a_namesake(file, student):
    roster, graded = [Student("s1", "Ada Example")], {"s1": file.format(701)}
    assert owners([file.format(701)], roster, graded=graded, lab="other") == ["s1"]
    assert owners([file.format(702)], roster, graded=graded, lab="other") == [student]


def test_with_no_roster_a_platforms_number_tells_namesakes_apart():
    one, other = (f"Sam Twin_{n}_assignsubmission_file/x.ipynb" for n in (71, 72))
    assert owners([one, other], []) == ["Sam Twin_71", "Sam Twin_72"]
    assert owners([one, other], [], graded={"Sam Twin": other}) == ["Sam Twin_71", "Sam Twin"]
    was = {"oldname_4711": "oldname_4711_9001_x.ipynb"}
    assert owners(["newname_4711_9002_x.ipynb"], [], graded=was) == ["oldname_4711"]


def export(path, files):
    """Write a zip in which every file has the same time."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files:
            archive.writestr(zipfile.ZipInfo(name, (2026, 3, 1, 0, 0, 0)), data)
    return path


def answers_on_the_sheet(kit):
    return {row["student"]: row["answer"] for row in kit.rows(Path("course/marking/tiny.csv"))}


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("L_ada_attempt_2026-02-01-10-00-00_first try", "L_ada_attempt_2026-02-02-10-00-00_final"),
        ("1-2 - Ada - Feb 9, 2026 1000 AM/long name", "1-2 - Ada - Feb 10, 2026 900 AM/x"),
        ("1-2 - Ada - Feb 9, 2026 1215 PM - x", "1-2 - Ada - Feb 9, 2026 105 PM - x"),
        ("1-2 - Ada - 28 February 2026 2300/x", "1-2 - Ada - 1 March 2026 0900/x"),
        ("ada_4711_999_long name", "ada_4711_1000_x"),
    ],
)
@pytest.mark.parametrize("batches", [["first", "last"], ["last", "first"], ["first last"]])
def test_the_platforms_stamp_orders_attempts(kit, assigned, no_kernel, first, last, batches):
    names = {"first": first, "last": last}
    for batch in batches:
        work = {n: kit.answer(assigned, Path("x"), why=n).read_bytes() for n in batch.split()}
        files = [(f"{names[name]}.ipynb", data) for name, data in work.items()]
        grading.grade("tiny", export(Path("export.zip"), files), "course")
    assert list(answers_on_the_sheet(kit).values()) == ["last"]


@pytest.mark.parametrize("sources", [["a.zip", "b.zip", "c.zip"], ["same.zip"] * 3])
def test_a_notebook_handed_in_again_after_another_stands(kit, assigned, no_kernel, sources):
    work = {name: kit.answer(assigned, Path("x"), why=name).read_bytes() for name in "AB"}
    for source, name in zip(sources, "ABA", strict=True):
        grading.grade("tiny", export(Path(source), [("s1.ipynb", work[name])]), "course")
        assert answers_on_the_sheet(kit) == {"s1": name}
    grading.grade("tiny", sources[1], "course")
    assert answers_on_the_sheet(kit) == {"s1": "A"}


def test_an_old_batch_that_was_moved_does_not_undo_late_work(kit, assigned, no_kernel):
    os.utime(kit.answer(assigned, Path("inbox/s1.ipynb"), why="On time."), (1e9, 1e9))
    kit.answer(assigned, Path("late/s1.ipynb"), why="Late.")
    grading.grade("tiny", "inbox", "course")
    grading.grade("tiny", "late", "course")
    summary = grading.grade("tiny", shutil.move("inbox", "archive"), "course")
    assert answers_on_the_sheet(kit) == {"s1": "Late."}
    assert "earlier result stands" in [notice.code for notice in summary.notices]
    grading.grade("tiny", "archive/s1.ipynb", "course", rerun=True)
    assert answers_on_the_sheet(kit) == {"s1": "On time."}


@pytest.mark.parametrize(
    ("file", "again"),
    [
        ("101.ipynb", "first/101.ipynb"),
        ("101/lab.ipynb", "first"),
        ("101/lab.ipynb", "first/101/lab.ipynb"),
        ("exampleada_101_500{}_lab.ipynb", "first/exampleada_101_5001_lab.ipynb"),
        ("Ada Example_71_assignsubmission_file/lab.ipynb", "first/{}"),
    ],
)
def test_grading_an_attempt_alone_with_rerun_goes_back_to_it(kit, assigned, no_kernel, file, again):
    Path("roster.csv").write_text("student,name\n101,Ada Example")
    for number, batch in enumerate(["first", "second"], 1):
        os.utime(kit.answer(assigned, Path(batch, file.format(number)), why=batch), (number,) * 2)
        grading.grade("tiny", batch, "course", roster="roster.csv")
    assert "alone with --rerun" in kit.run("grade", "tiny", again.format(file), "--out", "course")
    assert answers_on_the_sheet(kit) == {"101": "second"}
    grading.grade("tiny", again.format(file), "course", rerun=True)
    assert answers_on_the_sheet(kit) == {"101": "first"}


def test_the_batch_that_was_set_aside_does_not_undo_a_return(kit, assigned, no_kernel):
    for number, batch in enumerate(["first", "second"], 1):
        os.utime(kit.answer(assigned, Path(batch, "s1.ipynb"), why=batch), (number,) * 2)
        grading.grade("tiny", batch, "course")
    grading.grade("tiny", "first/s1.ipynb", "course", rerun=True)
    grading.grade("tiny", "second", "course")
    assert answers_on_the_sheet(kit) == {"s1": "first"}


def hand_in(kit, assigned, batch, files, **options):
    for name, text in files.items():
        kit.answer(assigned, Path(batch, name), why=text)
    return grading.grade("tiny", batch, "course", **options)


@pytest.mark.parametrize("file", ["tiny", "Untitled", "Copy of tiny", "Lab 1 final (2)"])
@pytest.mark.parametrize("source", ["{who}", "{who}/{file}.ipynb", "{who}.zip"])
def test_a_lone_notebook_that_names_no_one_goes_by_its_folder(
    kit, assigned, no_kernel, file, source
):
    answers = {"ada": "Right.", "ben": "Wrong.", "cy": "Right."}
    for who, text in answers.items():
        path = kit.answer(assigned, Path(who, f"{file}.ipynb"), why=text)
        export(Path(f"{who}.zip"), [(path.name, path.read_bytes())])
        grading.grade("tiny", source.format(who=who, file=file), "course")
    assert answers_on_the_sheet(kit) == answers


@pytest.mark.parametrize("classmates", [{}, {"cy.ipynb": "Cy's."}])
def test_a_file_that_names_no_one_replaces_no_other_work(kit, assigned, no_kernel, classmates):
    for text in ["Ada's.", "Ben's."]:
        summary = hand_in(kit, assigned, "Downloads", {"tiny.ipynb": text, **classmates})
    assert set(answers_on_the_sheet(kit).values()) == {"Ada's.", *classmates.values()}
    (text,) = (notice.text for notice in summary.notices if notice.code == "unmatched")
    assert "does not say whose it is" in text and "Name the file for its student" in text
    assert "grade it alone with --rerun" in text


def test_a_students_own_folder_or_rerun_lets_such_a_file_replace_work(kit, assigned, no_kernel):
    hand_in(kit, assigned, "mail", {"ada/tiny.ipynb": "First."})
    for text, rerun in [("Second.", False), ("Third.", True)]:
        hand_in(kit, assigned, "late/ada", {"tiny.ipynb": text}, rerun=rerun)
        assert answers_on_the_sheet(kit) == {"ada": text}


def test_a_file_that_was_graded_under_its_own_name_keeps_it(kit, assigned, no_kernel):
    hand_in(kit, assigned, "inbox", {"tiny.ipynb": "Ada's.", "cy.ipynb": "Cy's."})
    grading.grade("tiny", "inbox/tiny.ipynb", "course")
    assert answers_on_the_sheet(kit) == {"tiny": "Ada's.", "cy": "Cy's."}


@pytest.mark.parametrize(
    ("folder", "issued_to", "student"),
    [("s10", "", "s10"), ("Downloads", "s1", "s1"), ("Downloads", "", ""), ("Amy Mock", "s1", "")],
)
def test_with_a_roster_a_lone_notebooks_folder_counts_as_its_name(folder, issued_to, student):
    file = Submission((f"{LAB}.ipynb",), 0, issued_to=issued_to)
    match([file], LAB, Enrolment(ROSTER), [], folder)
    assert file.student == student


def shown_to(student):
    return Path(f"course/feedback/tiny/{student}.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("file", "roster"),
    [
        ("Sam Twin.ipynb", "student,name\ns1,Sam Twin\ns2,Sam Twin"),
        ("Sam Twin_72_assignsubmission_file/x.ipynb", "student,name\ns1,Sam Twin\ns2,Sam Twin"),
        ("twinsam_702_9001_x.ipynb", 'Student,ID,SIS Login ID,Section\n"Twin, Sam",701,s1,A'),
    ],
)
def test_a_better_roster_takes_back_a_namesakes_work(kit, assigned, no_kernel, file, roster):
    Path("names.csv").write_text("student,name\ns1,Sam Twin")
    Path("better.csv").write_text(roster)
    summary = hand_in(kit, assigned, "inbox", {file: "Not s1."}, roster="names.csv")
    assert ("by name" in [notice.code for notice in summary.notices]) == ("_" in file)
    sheet = Path("course/marking/tiny.csv")
    kit.save_rows(sheet, [{**row, "mark": 3} for row in kit.rows(sheet)])
    summary = grading.grade("tiny", "inbox", "course", roster="better.csv")
    assert [n.student for n in summary.notices if n.code == "other owner"] == ["s1"]
    assert summary.scores["tiny"]["s1"] is None and "Not s1." not in shown_to("s1")
    # If it was theirs after all, the mark has not been lost.
    assert hand_in(kit, assigned, "filed", {"s1/x.ipynb": "Not s1."}).scores["tiny"]["s1"] == 8


def test_neither_of_two_accounts_with_one_name_counts_until_one_is_filed(kit, assigned, no_kernel):
    own, other = (f"{n}-55 - Sam Twin - Feb 1, 2026 1000 AM/x.ipynb" for n in (701, 702))
    Path("names.csv").write_text("student,name\ns1,Sam Twin")
    hand_in(kit, assigned, "first", {other: "Not mine."}, roster="names.csv")
    assert hand_in(kit, assigned, "second", {own: "Mine."}).scores["tiny"] == {"s1": None}
    assert "Not mine." not in shown_to("s1")
    hand_in(kit, assigned, "filed", {f"s1/{own}": "Mine."})
    for batch in ["again", "once more"]:
        hand_in(kit, assigned, batch, {own: batch, other: "Not mine."})
        assert answers_on_the_sheet(kit) == {"s1": batch}


def in_doubt(summary):
    return [notice.student for notice in summary.notices if notice.code == "which copy"]


def test_a_notebook_that_comes_back_with_its_old_date_stands(kit, assigned, no_kernel):
    for date, name in enumerate("AB", 1):
        os.utime(kit.answer(assigned, Path(name, "s1.ipynb"), why=name), (date, date))
        grading.grade("tiny", name, "course")
    Path("again").mkdir()
    shutil.copy2("A/s1.ipynb", "again")
    for batch in ["again", "B"]:
        assert not in_doubt(grading.grade("tiny", batch, "course"))
        assert answers_on_the_sheet(kit) == {"s1": "A"}


@pytest.mark.parametrize(("chosen", "answer"), [("copy", "A"), ("late", "B")])
def test_a_copy_of_an_old_batch_is_asked_about(kit, assigned, no_kernel, chosen, answer):
    for student in ["s1", "s2"]:
        os.utime(kit.answer(assigned, Path(f"inbox/{student}.ipynb"), why="A"), (1, 1))
    grading.grade("tiny", "inbox", "course")
    hand_in(kit, assigned, "late", {"s1.ipynb": "B"})
    assert in_doubt(grading.grade("tiny", shutil.copytree("inbox", "copy"), "course")) == ["s1"]
    assert answers_on_the_sheet(kit)["s1"] == "B"
    grading.grade("tiny", f"{chosen}/s1.ipynb", "course", rerun=True)
    assert not in_doubt(grading.grade("tiny", "copy", "course"))
    assert answers_on_the_sheet(kit)["s1"] == answer


def test_an_old_batch_with_new_dates_is_asked_about(kit, assigned, no_kernel):
    for batch, date in [("inbox", 1), ("late", 2), ("unpacked again", 3)]:
        for student in ["s1"] if batch == "late" else ["s1", "s2"]:
            text = "B" if batch == "late" else "A"
            os.utime(kit.answer(assigned, Path(batch, f"{student}.ipynb"), why=text), (date, date))
        summary = grading.grade("tiny", batch, "course")
    assert in_doubt(summary) == ["s1"]
    assert not in_doubt(grading.grade("tiny", "late/s1.ipynb", "course", rerun=True))
    assert answers_on_the_sheet(kit)["s1"] == "B"


def test_a_chosen_attempt_outlasts_a_fresh_download_but_not_a_new_attempt(kit, assigned, no_kernel):
    hand_in(kit, assigned, "first", {"ada_101_5001_x.ipynb": "A"})
    hand_in(kit, assigned, "second", {"ada_101_5002_x.ipynb": "B"})
    grading.grade("tiny", "first", "course", rerun=True)
    for number, answer in [(5002, "A"), (5003, "B")]:
        assert not in_doubt(hand_in(kit, assigned, str(number), {f"ada_101_{number}_x.ipynb": "B"}))
        assert answers_on_the_sheet(kit) == {"ada_101": answer}


def test_a_file_that_is_handed_in_to_canvas_twice_is_asked_about(kit, assigned, no_kernel):
    work = {name: kit.answer(assigned, Path("x"), why=name).read_bytes() for name in "AB"}
    for name, number in [("A", 5001), ("B", 5002), ("A", 5001)]:
        files = [(f"ada_101_{number}_x.ipynb", work[name])]
        summary = grading.grade("tiny", export(Path("export.zip"), files), "course")
    assert in_doubt(summary) == ["ada_101"]


@pytest.mark.parametrize("chosen", ["lab", "lab old"])
def test_two_copies_of_one_date_are_asked_about_once(kit, assigned, no_kernel, chosen):
    folder = "Ada Example_71_assignsubmission_file"
    files = {f"{folder}/{name}.ipynb": name for name in ["lab", "lab old"]}
    for name, text in files.items():
        os.utime(kit.answer(assigned, Path("inbox", name), why=text), (1, 1))
    assert in_doubt(grading.grade("tiny", "inbox", "course")) == ["Ada Example"]
    grading.grade("tiny", f"inbox/{folder}/{chosen}.ipynb", "course", rerun=True)
    assert not in_doubt(grading.grade("tiny", "inbox", "course"))
    assert answers_on_the_sheet(kit) == {"Ada Example": chosen}


NAMES = ["Sam Twin", "Sam Twin", "Sam Twin Junior", "Twin Sam", "Zoë Démo", "Zoe Demo", "Al Mock"]


def roster_text(platform, people):
    header, row = {
        "canvas": ("Student,ID,SIS Login ID,Section", '"{name}",{n},u{n},A'),
        "moodle": ("Identifier,Full name,Email address", "Participant {n},{name},u{n}@example.org"),
        "blackboard": ("Username,Student ID,Name", "u{n},,{name}"),
        "brightspace": ("OrgDefinedId,Name", "#9{n},{name}"),
    }[platform]
    return "\n".join([header, *(row.format(n=n, name=name) for n, name in people.items())])


def file_name(platform, n, name, day):
    name = unicodedata.normalize("NFD", name)
    return {
        "canvas": f"{name.lower().replace(' ', '')}_{n}_{992 + day}_tiny.ipynb",
        "moodle": f"{name}_{n}_assignsubmission_file/tiny.ipynb",
        "blackboard": f"Lab_u{n}_attempt_2026-02-{day:02}-10-00-00_tiny.ipynb",
        "brightspace": f"{n}-55 - {name} - Feb {day}, 2026 1000 AM/tiny.ipynb",
    }[platform]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard", "brightspace"])
def test_each_mark_ends_with_the_student_and_the_answer_it_was_given_to(
    kit, assigned, no_kernel, platform, seed
):
    """Twins, nested names, accents, renames and unlisted submitters, with marking in between."""
    rng, sheet = random.Random(seed), Path("course/marking/tiny.csv")
    people = dict(zip(rng.sample(range(100, 999), len(NAMES)), NAMES, strict=True))
    unlisted = {1000: "Mary Al Mock", 1001: "Sam Twin"}
    if platform == "brightspace":  # It gives only names, so nothing can show up such a namesake.
        del unlisted[1001]
    attempts = [(n, day) for n in people | unlisted for day in rng.sample(range(6, 13), 3)]
    rng.shuffle(attempts)
    if platform == "moodle":  # It exports only the current attempt, so they arrive in order.
        attempts.sort(key=lambda attempt: attempt[1])
    handed_in, marked = {}, set()
    for start in range(0, len(attempts), 7):
        people[rng.choice(list(people))] = f"Renamed Person {'ABCD'[start // 7]}"
        listed = dict(rng.sample(list(people.items()), len(people)))
        Path("roster.csv").write_text(roster_text(platform, listed), encoding="utf-8")
        files = {}
        for n, day in attempts[start : start + 7]:
            work = kit.answer(assigned, Path("x"), why=f"By {n} on {day}.").read_bytes()
            files[file_name(platform, n, (people | unlisted)[n], day)] = work
            handed_in[n] = max(day, handed_in.get(n, 0))
        source = export(Path(f"{start}.zip"), rng.sample(list(files.items()), len(files)))
        grading.grade("tiny", source, "course", roster="roster.csv")
        if sheet.exists():
            rows = kit.rows(sheet)
            for row in rng.sample(rows, len(rows) // 2):
                row["mark"] = int(row["answer"].split()[-1][:-1]) / 4
                marked.add(row["answer"])
            kit.save_rows(sheet, rows)

    summary = grading.gradebook("course")
    assert len(summary.scores["tiny"]) == len(people) and any(summary.scores["tiny"].values())
    for student, score in summary.scores["tiny"].items():
        n = int(re.search(r"\d{3}(?!\d)", student)[0])
        page = next(Path("course/feedback/tiny").glob(f"{student}.html")).read_text("utf-8")
        shown = re.search(r"By (\d+) on (\d+)\.", page)
        # Brightspace gives only names, so namesakes' files are left for the instructor.
        if platform != "brightspace":
            assert (int(shown[1]), int(shown[2])) == (n, handed_in[n])
        if shown:
            assert int(shown[1]) == n
            assert score == 5 + (int(shown[2]) / 4 if shown[0] in marked else 0)
