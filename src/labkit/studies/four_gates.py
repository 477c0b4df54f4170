"""What does each gate of a review add, when models take every seat?

Three members each run a test, and three read one briefing. Each fault goes through a real
``Review``: private claims, an exchange of reasons, a count by source, and a veto. The controls are
a live tally, and a bare tally in place of the reasons. The predictions and the analysis plan are in
``data/recordings/four-gates.md``.
"""

import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labkit._core.words import count
from labkit.agents import CallId, Item, Question, Recording, Replay, Request, Run, Study
from labkit.agents._tasks.replies import labelled, read_answer, read_vote
from labkit.errors import LabkitError
from labkit.review import Claim, Review, Synthesis
from labkit.review._synthesis import synthesise
from labkit.studies._cases import cases
from labkit.studies._faults import SEATS, draw_trios, faults

__all__ = ["STUDY", "syntheses", "write_review"]

_PANEL = (
    "six reviewers looking for the cause of a fault. Some have each run a separate test, and the "
    "others have read one briefing. Each test or briefing is often wrong."
)
_FORMAT = 'Then write "Answer:" and the likelier cause, and "Confidence:" from 50% to 100%.'
_COUNT = "Count the evidence for each cause"
_CLAIM = f"You are one of {_PANEL} {_COUNT}, your own and the others'. {_FORMAT}"
_REASONS = (
    f'You are one of {_PANEL} Write "Against:" and why your evidence could mislead, then "Check:" '
    "and what would settle it. Use five words or fewer for each."
)
_AUDIT = f"You audit {_PANEL} {_COUNT}. {_FORMAT}"
_OWNER, _AUDITOR = "engineer", "auditor"
_NO_SOURCE = "guess"
_FILED = ("private", "exchange")


@dataclass
class _Panel:
    """One fault's members. ``said`` holds their replies so far, less any that failed."""

    run: Run
    question: Question
    said: dict[CallId, Any] = field(default_factory=dict)

    def call(self, arm: str, agent: str, number: int = 0) -> CallId:
        return CallId(self.run.study, arm, self.question.id, agent, number)

    def replies(self, arm: str) -> dict[str, Any]:
        return {call.agent: reply for call, reply in self.said.items() if call.arm == arm}

    def heard(self, *arms: str) -> tuple[CallId, ...]:
        return tuple(call for call in self.said if call.arm in arms)

    def document(self, seat: str) -> tuple[str, str]:
        """Return the name and the text of the one source that a member holds."""
        if seat in self.run.options["readers"][self.question.id]:
            return "briefing", self.question.materials["briefing"]
        return f"test {seat}", self.question.materials[seat]

    def claims(self) -> list[Claim]:
        """The log says what each member held, and it is cited if it names the answer."""
        claims = []
        for seat, vote in self.replies("private").items():
            source, text = self.document(seat)
            cited = source if _names(text, vote["answer"]) else _NO_SOURCE
            claims.append(Claim(seat, vote["answer"], vote["confidence"], text, (cited,), 0))
        return claims

    def revisions(self) -> list[Claim]:
        """A member who changes sides cites the sources of the side that it joins."""
        first, votes, revisions = self.claims(), self.replies("exchange"), []
        for claim in first:
            if (vote := votes.get(claim.member)) and vote["answer"] != claim.answer:
                answer, confidence = vote["answer"], vote["confidence"]
                sources = [s for other in first if other.answer == answer for s in other.sources]
                cited = tuple(dict.fromkeys(sources or [_NO_SOURCE]))
                revisions.append(
                    Claim(claim.member, answer, confidence, "After the exchange.", cited, 1)
                )
        return revisions

    def request(
        self, call: CallId, lines: Iterable[str], system: str, form: str, sees: Iterable[CallId]
    ) -> Request:
        prompt = "\n".join([self.question.text, *lines])
        model = self.run.models["main"]
        return Request(call, model, prompt, system, form, 96, temperature=0, sees=tuple(sees))

    def others(self, arm: str, seat: str) -> list[CallId]:
        return [call for call in self.heard(arm) if call.agent != seat]

    @property
    def form(self) -> str:
        """A model that writes down its count follows it. Asked only to choose, it hardly counts."""
        counts = [f"For the {option}: {{#}}" for option in self.question.choices]
        return "\n".join([*counts, f"Answer: The {{{'|'.join(self.question.choices)}}}"])

    def vote(self, call: CallId, view: Sequence[str] = (), sees: Iterable[CallId] = ()) -> Request:
        """Only a claim that goes into the review needs its confidence."""
        form = self.form + ("\nConfidence: {#}%" if call.arm in _FILED else "")
        return self.request(call, [self.document(call.agent)[1], *view], _CLAIM, form, sees)

    def vote_on_tally(self, call: CallId, earlier: Sequence[CallId]) -> Request:
        votes = Counter(self.said[vote]["answer"] for vote in earlier)
        tally = ", ".join(_say(votes[option], option) for option in self.question.choices)
        return self.vote(call, [f"Other reviewers: {tally}."], earlier)


