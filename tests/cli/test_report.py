"""labkit report, from its flags to its files. The figures are tested in tests/report."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from labkit import report
from labkit.cli import main


@pytest.fixture
def labkit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(report.example("ledger"), "run.csv")

    def run(command):
        status = main(["report", *command.split()])
        return status, "".join(capsys.readouterr())

    return run


def files():
    return {path.name for path in Path().iterdir()} - {"run.csv"}


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("ratings", "alpha"),
        ("scores", "means"),
        ("judge", "pass_rate"),
        ("verdicts", "strength"),
        ("votes", "majority_accuracy"),
        ("ledger", "span"),
    ],
)
def test_json_is_printed_alone_and_nothing_is_written(labkit, kind, key):
    status, text = labkit(f"{kind} --example --json")
    found = json.loads(text)
    assert (status, found["kind"], found["version"]) == (0, kind, 1)
    assert found[key] and not files()


def test_flags_name_the_columns_and_the_options(labkit):
    Path("wide.csv").write_text(
        "q,old,new,words\n" + "".join(f"{i},9,{i % 5},50\n" for i in range(20))
    )
    flags = "--task q --wide old new --baseline old --margin 1 --lower-is-better --json"
    found = json.loads(labkit(f"scores wide.csv {flags}")[1])
    assert (found["means"], found["decisions"]) == ({"new": 2, "old": 9}, {"new": "better"})


def test_a_folder_of_the_forms_files_is_read(labkit):
    Path("forms").mkdir()
    header = "time,rater,unit,item,score,revision,scale,text_hash,question_hash,format\n"
    for rater in "xy":
        rows = [
            f"2026-01-01T12:00:00Z,{rater},u{i},q,{i},1,from 1 to 5,h{i:012},h{0:012},"
            "labkit-ratings-v1\n"
            for i in range(1, 5)
        ]
        Path(f"forms/ratings-{rater}.csv").write_text(header + "".join(rows))
    found = json.loads(labkit("ratings forms --json")[1])
    assert (found["alpha"], found["n_raters"], found["n_units"]) == (1, 2, 4)


def test_it_prints_a_summary_and_writes_one_page_however_often_it_is_run(labkit):
    for _ in range(2):
        status, text = labkit("ledger run.csv")
        assert status == 0 and "800 items" in text and "Wrote run-report.html" in text
    assert files() == {"run-report.html"}


def test_a_terminal_without_unicode_gets_plain_letters(labkit, monkeypatch):
    monkeypatch.setattr("sys.stdout", screen := io.TextIOWrapper(io.BytesIO(), "ascii"))
    labkit("ratings --example")
    text = screen.buffer.getvalue()
    assert b"Krippendorff's alpha" in text and b'"tone"' in text


def test_an_edited_page_is_kept(labkit):
    labkit("ledger run.csv")
    page = Path("run-report.html")
    page.write_bytes(edited := page.read_bytes() + b"My notes")
    assert "Wrote run-report-2.html" in labkit("ledger run.csv")[1]
    assert page.read_bytes() == edited


def test_a_named_file_is_replaced_only_by_force(labkit):
    Path("mine.html").write_text("mine")
    status, text = labkit("ledger run.csv --out mine.html")
    assert status == 2 and "--force" in text and Path("mine.html").read_text() == "mine"
    assert labkit("ledger run.csv --out mine.html --force")[0] == 0
    assert Path("mine.html").read_bytes().startswith(b"<!DOCTYPE html>")


FORMS = {
    "ratings": "time,rater,unit,item,score,revision,scale,text_hash,question_hash,format\n"
    "2026-01-01,x,u1,q,1,1,from 1 to 5,h1,h0,labkit-ratings-v1\n"
    "2026-01-01,y,u1,q,2,1,from 1 to 5,h1,h0,labkit-ratings-v1\n",
    "verdicts": "time,judge,first,second,winner,revision,first_hash,second_hash,question_hash,"
    "format\n2026-01-01,x,a,b,a,1,h1,h2,h0,labkit-verdicts-v1\n",
}


@pytest.mark.parametrize("kind", FORMS)
def test_force_replaces_a_page_in_a_folder_of_forms_and_no_answers(labkit, kind):
    Path("forms").mkdir()
    for name, text in {**FORMS, "page": "an old page"}.items():
        Path("forms", f"{name}.{'html' if name == 'page' else 'csv'}").write_text(text)
    for name, text in FORMS.items():
        status, said = labkit(f"{kind} forms --out forms/{name}.csv --force")
        assert status == 2 and "is the data itself" in said
        assert Path("forms", f"{name}.csv").read_text() == text
    assert labkit(f"{kind} forms --out forms/page.html --force")[0] == 0
    assert Path("forms/page.html").read_bytes().startswith(b"<!DOCTYPE html>")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ledger run.csv --out run.csv --force", "is the data itself"),
        ("ledger run.csv --out nowhere/page.html", "no folder nowhere"),
        ("ledger run.csv --work-cost seconds", "seconds"),
        ("ledger absent.csv", "absent.csv"),
        ("ledger .", "is a folder"),
        ("ledger", "--example"),
        ("verdicts run.csv", "has no column for 'first'"),
    ],
)
def test_a_mistake_is_a_message_and_changes_nothing(labkit, command, message):
    status, text = labkit(command)
    assert status == 2 and message in text and not files()
    assert Path("run.csv").read_bytes() == report.example("ledger").read_bytes()


@pytest.mark.parametrize("command", ["report ledger run.csv", "report scores --help"])
def test_output_that_nobody_reads_ends_quietly_and_the_page_is_written(labkit, command):
    reader, writer = os.pipe()
    os.close(reader)
    code = "import sys; from labkit.cli import main; sys.exit(main())"
    ended = subprocess.run(
        [sys.executable, "-c", code, *command.split()],
        stdout=writer,
        stderr=subprocess.PIPE,
        check=False,
    )
    os.close(writer)
    assert ended.stderr == b""
    assert files() == ({"run-report.html"} if "ledger" in command else set())


def test_several_files_are_read_in_the_encoding_that_is_named(labkit):
    for name, score in [("Wałęsa", 1), ("Ørsted", 0)]:
        Path(f"{score}.csv").write_text(f"task,system,score\nt,{name},{score}\n", "iso8859-13")
    found = json.loads(labkit("scores 0.csv 1.csv --encoding iso8859-13 --json")[1])
    assert found["means"] == {"Wałęsa": 1, "Ørsted": 0}
