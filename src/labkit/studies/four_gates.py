"""What does each gate of a review add, when models take every seat?

Three members each run a test, and three read one briefing. Each fault goes through a real
``Review``: private claims, an exchange of reasons, a count by source, and a veto. The controls are
a live tally, and a bare tally in place of the reasons. The predictions and the analysis plan are in
``data/recordings/four-gates.md``.
"""

import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labkit._core.words import count
from labkit.agents import CallId, Item, Question, Recording, Replay, Request, Run, Study
from labkit.agents._tasks.replies import labelled, read_answer, read_vote
from labkit.review import Review
from labkit.studies._cases import cases
from labkit.studies._faults import SEATS, draw_trios, faults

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


def _say(members: int, option: str) -> str:
    return f"{members} {'says' if members == 1 else 'say'} the {option}"


def _ask(run: Run, panels: Mapping[str, _Panel], requests: Sequence[Request]) -> None:
    def parse(request: Request, text: str) -> Any:
        if request.system == _REASONS:
            reasons = {"against": labelled(text, "Against"), "test": labelled(text, "Check")}
            return reasons if all(reasons.values()) else None
        choices = panels[request.id.item].question.choices
        if request.id.arm in _FILED:
            return read_vote(text, "choice", choices)
        answer = read_answer(text, "choice", choices)
        return {"answer": answer} if answer else None

    for request, reply in zip(requests, run.ask(requests, parse), strict=True):
        if reply.parsed:
            panels[request.id.item].said[request.id] = reply.parsed


def _register(panel: _Panel, path: Path) -> Review:
    """Gate 1. The log says what each member held, and it is cited if it names the answer."""
    question, claims = panel.question, panel.replies("private")
    review = Review.start(path, question.text, options=question.choices, members=SEATS)
    for seat in SEATS:
        if claim := claims.get(seat):
            source, text = panel.document(seat)
            cited = source if claim["answer"] in text else _NO_SOURCE
            review.register(seat, **claim, evidence=text, sources=[cited])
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


def _ask_again(panel: _Panel, review: Review, seat: str) -> Request:
    """Gate 2: a member reads the others' claims and doubts. Like claims share a line."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for claim in review.claims():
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


def _revise(panel: _Panel, review: Review) -> None:
    """A member who changes sides cites the sources of the side that it joins."""
    first = review.claims()
    for claim in first:
        vote = panel.replies("exchange").get(claim.member)
        if vote and vote["answer"] != claim.answer:
            sources = [s for c in first if c.answer == vote["answer"] for s in c.sources]
            cited = dict.fromkeys(sources or [_NO_SOURCE])
            review.revise(claim.member, **vote, evidence="After the exchange.", sources=cited)


def _propose(panel: _Panel, review: Review) -> Request:
    """Gates 3 and 4: count, authorise a repair of the leader, and ask the auditor's view."""
    found = review.synthesise()
    leader = found.leaders[0]
    review.authorise(
        f"Fix the {leader}.",
        owner=_OWNER,
        veto=_AUDITOR,
        readback="The fault has gone.",
        rollback=f"Put the {leader} back as it was.",
    )
    heads = ", ".join(_say(votes, str(option)) for option, votes in found.votes.heads.items())
    lines = [f"Final votes: {heads}."]
    for option in panel.question.choices:
        cited = {s for claim in review.claims() if claim.answer == option for s in claim.sources}
        kinds = Counter(source.split()[0] for source in sorted(cited - {_NO_SOURCE}))
        evidence = " and ".join(count(number, kind) for kind, number in kinds.items())
        lines.append(f"Evidence for the {option}: {evidence or 'none'}.")
    sees = panel.heard("private", "exchange")
    call = panel.call("audit", _AUDITOR, 3)
    return panel.request(call, lines, _AUDIT, panel.form, sees)


def _hold_reviews(run: Run, panels: Mapping[str, _Panel], folder: Path) -> dict[str, Review]:
    """Take every fault through the gates together, so that each gate's calls are one batch."""
    _ask(run, panels, [p.vote(p.call("private", seat)) for p in panels.values() for seat in SEATS])
    # A review needs two members.
    reviews = {
        name: _register(panel, folder / f"review-{place:03}.jsonl")
        for place, (name, panel) in enumerate(panels.items())
        if len(panel.replies("private")) >= 2
    }
    held = [(panels[name], review) for name, review in reviews.items()]
    _ask(run, panels, [_ask_reasons(p, seat) for p, _ in held for seat in p.replies("private")])
    for panel, review in held:
        for seat in panel.replies("private"):
            review.exchange(seat, **_reasons(panel, seat))
    revisions = [_ask_again(p, review, seat) for p, review in held for seat in p.replies("private")]
    _ask(run, panels, revisions)
    for panel, review in held:
        _revise(panel, review)
    _ask(run, panels, [_propose(panel, review) for panel, review in held])
    for panel, review in held:
        if not _allowed(panel, review):
            review.veto(_AUDITOR, reason="The auditor did not name the same cause.")
    return reviews


def _allowed(panel: _Panel, review: Review) -> bool:
    """The auditor is not told the plan, and vetoes it by naming the other cause, or none."""
    view = panel.replies("audit").get(_AUDITOR, {})
    return bool(view.get("answer") == review.synthesise().leaders[0])


def _run(run: Run, questions: Sequence[Question]) -> None:
    panels = {question.id: _Panel(run, question) for question in questions}
    with tempfile.TemporaryDirectory() as folder:
        _hold_reviews(run, panels, Path(folder))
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


def write_reviews(recording: Recording, folder: str | Path) -> dict[str, Review]:
    """Take a recording's replies through the gates again, and return each fault's review.

    The files are written in ``folder``. A run never sees the key, so it is here that the owner of
    a plan that was allowed reads back whether the fault has gone, and closes the review.
    """
    run = Run(
        recording.study, Replay(recording), models=recording.models, options=recording.options
    )
    panels = {name: _Panel(run, item.blind()) for name, item in recording.items.items()}
    reviews = _hold_reviews(run, panels, Path(folder))
    for name, review in reviews.items():
        if _allowed(panels[name], review):
            fixed = recording.items[name].is_correct(review.synthesise().leaders[0])
            review.confirm(_OWNER, receipt="The fault has gone." if fixed else "The fault remains.")
    return reviews


def _items(*, n: int = 320, difficulty: int = 5, pilot: bool = False) -> list[Item]:
    return faults(cases(pilot=pilot), n, difficulty, pilot)


def _design(questions: Sequence[Question]) -> dict[str, Any]:
    return {"readers": draw_trios(questions, "readers")}


STUDY = Study(
    name="four-gates",
    run=_run,
    models={"main": "HuggingFaceTB/SmolLM3-3B"},
    items=_items,
    design=_design,
)