def _names(text: str, suspect: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(suspect)}(?!\w)", text, re.IGNORECASE))


def _say(members: int, option: str) -> str:
    return f"{members} {'says' if members == 1 else 'say'} the {option}"


def _ask(run: Run, panels: Mapping[str, _Panel], requests: Sequence[Request]) -> None:
    def parse(request: Request, text: str) -> Any:
        if request.system == _REASONS:
            # Both may be on one line, and the other members are not shown the check.
            against = re.split(r"[\s*_]*Check[*_]*:", labelled(text, "Against") or "")[0]
            reasons = {"against": against, "test": labelled(text, "Check")}
            return reasons if all(reasons.values()) else None
        choices = panels[request.id.item].question.choices
        if request.id.arm in _FILED:
            return read_vote(text, "choice", choices)
        answer = read_answer(text, "choice", choices)
        return {"answer": answer} if answer else None

    for request, reply in zip(requests, run.ask(requests, parse), strict=True):
        if reply.parsed:
            panels[request.id.item].said[request.id] = reply.parsed


def _fields(claim: Claim) -> dict[str, Any]:
    return {name: value for name, value in vars(claim).items() if name != "revision"}


def _register(panel: _Panel, path: Path) -> Review:
    """Gate 1."""
    question, claims = panel.question, {claim.member: claim for claim in panel.claims()}
    review = Review.start(path, question.text, options=question.choices, members=SEATS)
    for seat in SEATS:
        if seat in claims:
            review.register(**_fields(claims[seat]))
        else:
            review.excuse(seat, reason="The call failed.")
    return review


def _ask_reasons(panel: _Panel, seat: str) -> Request:
    claim = panel.call("private", seat)
    lines = [panel.document(seat)[1], f"You said: {panel.said[claim]['answer']}."]
    form = "Against: {}\nCheck: {}"
    return panel.request(panel.call("reasons", seat, 1), lines, _REASONS, form, [claim])


def _reasons(panel: _Panel, seat: str) -> dict[str, str]:
    return dict(panel.replies("reasons").get(seat, {"against": "None.", "test": "None."}))


def _ask_again(panel: _Panel, seat: str) -> Request:
    """Gate 2: a member reads the others' claims and doubts. Like claims share a line."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for claim in panel.claims():
        if claim.member != seat:
            (source,) = claim.sources
            key = (source.split()[0], claim.answer, _reasons(panel, claim.member)["against"])
            alike.setdefault(key, []).append(source)
    view = [
        f"{_say(len(cited), answer)}, citing {count(len(set(cited)), kind)}. Against: {against}"
        for (kind, answer, against), cited in sorted(alike.items())
    ]
    sees = [*panel.others("private", seat), *panel.others("reasons", seat)]
    return panel.vote(panel.call("exchange", seat, 2), ["Other reviewers:", *view], sees)


def _propose(panel: _Panel, review: Review) -> Synthesis:
    """Gates 3 and 4: count the latest claims, and authorise a repair of the leader."""
    for revision in panel.revisions():
        review.revise(**_fields(revision))
    found = review.synthesise()
    review.authorise(
        f"Fix the {found.leaders[0]}.",
        owner=_OWNER,
        veto=_AUDITOR,
        readback="The fault has gone.",
        rollback=f"Put the {found.leaders[0]} back as it was.",
    )
    return found


def _ask_auditor(panel: _Panel, found: Synthesis) -> Request:
    heads = ", ".join(_say(votes, str(option)) for option, votes in found.votes.heads.items())
    lines, claims = [f"Final votes: {heads}."], [*panel.claims(), *panel.revisions()]
    for option in panel.question.choices:
        cited = {s for claim in claims if claim.answer == option for s in claim.sources}
        kinds = Counter(source.split()[0] for source in sorted(cited - {_NO_SOURCE}))
        evidence = " and ".join(count(number, kind) for kind, number in kinds.items())
        lines.append(f"Evidence for the {option}: {evidence or 'none'}.")
    sees = panel.heard("private", "exchange")
    call = panel.call("audit", _AUDITOR, 3)
    return panel.request(call, lines, _AUDIT, panel.form, sees)


def _hold_reviews(
    run: Run, panels: Mapping[str, _Panel], paths: Mapping[str, Path]
) -> dict[str, Review]:
    """Take every fault through the gates together, so that each gate's calls are one batch."""
    _ask(run, panels, [p.vote(p.call("private", seat)) for p in panels.values() for seat in SEATS])
    # A review needs two members.
    reviews = {
        name: _register(panel, paths[name])
        for name, panel in panels.items()
        if len(panel.replies("private")) >= 2
    }
    seats = [(name, seat) for name in reviews for seat in panels[name].replies("private")]
    _ask(run, panels, [_ask_reasons(panels[name], seat) for name, seat in seats])
    for name, seat in seats:
        reviews[name].exchange(seat, **_reasons(panels[name], seat))
    _ask(run, panels, [_ask_again(panels[name], seat) for name, seat in seats])
    counted = {name: _propose(panels[name], review) for name, review in reviews.items()}
    _ask(run, panels, [_ask_auditor(panels[name], found) for name, found in counted.items()])
    for name, found in counted.items():
        if not _allowed(panels[name], found):
            reviews[name].veto(_AUDITOR, reason="The auditor did not name the same cause.")
    return reviews


