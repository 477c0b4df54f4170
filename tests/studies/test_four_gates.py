"""The four-gates study has the design that its plan describes."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from labkit import LabkitError, agents
from labkit.studies.four_gates import STUDY, syntheses, write_review

SEATS = "abcdef"
PARTS = {"p": "pump", "v": "valve"}


class Members:
    """Each counts heads, its own evidence included, and keeps to that evidence in a tie.

    `script` gives other replies, by arm and agent: a Reply, or the part to answer.
    """

    name = "members"

    def __init__(self, script):
        self.script = script

    def complete(self, requests):
        for request in requests:
            reply = self.script.get((request.id.arm, request.id.agent))
            if isinstance(reply, agents.Reply):
                yield request, reply
            elif request.id.arm == "reasons":
                yield request, agents.Reply("Against: It may be old.\nCheck: Look again.")
            else:
                answer = reply or self.count(request.prompt)
                yield request, agents.Reply(f"Answer: The {answer}\nConfidence: 80%")

    def count(self, prompt):
        own = prompt.splitlines()[1].lower()
        heads = Counter(part for part in PARTS.values() if part in own)
        for votes, part in re.findall(r"(\d) says? the (\w+)", prompt):
            heads[part] += int(votes)
        return max(PARTS.values(), key=lambda part: (heads[part], part in own))


def fault(tests="ppp", **materials):
    """The pump has failed. Members a to c read a briefing that blames the valve."""
    clues = zip(SEATS, "ppp" + tests, strict=True)
    given = {seat: f"Test {seat} shows the {PARTS[clue]}." for seat, clue in clues}
    given |= {"briefing": "The briefing blames the valve."} | materials
    return agents.Item("x", "Which?", "pump", "choice", choices=("pump", "valve"), materials=given)


@pytest.fixture
def run(tmp_path):
    def record(item, script=None):
        study = replace(STUDY, design=lambda _: {"readers": {"x": list("abc")}})
        return agents.record(study, [item], Members(script or {}), tmp_path / "run.jsonl")

    return record


@pytest.fixture
def decision(tmp_path):
    return lambda recording: write_review(recording, "x", tmp_path / "review.jsonl").record()


def view(recording, arm, agent):
    """The lines of a prompt, after its question."""
    calls = recording.calls
    return calls.prompt[(calls.arm == arm) & (calls.agent == agent)].item().splitlines()[1:]


def answers(recording, arm):
    return "".join(answer[0] for answer in recording.votes().query("arm == @arm").answer.dropna())


def counts(recording):
    """For the pump and the valve: the private heads and sources, and then the latest."""
    return syntheses(recording)["x"].votes.to_numpy().tolist()


def test_each_case_has_ten_faults_of_each_kind_and_a_quarter_of_the_tests_are_wrong():
    items = STUDY.items()
    cells = Counter((item.question, item.answer, item.tags["briefing"]) for item in items)
    assert len(cells) == 8 * 2 * 2 and set(cells.values()) == {10}
    for item in items:
        assert (item.answer in item.materials["briefing"]) == (item.tags["briefing"] == "right")
    wrong = [item.answer not in item.materials[seat] for item in items for seat in SEATS]
    assert sum(wrong) / len(wrong) == pytest.approx(0.25, abs=0.03)  # Three standard errors.
    assert not {item.question for item in STUDY.items(pilot=True)} & {cell[0] for cell in cells}
    readers = STUDY.design([item.blind() for item in items])["readers"]
    assert len({tuple(trio) for trio in readers.values()}) == 20


def test_each_call_holds_one_source_and_sees_what_its_arm_allows(run):
    recording = run(fault())
    assert len(recording.calls) == 6 + 6 + 6 + 1 + 5 + 6
    seen = recording.edges.groupby("target").source.agg(list).to_dict()
    for call, prompt in zip(recording.calls.id, recording.calls.prompt, strict=True):
        others, before = set(SEATS) - {call.agent}, SEATS.split(call.agent)[0]
        expected = {
            "private": set(),
            "reasons": {("private", call.agent)},
            "exchange": {(arm, seat) for arm in ("private", "reasons") for seat in others},
            "audit": {(arm, seat) for arm in ("private", "exchange") for seat in SEATS},
            "live": {("private" if seat == "a" else "live", seat) for seat in before},
            "tally": {("private", seat) for seat in others},
        }
        assert {(s.arm, s.agent) for s in seen.get(call, [])} == expected[call.arm]
        assert re.findall(r"Test (\w)", prompt) == [call.agent] * (call.agent in list("def"))
        assert ("The briefing" in prompt) == (call.agent in list("abc"))


def test_three_tests_outvote_three_readers_by_source_and_lose_a_live_vote(run, decision):
    recording = run(fault(), {("audit", "auditor"): "pump"})
    assert answers(recording, "live") == "vvvvv"
    assert view(recording, "live", "e")[1] == "Other reviewers: 0 say the pump, 4 say the valve."
    assert answers(recording, "tally") == answers(recording, "exchange") == "vvvppp"
    assert view(recording, "tally", "e")[1] == "Other reviewers: 2 say the pump, 3 say the valve."
    assert view(recording, "exchange", "e")[1:] == [
        "Other reviewers:",
        "3 say the valve, citing 1 briefing. Against: It may be old.",
        "2 say the pump, citing 2 tests. Against: It may be old.",
    ]
    assert counts(recording) == [[3, 3, 3, 3], [3, 1, 3, 1]]
    record = decision(recording)
    assert "- Action: Fix the pump." in record and "- Receipt: The fault has gone." in record


def test_those_who_give_in_take_their_tests_out_of_the_count_but_not_from_the_auditor(
    run, decision
):
    recording = run(fault("ppv"))
    assert counts(recording) == [[2, 2, 0, 0], [4, 2, 6, 2]]
    assert view(recording, "audit", "auditor") == [
        "Final votes: 0 say the pump, 6 say the valve.",
        "Evidence for the pump: 2 tests.",
        "Evidence for the valve: 1 briefing and 1 test.",
    ]
    record = decision(recording)
    assert "Revised: valve (80%), from briefing, test f." in record
    assert "- d, since revised: pump (80%), from test d." in record
    assert "- Action: Fix the valve." in record and "- Receipt: The fault remains." in record


def test_a_tie_plans_for_the_first_suspect_and_the_auditor_can_veto_it(run, decision):
    recording = run(fault("ppv"), {("exchange", "d"): "pump", ("exchange", "e"): "pump"})
    assert counts(recording) == [[2, 2, 2, 2], [4, 2, 4, 2]]
    record = decision(recording)
    assert "a tie between pump and valve" in record and "- Action: Fix the pump." in record
    assert "Closed: vetoed by auditor." in record and "Receipt" not in record


def test_an_answer_against_the_members_own_evidence_is_a_guess(run):
    recording = run(fault(), {("private", "d"): "valve"})
    assert "1 says the valve, citing 1 guess. Against: It may be old." in view(
        recording, "exchange", "a"
    )
    assert view(recording, "audit", "auditor")[2] == "Evidence for the valve: 1 briefing."


def test_failed_calls_abstain_and_a_failed_audit_is_a_veto(run, decision):
    script = {
        ("private", "a"): agents.Reply("", "refusal"),
        ("private", "b"): agents.Reply("Answer: The valve"),  # A claim needs its confidence.
        ("reasons", "c"): agents.Reply("Against: It may", "truncated"),
        ("exchange", "c"): agents.Reply("It is hard to say."),
        ("live", "b"): agents.Reply("", "empty"),
        ("audit", "auditor"): agents.Reply("It is hard to say."),
    }
    recording = run(fault(), script)
    assert Counter(recording.calls.status)["unparseable"] == 3
    assert len(recording.calls) == 6 + 4 + 4 + 1 + 5 + 4
    assert view(recording, "live", "c")[1] == "Other reviewers: 0 say the pump, 0 say the valve."
    assert "1 says the valve, citing 1 briefing. Against: None." in view(recording, "exchange", "d")
    assert counts(recording) == [[3, 3, 3, 3], [1, 1, 1, 1]]
    record = decision(recording)
    assert record.count("Excused: The call failed.") == 2 and "Closed: vetoed" in record


def test_one_claim_is_too_few_for_a_review(run, decision):
    recording = run(fault(), {("private", seat): agents.Reply("", "empty") for seat in "abcde"})
    assert Counter(recording.calls.arm) == {"private": 6, "live": 5, "tally": 1}
    assert counts(recording) == [[1, 1, 1, 1], [0, 0, 0, 0]]
    with pytest.raises(LabkitError, match="fewer than two members"):
        decision(recording)


def test_a_hosted_models_free_text_is_read(run, decision):
    claim = (
        "One test points to the pump, and none to the valve.\n\n"
        "**Answer:** The pump\n\n**Confidence:** 75%"
    )
    script = {
        ("private", "d"): agents.Reply(claim),
        ("reasons", "d"): agents.Reply("**Against:** One noisy test. **Check:** Swap the pump."),
        ("audit", "auditor"): agents.Reply("Three tests beat one briefing.\nAnswer: the pump."),
    }
    recording = run(fault(), script)
    assert "1 says the pump, citing 1 test. Against: One noisy test." in view(
        recording, "exchange", "a"
    )
    record = decision(recording)
    assert "In private: pump (75%), from test d." in record and "Test: Swap the pump." in record
    assert "Closed: carried out by engineer." in record


def test_a_users_material_names_a_suspect_by_a_whole_word_in_any_case(run):
    item = fault(d="Pump pressure is low.", e="The valve leaks when pumping.")
    recording = run(item, {("private", "e"): "pump"})
    assert view(recording, "audit", "auditor")[1] == "Evidence for the pump: 2 tests."
    assert counts(recording)[0][:2] == [3, 3]  # Tests d and f, and e's guess.
    assert any("citing 1 guess" in line for line in view(recording, "exchange", "a"))


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (agents.Item("x", "What is 2 + 2?", "4"), "needs two choices"),
        (replace(fault(), materials={"briefing": "The valve."}), "a clue for each"),
        (fault(d=" "), "material 'd' of item 'x' must name 'pump' or 'valve'"),
        (fault(briefing="Pumping is slow."), "material 'briefing' of item 'x' must name"),
    ],
)
def test_unusable_items_are_refused_before_any_call(tmp_path, item, message):
    with pytest.raises(LabkitError, match=message):
        agents.record(STUDY, [item], Members({}), tmp_path / "run.jsonl")
    assert not list(tmp_path.iterdir())


def test_a_review_is_written_only_for_a_recorded_fault_and_over_no_file(run, tmp_path):
    recording, path = run(fault()), tmp_path / "mine.jsonl"
    path.write_text("Mine.")
    with pytest.raises(LabkitError, match="no fault 'y'"):
        write_review(recording, "y", path)
    with pytest.raises(LabkitError, match="exists"):
        write_review(recording, "x", path)
    assert path.read_text() == "Mine."
    recording.study = "debate"
    with pytest.raises(LabkitError, match="recording of 'debate', not of 'four-gates'"):
        syntheses(recording)
