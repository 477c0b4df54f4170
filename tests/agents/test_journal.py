"""Recording, resuming and replaying."""

import gzip
import itertools
import json
import random
import sys

import pandas as pd
import pytest

from labkit import LabkitError, agents
from labkit.agents import Agent, CallId, Request

ITEMS = agents.battery(2)


def talk(run, questions):
    team = [Agent("a", "tiny"), Agent("b", "tiny"), Agent("c", "tiny", tool=agents.CALCULATOR)]
    last = agents.debate(run, questions, team, arm="x")[-1]
    for votes in last.values():
        run.spawn("helper", by=votes[0].id)


@pytest.fixture
def study(study_of):
    return study_of(talk)


@pytest.fixture
def backend(scripted):
    """Gives identical prompts different replies, as sampling does, but repeatably."""
    text = "Calculator: 6 * 7\nAnswer: {}\nConfidence: 80%"
    return lambda: scripted(lambda r: text.format(ord(r.id.agent) + 10 * r.id.round))


@pytest.fixture
def path(study, backend, tmp_path):
    agents.record(study, ITEMS, backend(), tmp_path / "run.jsonl")
    return tmp_path / "run.jsonl"


def test_the_run_its_graph_and_its_cost_are_rebuilt_from_the_file(path):
    recording = agents.load_recording(path)
    assert list(recording.items.values()) == ITEMS
    # Each of 2 items has 3 agents in 2 rounds, and 1 request to the tool.
    assert recording.cost().loc["x"].tolist() == [14, 140, 70, 3.5]
    into = recording.edges.groupby("target").source.agg(set)
    first = CallId("trial", "x", "item-000", "a")
    request = first._replace(agent="c")
    round_0 = {first, first._replace(agent="b"), request._replace(step=1)}
    assert first not in into.index
    assert into.to_dict()[request._replace(step=1)] == {request}
    assert into.to_dict()[first._replace(round=1)] == round_0
    assert into.to_dict()[request._replace(round=1)] == round_0 | {request}
    assert recording.tools[["input", "output", "ok"]].values.tolist() == [["6 * 7", "42", True]] * 2
    assert recording.spawns[["agent", "child"]].values.tolist() == [["a", "helper"]] * 2
    assert recording.votes().tokens.tolist() == [15, 15, 15, 15, 30, 15] * 2


def test_shuffled_and_compressed_lines_replay_the_same(path, study, tmp_path):
    original = agents.load_recording(path)
    lines = path.read_bytes().splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    (tmp_path / "shuffled.gz").write_bytes(gzip.compress(b"".join(lines)))
    shuffled = agents.load_recording(tmp_path / "shuffled.gz")
    for table in ("calls", "edges", "tools", "spawns"):
        pd.testing.assert_frame_equal(getattr(shuffled, table), getattr(original, table))
    assert agents.replay(study, shuffled) == 14
    run = agents.Run("trial", agents.Replay(shuffled))
    votes = agents.blind_vote(run, [ITEMS[0].blind()], [Agent(n, "tiny") for n in "ba"], arm="x")
    assert [vote.answer for vote in votes["item-000"]] == ["98", "97"]


@pytest.mark.parametrize(
    ("agent", "says"),
    [
        (Agent("z", "tiny"), "agent z.*not in the recording.*labkit record trial"),
        (Agent("a", "tiny", role="Be bold."), "different prompt or model"),
        (Agent("a", "huge"), "different prompt or model"),
    ],
)
def test_replay_never_makes_do(path, agent, says):
    run = agents.Run("trial", agents.Replay(agents.load_recording(path)))
    with pytest.raises(LabkitError, match=says):
        agents.blind_vote(run, [ITEMS[0].blind()], [agent], arm="x")


def test_a_journal_cut_anywhere_resumes_with_exactly_the_missing_calls(path, study, backend):
    whole, data = agents.load_recording(path), path.read_bytes()
    lines = data.splitlines(keepends=True)[:-1]
    ends = list(itertools.accumulate(map(len, lines)))
    for cut in [0, *(end - back for end in ends for back in (0, 1, 9))]:
        path.write_bytes(data[:cut])
        survivors = [
            json.loads(line) for line, end in zip(lines, ends, strict=True) if end - 1 <= cut
        ]
        kept = {CallId(*event["id"]) for event in survivors if event["event"] == "call"}
        again = backend()
        agents.record(study, ITEMS, again, path)
        assert sorted(r.id for r in again.requests) == sorted(set(whole.calls.id) - kept)
        resumed = agents.load_recording(path)
        assert resumed.calls.text.tolist() == whole.calls.text.tolist()
        assert len(resumed.events) == len(whole.events)


def cut_short(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:4]))


