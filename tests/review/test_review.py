"""A review takes its gates in order, counts each source once, and loses nothing."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from markdown_it import MarkdownIt

from labkit import LabkitError
from labkit.review import Review

CLAIMS = {
    "a": ("ship", ["briefing"]),
    "b": ("ship", ["Briefing "]),
    "c": ("ship", ["briefing", "diff"]),
    "d": ("hold", ["logs", "load test", "diff"]),
}
TERMS = {"owner": "lead", "veto": "on-call", "readback": "Check it.", "rollback": "Undo it."}
# A whole review in version 1 of the format, which must always open.
VERSION_1 = """\
{"event":"header","format":"labkit-review","version":1,"date":"2026-12-25T10:00:00+00:00",\
"question":"Ship?","options":["ship","hold"],"members":["a","b","c"]}
{"event":"claim","member":"a","answer":"ship","confidence":0.9,"evidence":"Green.","sources":["ci"]}
{"event":"claim","member":"b","answer":"hold","confidence":0.6,"evidence":"Slow.","sources":["log"]}
{"event":"excuse","member":"c","reason":"Away."}
{"event":"reasons","member":"a","against":"Few tests.","test":"Add one."}
{"event":"reasons","member":"b","against":"One run.","test":"Run again."}
{"event":"revision","member":"b","answer":"ship","confidence":0.7,"evidence":"OK.","sources":["ci"]}
{"event":"synthesis","a field from a later release":1}
{"event":"authority","date":"2026-12-25T11:00:00+00:00","action":"Ship.","owner":"a","veto":"ops",\
"readback":"Latency.","rollback":"Revert."}
{"event":"veto","date":"2026-12-25T12:00:00+00:00","by":"ops","reason":"Still slow."}
"""
RECORD = """\
# Ship?

Opened on 2026-12-25. Closed: vetoed by ops.

## Claims and reasons

- a
  - In private: ship (90%), from ci. Green.
  - Against: Few tests.
  - Test: Add one.
- b
  - In private: hold (60%), from log. Slow.
  - Revised: ship (70%), from ci. OK.
  - Against: One run.
  - Test: Run again.
- c
  - Excused: Away.

## Synthesis

| Answer | First heads | First sources | Heads | Sources |
| ------ | ----------- | ------------- | ----- | ------- |
| ship   | 1           | 1             | 2     | 1       |
| hold   | 1           | 1             | 0     | 0       |

Counting each source once: ship.

## Minority report

- b, since revised: hold (60%), from log. Slow.

No claim for ship cites: log.

## Authority

