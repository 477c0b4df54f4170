import gzip
import json
import random
import shutil

import pytest

from labkit import LabkitError, logs
from labkit.logs import _log
from labkit.logs._harnesses.inspect_ai import zipfile
from labkit.logs._table import read_together

FILES = [
    "inspect-ai/repeats/*",
    "inspect-ai/as-json/*",
    "lm-eval/*/samples_g*",
    "promptfoo/*",
    "pytest/*",
]


@pytest.fixture
def inspect_log(kept):
    return json.loads(kept("inspect-ai/as-json/*").read_bytes())


def test_two_logs_of_one_model_are_two_systems_unless_pooled(saved, inspect_log, tmp_path):
    paths = [saved(f"{name}.json", inspect_log) for name in ("before", "after")]
    names = {"mockllm/model (before)", "mockllm/model (after)"}
    assert set(logs.read(tmp_path).system) == names
    assert {table.system[0] for table in read_together(paths, pool=True)[0]} == names
    pooled = logs.read(tmp_path, pool=True)
    assert (set(pooled.system), pooled.run.max()) == ({"mockllm/model"}, 4)


def test_ids_that_restart_in_each_inspect_task_stay_apart(saved, inspect_log, tmp_path):
    saved("one.json", inspect_log)
    saved("logs.json", {"one.json": {"eval": inspect_log["eval"], "status": "success"}})
    inspect_log["eval"]["task"] = "products"
    saved("two.json", inspect_log)
    table = logs.read(tmp_path)
    assert (table.task.nunique(), table.system.nunique(), table.run.max()) == (10, 1, 2)
    assert set(table.cluster) == {"sums", "products"}


@pytest.mark.parametrize(
    ("changed", "same"), [("input", True), ("target", True), ("input target", False)]
)
def test_an_id_that_means_another_task_is_refused(saved, inspect_log, changed, same):
    paths = [saved("before.json", inspect_log)]
    for sample in inspect_log["samples"]:
        sample |= dict.fromkeys(changed.split(), "Something else")
    paths.append(saved("after.json", inspect_log))
    if not same:
        with pytest.raises(LabkitError, match="of different tasks"):
            read_together(paths)
    before, after = read_together(paths, same_tasks=not same)[0]
    assert before.task.equals(after.task)


def test_the_cluster_that_inspect_was_told_of_comes_along(saved, inspect_log):
    inspect_log["results"]["scores"][0]["metrics"]["stderr"]["params"] = {"cluster": "topic"}
    for sample in inspect_log["samples"]:
        sample["metadata"] = {"topic": sample["id"] % 2}
    table = logs.read(saved("log.json", inspect_log))
    assert table.groupby("cluster").task.nunique().to_dict() == {"0": 2, "1": 3}


def test_a_score_that_inspect_would_count_as_nothing_is_refused(saved, inspect_log):
    inspect_log["samples"][0]["scores"]["match"]["value"] = "good"
    with pytest.raises(LabkitError, match="sample 1 has the score 'good'"):
        logs.read(saved("log.json", inspect_log))


def test_junit_files_of_different_tests_are_one_system(tmp_path):
    (tmp_path / "build").mkdir()
    for name in "AB":
        suite = f'<testsuite name="{name}"><testsuite><testcase name="t"/></testsuite></testsuite>'
        (tmp_path / f"build/TEST-{name}.xml").write_text(suite)
    assert logs.read(tmp_path)[["task", "system"]].values.tolist() == [
        ["A::t", "build"],
        ["B::t", "build"],
    ]


def test_two_lm_eval_runs_in_one_folder_each_keep_their_subtasks(kept, tmp_path):
    for path in kept("lm-eval/dummy").iterdir():
        for year in ("2001", "2002"):
            stem, _, date = path.name.rpartition("_")
            shutil.copy(path, tmp_path / f"{stem}_{year}{date[4:]}")
    assert logs.read(tmp_path, scorer="strict").groupby("system").size().tolist() == [6, 6]


def test_an_inspect_run_in_progress_is_refused(saved, inspect_log, tmp_path):
    with zipfile.ZipFile(tmp_path / "log.eval", "w") as archive:
        archive.writestr("_journal/start.json", "{}")
    for path in (tmp_path / "log.eval", saved("log.json", inspect_log | {"status": "started"})):
        with pytest.raises(LabkitError, match="still going"):
            logs.read(path)


@pytest.mark.parametrize("pattern", FILES)
@pytest.mark.parametrize(("share", "message"), [(0, "is empty"), (0.9, "cut off")])
def test_a_file_that_was_cut_short_says_so(kept, tmp_path, pattern, share, message):
    data, path = kept(pattern).read_bytes(), tmp_path / kept(pattern).name
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(LabkitError, match=message):
        logs.read(tmp_path)


@pytest.mark.parametrize("pattern", FILES)
@pytest.mark.parametrize("pack", [False, True])
def test_a_log_cut_before_its_harness_shows_is_not_passed_over(kept, tmp_path, pattern, pack):
    data, name = kept(pattern).read_bytes(), kept(pattern).name
    data, name = (gzip.compress(data), f"{name}.gz") if pack else (data, name)
    (tmp_path / "whole.xml").write_text('<testsuite><testcase name="t"/></testsuite>')
    (path := tmp_path / "other" / name).parent.mkdir()
    for length in range(1, 60):
        path.write_bytes(data[:length])
        for source in (tmp_path, path):
            with pytest.raises(LabkitError, match=f"{name}.* is cut off"):
                logs.read(source)