def test_nothing_is_overwritten_unasked(path, study, backend):
    def refused(says, items=ITEMS, **options):
        before = path.read_bytes()
        with pytest.raises(LabkitError, match=says):
            agents.record(study, items, backend(), path, **options)
        assert path.read_bytes() == before

    refused("already holds a finished recording")
    cut_short(path)
    refused("different items", agents.battery(3))
    refused("different models", models={"main": "huge"})
    for foreign in (b"my notes", b"a,b\n1,2\n", b'{"event": "party"}\n'):
        path.write_bytes(foreign)
        refused("labkit journal")


def test_overwriting_keeps_every_old_file(path, study, backend):
    first = path.read_bytes()
    for n in (1, 3):
        agents.record(study, agents.battery(n), backend(), path, overwrite=True)
    assert path.with_name("run.jsonl.1.bak").read_bytes() == first
    assert len(agents.load_recording(path.with_name("run.jsonl.2.bak")).items) == 1
    assert len(agents.load_recording(path).items) == 3


def test_a_run_that_never_made_a_call_does_not_block_the_next(study, scripted, backend, tmp_path):
    def fail(request):
        raise LabkitError("no such model")

    path = tmp_path / "run.jsonl"
    with pytest.raises(LabkitError, match="no such model"):
        agents.record(study, ITEMS, scripted(fail), path, models={"main": "typo"})
    assert agents.record(study, ITEMS, backend(), path).models == {"main": "tiny"}


@pytest.mark.skipif(sys.platform == "win32", reason="files are not locked there")
@pytest.mark.parametrize("overwrite", [False, True])
def test_two_runs_cannot_share_a_file(study_of, study, backend, tmp_path, overwrite):
    def intrude(run, questions):
        agents.record(study, ITEMS, backend(), tmp_path / "run.jsonl", overwrite=overwrite)

    with pytest.raises(LabkitError, match="Another process"):
        agents.record(study_of(intrude), ITEMS, backend(), tmp_path / "run.jsonl")


def test_an_unfinished_run_is_read_only_on_request(path):
    cut_short(path)
    with pytest.raises(LabkitError, match="stopped before its end"):
        agents.load_recording(path)
    assert not agents.load_recording(path, unfinished=True).finished


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda lines: [lines[0], lines[1][:30], *lines[2:]], "Line 2 of"),
        (lambda lines: lines[1:], "exactly one header"),
        (lambda lines: [lines[0].replace('"version":1', '"version":2')], "version 2"),
        (lambda lines: [*lines, lines[1].replace("80%", "81%")], "two different calls"),
        (lambda lines: [lines[0], lines[1].replace('"text"', '"txet"')], "Line 2 .* lacks text"),
        (lambda lines: [lines[0], lines[1].replace('"text":', '"text":null,"x":')], "as its text"),
    ],
)
def test_damage_is_named(path, damage, says):
    path.write_text("\n".join(damage(path.read_text().splitlines())) + "\n")
    with pytest.raises(LabkitError, match=says):
        agents.load_recording(path)


def test_events_and_fields_from_a_later_release_are_ignored(path):
    text = path.read_text().replace('"event":"call"', '"event":"call","mood":"calm"')
    path.write_text(text + '{"event":"comment"}\n')
    assert len(agents.load_recording(path).calls) == 14


def test_a_missing_recording_lists_the_bundled_ones():
    with pytest.raises(LabkitError, match=r"there are: .*debate"):
        agents.load_recording("debat")


def test_ids_must_be_unique_and_seen_calls_must_exist(scripted):
    run, call = agents.Run("trial", scripted()), CallId("trial", "x", "i", "a")
    with pytest.raises(LabkitError, match="Two requests"):
        run.ask([Request(call, "m", "p")] * 2)
    with pytest.raises(LabkitError, match="before it has been made"):
        run.ask([Request(call, "m", "p", sees=(call._replace(agent="b"),))])


def test_the_estimate_counts_calls_without_a_model(study):
    assert agents.estimate(study, ITEMS).calls == 14


def test_a_backend_that_catches_its_own_errors_never_sees_a_parsers(study_of, tmp_path):
    asked = []

    class Forgiving:
        name = "forgiving"

        def complete(self, requests):
            for request in requests:
                try:
                    asked.append(request.id.item)
                    yield request, agents.Reply("seven")
                except Exception:
                    yield request, agents.Reply("", "empty")

    def record(parse):
        def ask_all(run, questions):
            ids = [CallId(run.study, "x", question.id, "a") for question in questions]
            run.ask([Request(call, "tiny", call.item) for call in ids], parse)

        return agents.record(study_of(ask_all), ITEMS, Forgiving(), tmp_path / "run.jsonl")

    with pytest.raises(ValueError, match="seven"):
        record(lambda request, text: int(text))
    assert asked == [ITEMS[0].id]
    assert record(lambda request, text: text).calls.parsed.tolist() == ["seven", "seven"]
    assert asked == [item.id for item in ITEMS]