def _allowed(panel: _Panel, found: Synthesis) -> bool:
    """The auditor is not told the plan, and vetoes it by naming the other cause, or none."""
    return bool(panel.replies("audit").get(_AUDITOR, {}).get("answer") == found.leaders[0])


def _run(run: Run, questions: Sequence[Question]) -> None:
    panels = {question.id: _Panel(run, question) for question in questions}
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{place}.jsonl") for place, name in enumerate(panels)}
        _hold_reviews(run, panels, paths)
    # The first speaker has no tally to see, so its private vote opens the live one.
    for place, seat in enumerate(SEATS[1:], start=1):
        turns = []
        for p in panels.values():
            opening = [call for call in p.heard("private") if call.agent == SEATS[0]]
            turns.append(p.vote_on_tally(p.call("live", seat, place), [*opening, *p.heard("live")]))
        # The last speaker and the bare tally's voters all see five votes, so they share a batch.
        if seat == SEATS[-1]:
            turns += [
                p.vote_on_tally(p.call("tally", voter, 2), p.others("private", voter))
                for p in panels.values()
                for voter in p.replies("private")
            ]
        _ask(run, panels, turns)


def _replaying(recording: Recording) -> Run:
    if recording.study != STUDY.name:
        raise LabkitError(f"This is a recording of {recording.study!r}, not of {STUDY.name!r}.")
    return Run(STUDY.name, Replay(recording), models=recording.models, options=recording.options)


def syntheses(recording: Recording) -> dict[str, Synthesis]:
    """Return what gate 3 found on each fault. The plan was to fix the first of its leaders."""
    run = _replaying(recording)
    panels = {name: _Panel(run, item.blind()) for name, item in recording.items.items()}
    for call, parsed in zip(recording.calls.id, recording.calls.parsed, strict=True):
        if parsed and call.arm in _FILED:
            panels[call.item].said[call] = parsed
    return {
        name: synthesise([*panel.claims(), *panel.revisions()], panel.question.choices)
        for name, panel in panels.items()
    }


def write_review(recording: Recording, fault: str, path: str | Path) -> Review:
    """Take one fault's recorded replies through the gates again, in a new review file.

    A run never sees the key, so it is here that the owner of a plan that was allowed reads back
    whether the fault has gone, and closes the review.
    """
    run = _replaying(recording)
    if fault not in recording.items:
        raise LabkitError(f"The recording has no fault {fault!r}. See its .items.")
    item = recording.items[fault]
    panel = _Panel(run, item.blind())
    review = _hold_reviews(run, {fault: panel}, {fault: Path(path)}).get(fault)
    if review is None:
        raise LabkitError(f"Fault {fault!r} had no review: fewer than two members made a claim.")
    if _allowed(panel, found := review.synthesise()):
        fixed = item.is_correct(found.leaders[0])
        review.confirm(_OWNER, receipt="The fault has gone." if fixed else "The fault remains.")
    return review


def _items(*, n: int = 320, difficulty: int = 5, pilot: bool = False) -> list[Item]:
    return faults(cases(pilot=pilot), n, difficulty, pilot)


def _design(questions: Sequence[Question]) -> dict[str, Any]:
    readers = draw_trios(questions, "readers")
    for question in questions:
        for name in (*SEATS, "briefing"):
            if not any(_names(question.materials[name], choice) for choice in question.choices):
                raise LabkitError(
                    f"The material {name!r} of item {question.id!r} must name "
                    f"{' or '.join(map(repr, question.choices))}, or no claim could cite it."
                )
    return {"readers": readers}


STUDY = Study(
    name="four-gates",
    run=_run,
    models={"main": "HuggingFaceTB/SmolLM3-3B"},
    items=_items,
    design=_design,
)