- Action: Ship.
- Owner: a
- Veto: ops
- Readback: Latency.
- Rollback: Revert.
- Vetoed because: Still slow.
"""


def claim(answer="ship", sources=("notes",), **changes):
    fields = {"answer": answer, "confidence": 0.8, "evidence": "Secret.", "sources": sources}
    return fields | changes


def at_gate(gate, folder, claims=CLAIMS):
    """Gate 5 is an authorised action, and 6 a closed review."""
    review = Review.start(folder / "r.jsonl", "Ship?", options=["ship", "hold"], members=claims)
    for member in list(claims)[: None if gate > 1 else 1]:
        review.register(member, **claim(*claims[member]))
    for member in claims if gate > 2 else ():
        review.exchange(member, against="Little.", test="Rerun.")
    if gate > 3:
        review.synthesise()
    if gate > 4:
        review.authorise("Hold it.", **TERMS)
    if gate > 5:
        review.confirm("lead", receipt="Nothing was deployed.")
    return review


STEPS = {
    "claims": (lambda r: r.claims(), {2, 3, 4, 5, 6}),
    "excuse": (lambda r: r.excuse("d", reason="Away."), {1, 2}),
    "exchange": (lambda r: r.exchange("a", against="Little.", test="Rerun."), {2, 3, 4}),
    "revise": (lambda r: r.revise("a", **claim()), {2, 3, 4}),
    "synthesise": (lambda r: r.synthesise(), {3, 4, 5, 6}),
    "authorise": (lambda r: r.authorise("Hold it.", **TERMS), {4}),
    "veto": (lambda r: r.veto("on-call", reason="No."), {5}),
    "confirm": (lambda r: r.confirm("lead", receipt="Done."), {5}),
}


@pytest.mark.parametrize("gate", range(1, 7))
@pytest.mark.parametrize("step", STEPS)
def test_a_step_only_appends_and_out_of_order_is_refused(tmp_path, step, gate):
    review, (take, allowed) = at_gate(gate, tmp_path), STEPS[step]
    before = review.path.read_bytes()
    if gate in allowed:
        take(review)
        assert review.path.read_bytes().startswith(before)
    else:
        with pytest.raises(LabkitError, match="too early" if gate < min(allowed) else "too late"):
            take(review)
        assert review.path.read_bytes() == before


def test_nothing_shows_a_claim_until_everyone_has_made_one(tmp_path):
    review = at_gate(1, tmp_path)
    with pytest.raises(LabkitError, match="a private claim from b, c, d") as refusal:
        review.claims()
    for shown in (str(refusal.value), review.record(), repr(review)):
        assert not any(word in shown for word in ("Secret", "briefing", "ship", "80%"))


def test_three_readers_of_one_briefing_lose_to_one_member_with_two_sources(tmp_path):
    found = at_gate(3, tmp_path).synthesise()
    # Ship has the briefing and half of the diff. Hold has the other half, and two more.
    assert found.votes.loc["ship"].tolist() == [3, 1.5, 3, 1.5]
    assert found.votes.loc["hold"].tolist() == [1, 2.5, 1, 2.5]
    assert found.leaders == ("hold",)
    assert [claim.member for claim in found.minority] == ["a", "b", "c"]
    assert found.unanswered == ("briefing",)


def test_a_tie_is_exact_and_is_not_broken(tmp_path):
    claims = {str(n): ("ship", "briefing") for n in range(6)} | {"z": ("hold", "logs")}
    review = at_gate(4, tmp_path, claims)
    assert review.synthesise().leaders == ("ship", "hold")
    assert len(review.synthesise().minority) == 7
    assert "a tie between ship and hold" in review.record()


def test_a_revision_keeps_the_first_claim_and_calls_for_a_new_synthesis(tmp_path):
    review = at_gate(4, tmp_path)
    review.revise("d", **claim("ship", ["briefing"]))
    with pytest.raises(LabkitError, match="Gate 3 is waiting"):
        review.authorise("Ship it.", **TERMS)
    found = Review(review.path).synthesise()
    assert found.votes.loc["hold"].tolist() == [1, 2.5, 0, 0]
    assert [(c.member, c.answer, c.revision) for c in found.minority] == [("d", "hold", 0)]
    assert found.unanswered == ("logs", "load test")
    assert [c.answer for c in review.claims() if c.member == "d"] == ["hold", "ship"]


@pytest.mark.parametrize(
    ("gate", "step", "message"),
    [
        (1, lambda r: r.register("a", **claim("hold")), "never replaced"),
        (1, lambda r: r.register("e", **claim()), "member must be 'a' or"),
        (1, lambda r: r.register("b", **claim("wait")), "answer must be 'ship' or 'hold'"),
        (1, lambda r: r.register("b", **claim(sources=[])), "sources must be a list"),
        (1, lambda r: r.register("b", **claim(sources=None)), "sources must be a list"),
        (1, lambda r: r.register("b", **claim(sources=["x", "X"])), "one name twice"),
        (1, lambda r: r.register("b", **claim(sources=["é", "e\u0301"])), "one name twice"),
        (1, lambda r: r.register("b", **claim(evidence=" ")), "evidence must be text"),
        (1, lambda r: r.register("b", **claim(confidence=80)), "from 0 to 1"),
        (1, lambda r: r.register("b", **claim(confidence=np.nan)), "from 0 to 1"),
        (1, lambda r: r.register("b", **claim(confidence="high")), "from 0 to 1"),
        (2, lambda r: r.exchange("a", against="", test="Rerun."), "'against' must be text"),
        (4, lambda r: r.authorise("Go.", **TERMS | {"veto": "Lead"}), "cannot both"),
        (5, lambda r: r.veto("lead", reason="No."), "veto must be 'on-call'"),
        (5, lambda r: r.confirm("a", receipt="Done."), "owner must be 'lead'"),
    ],
)
def test_bad_input_is_named_and_not_written(tmp_path, gate, step, message):
    review = at_gate(gate, tmp_path)
    before = review.path.read_bytes()
    with pytest.raises(LabkitError, match=message):
        step(review)
    assert review.path.read_bytes() == before


def test_an_excused_member_cannot_return_and_two_must_remain(tmp_path):
    review = at_gate(1, tmp_path)
    review.excuse("c", reason="Away.")
    review.excuse("d", reason="Away.")
    with pytest.raises(LabkitError, match="fewer than two"):
        review.excuse("b", reason="Away.")
    review.register("b", **claim(confidence=np.float32(0.5), evidence="Zoë’s\nrun."))
    assert (review.claims()[1].confidence, review.claims()[1].evidence) == (0.5, "Zoë’s run.")
    with pytest.raises(LabkitError, match="was excused"):
        review.register("c", **claim())


def test_starting_never_overwrites_and_leaves_no_file_when_refused(tmp_path):
    review = at_gate(2, tmp_path)
    with pytest.raises(LabkitError, match="exists"):
        Review.start(review.path, "Again?", options=["x", "y"], members=["a", "b"])
    assert len(review.claims()) == 4
    with pytest.raises(LabkitError, match="members must be a list of at least 2"):
        Review.start(tmp_path / "new.jsonl", "Ship?", options=["x", "y"], members="ab")
    with pytest.raises(LabkitError, match="No such file"):
        Review(tmp_path / "new.jsonl")


def test_members_may_register_at_the_same_moment(tmp_path):
    members = [f"m{n}" for n in range(12)]
    path = Review.start(tmp_path / "r", "Ship?", options=["ship", "hold"], members=members).path
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda member: Review(path).register(member, **claim()), members))
    assert sorted(claim.member for claim in Review(path).claims()) == sorted(members)


@pytest.mark.parametrize(
    "text", [VERSION_1, "\ufeff" + VERSION_1.replace("\n", "\r\n\r\n"), VERSION_1.rstrip()]
)
def test_version_1_reopens_whole(tmp_path, text):
    (tmp_path / "r").write_bytes(text.encode())
    assert Review(tmp_path / "r").record() == RECORD


def test_a_step_can_follow_a_last_line_with_no_newline(tmp_path):
    (tmp_path / "r").write_text("\n".join(VERSION_1.splitlines()[:-1]))
    Review(tmp_path / "r").confirm("a", receipt="Latency is flat.")
    assert json.loads((tmp_path / "r").read_text().splitlines()[-1])["event"] == "receipt"
    assert Review(tmp_path / "r").record().endswith("- Receipt: Latency is flat.\n")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (VERSION_1[:-20].encode(), "Line 10 .* cut the last line short"),
        (VERSION_1.replace('"version":1', '"version":2').encode(), "Update labkit"),
        (VERSION_1.replace('"version":1', '"version":"1"').encode(), "whole number"),
        (VERSION_1.replace("labkit-review", "labkit-journal").encode(), "not the header"),
        (VERSION_1.replace('"revision"', '"claim"').encode(), "Line 7 .* never replaced"),
        (VERSION_1.replace('"excuse"', '"synthesis"').encode(), "Line 4 .* too early"),
        (VERSION_1.replace('"synthesis"', '"vote"').encode(), "Line 8 .* no step called 'vote'"),
        (VERSION_1.encode("utf-16"), "not UTF-8"),
        (b"", "is empty"),
    ],
    ids=range(9),
)
def test_a_damaged_file_is_refused_with_its_line(tmp_path, data, message):
    (tmp_path / "r").write_bytes(data)
    with pytest.raises(LabkitError, match=message):
        Review(tmp_path / "r")


@pytest.mark.parametrize(
    "words",
    [
        r"<b>x</b> [l](http://x) ![i](y) *a* __b__ `c` ~~d~~ &amp; \* run_1 a < b",
        *(" ".join([marker] * 60) for marker in ("-", "1.", "#", ">", "+", "=", "2)")),
    ],
)
def test_members_words_stay_text_in_the_record(tmp_path, words):
    review = Review.start(tmp_path / "r", "Ship?", options=["ship", "hold"], members=["a", "b"])
    for member in "ab":
        review.register(member, **claim(evidence=words))
    page = MarkdownIt("commonmark").enable("strikethrough").render(review.record())
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "p", "ul", "li"}
    assert page.count("<li>") == 4
    assert " ".join(html.unescape(page).split()).count(words) == 2