def test_whole_files_that_are_no_logs_are_passed_over(kept, tmp_path):
    shutil.copy(kept("pytest/*"), tmp_path)
    (tmp_path / "settings.json").write_text('{"name": "Zoë"}', "utf-16")
    (tmp_path / "questions.jsonl").write_text('{"name": "Zoë"}\n{}\n', "cp1252")
    (tmp_path / "answers.jsonl").write_text("{}\n{}\n")
    (tmp_path / "coverage.xml").write_text("<coverage/>\n")
    (tmp_path / "pom.xml").write_text("<project><!-- <testcase/> --><assemblies/></project>")
    (tmp_path / "phpunit.xml").write_text('<phpunit><testsuite name="unit"/></phpunit>')
    assert logs.read(tmp_path).equals(logs.read(kept("pytest/*")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("nunit3.xml", '<test-run failed="1"><test-suite/></test-run>'),
        ("nunit2.xml", '<!-- <Results> of a run --><test-results failures="1"/>'),
        ("xunit.xml", '<assemblies><assembly><test result="Fail"/></assembly></assemblies>'),
        ("run.trx", '<TestRun><Results><UnitTestResult outcome="Failed"/></Results></TestRun>'),
        ("testng.xml", '<testng-results failed="1"/>'),
        ("output.xml", '<robot generator="Robot 7.0"><suite/></robot>'),
        ("Test.xml", '<Site><Testing><Test Status="failed"/></Testing></Site>'),
        ("catch.xml", '<Catch2TestRun><TestCase name="t"/></Catch2TestRun>'),
        ("wrapped.xml", '<report><testsuite><testcase name="t"/></testsuite></report>'),
    ],
)
def test_results_in_other_xml_are_not_passed_over(kept, tmp_path, name, text, encoding):
    shutil.copy(kept("pytest/*"), tmp_path)
    (tmp_path / name).write_text(f'<?xml version="1.0"?>\n{text}', encoding)
    for source in (tmp_path, tmp_path / name):
        with pytest.raises(LabkitError, match=f"{name} holds test results that are not JUnit"):
            logs.read(source)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("pattern", FILES)
def test_a_folder_reads_the_same_once_its_files_are_gzipped(kept, tmp_path, pattern):
    folder, scorer = kept(pattern).parent, "flexible" if "lm-eval" in pattern else ()
    (copy := tmp_path / folder.name).mkdir()
    for path in folder.iterdir():
        (copy / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert logs.read(copy, scorer=scorer).equals(logs.read(folder, scorer=scorer))


def test_a_linked_folder_is_read_and_nothing_is_read_twice(saved, inspect_log, tmp_path):
    runs = saved("runs/today.json", inspect_log).parent
    (runs / "latest.json").symlink_to("today.json")
    (runs / "kept").symlink_to(saved("elsewhere/old.json", inspect_log).parent)
    (runs / "today.json.gz").write_bytes(gzip.compress((runs / "today.json").read_bytes()))
    (runs / "loop").symlink_to(runs)
    assert logs.read(runs, pool=True).run.max() == 2 * 2


def test_an_inspect_log_whose_keys_were_sorted_is_still_known(saved, inspect_log):
    before = logs.read(saved("log.json", inspect_log))
    inspect_log["padding"] = " " * 10**6
    assert logs.read(saved("log.json", dict(sorted(inspect_log.items())))).equals(before)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("pattern", FILES)
def test_damage_gives_a_table_or_a_named_error(kept, tmp_path, pattern):
    rng, path, refused = random.Random(0), tmp_path / kept(pattern).name, 0
    for _ in range(60):
        data = bytearray(kept(pattern).read_bytes())
        data[rng.randrange(len(data))] = rng.randrange(128)
        path.write_bytes(data)
        try:
            assert len(logs.read(path, scorer="flexible" if "lm-eval" in pattern else ()))
        except LabkitError:
            refused += 1
    assert 0 < refused < 60


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_again_on_windows_reads_the_same(kept, tmp_path, encoding):
    original = kept("inspect-ai/as-json/*")
    (tmp_path / "log.json").write_text(original.read_text("utf-8"), encoding, newline="\r\n")
    assert logs.read(tmp_path / "log.json").equals(logs.read(original))


def test_an_archive_is_not_unpacked_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(_log, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", " " * (10**6 + 1))
    with pytest.raises(LabkitError, match="unpacked, is over the limit of 1 MB"):
        logs.read(tmp_path)


def test_xml_entities_are_never_expanded(tmp_path):
    text = '<!DOCTYPE t [<!ENTITY a "aa">]><testsuite><testcase name="&a;"/></testsuite>'
    (tmp_path / "junit.xml").write_text(text, "utf-16")
    with pytest.raises(LabkitError, match="XML entities"):
        logs.read(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("b.xml", "\n<!DOCTYPE html>\n<html><body>Sign in</body></html>", "utf-8-sig"),
        ("b.xml", '<?xml version="1.0"?>\n<!-- x -->\n<HTML lang="en"></HTML>', "utf-16"),
        ("b.xml", '<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', "utf-8"),
        ("b.json", "<html>" + "Sign in " * 200_000 + "</html>", "utf-8"),
    ],
    ids=["html", "xhtml", "storage", "long"],
)
def test_a_web_page_under_a_logs_name_is_refused(kept, tmp_path, name, text, encoding):
    shutil.copy(kept("pytest/*"), tmp_path)
    (tmp_path / name).write_text(text, encoding)
    with pytest.raises(LabkitError, match=f"{name} is a web page.*fetch it again"):
        logs.read(tmp_path)


def test_a_status_line_is_not_json_lines(kept, tmp_path):
    shutil.copy(kept("pytest/*"), tmp_path)
    (tmp_path / "b.json").write_text("404: Not Found")
    with pytest.raises(LabkitError, match=r"b\.json is cut off or damaged"):
        logs.read(tmp_path)
