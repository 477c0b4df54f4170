"""Does a panel do better if it votes in private first, and if it is shown who shares a source?

Six members each hold a clue, and three also read one briefing. They vote, privately or before a
live tally, and then vote again after a summary that shows or hides the shared source. The
predictions and the analysis plan are in ``data/recordings/influence-timing.md``.
"""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from labkit.agents import CallId, Item, Question, Request, Run, Study
from labkit.agents._tasks.replies import read_answer
from labkit.studies._faults import SEATS, Case, draw_trios, faults

_PARTS = (
    ("pump", "valve"),
    ("cable", "switch"),
    ("fan", "belt"),
    ("motor", "sensor"),
    ("battery", "charger"),
    ("filter", "hose"),
    ("brake", "clutch"),
    ("router", "server"),
    ("boiler", "timer"),
    ("lamp", "fuse"),
)
# Each arm of the final vote, with the first round that it summarises and the trio that the summary
# names as sharing a source. Cells with the same timing share their first round.
_FINALS = {
    "private+hidden": ("private", None),
    "private+shown": ("private", "readers"),
    "live+hidden": ("live", None),
    "live+shown": ("live", "readers"),
    "reflection+hidden": ("reflection", None),
    "private+random": ("private", "decoys"),
}
_INSTRUCTION = "You are one of six reviewers. Weigh the evidence and answer in one word."


def _items(*, n: int = 480, difficulty: int = 5, pilot: bool = False) -> list[Item]:
    wording = ("Your own test says the {} failed.", "The briefing says the {} failed.")
    cases = [Case("Which part failed?", parts, *wording) for parts in _PARTS]
    return faults(cases, n, difficulty, pilot)


def _design(questions: Sequence[Question]) -> dict[str, Any]:
    """Draw who reads the briefing and, independently, whom the random labels name."""
    return {trio: draw_trios(questions, trio) for trio in ("readers", "decoys")}


def _tally(who: str, votes: Mapping[str, str], cluster: Collection[str] = ()) -> str:
    """Say which way the votes lean. The members of ``cluster`` split one vote between them."""
    present = sum(seat in cluster for seat in votes)
    totals = {answer: Fraction(0) for answer in votes.values()}
    for seat, answer in votes.items():
        totals[answer] += Fraction(1, present if seat in cluster else 1)
    leader = max(totals, key=lambda answer: totals[answer])
    ahead, behind = totals[leader], sum(totals.values()) - totals[leader]
    score = f"{float(ahead):.2g} to {float(behind):.2g}"
    if ahead == behind:
        return f"{who} are split, {score}."
    return f"{who} say, by {score}, that the {leader} failed."


def _summary(votes: Mapping[str, str], cluster: Collection[str] = ()) -> list[str]:
    if not votes:
        return []
    lines = [_tally("The reviewers", votes)]
    if cluster:
        by_source = _tally("the sources", votes, cluster)
        lines.append(f"Three of them share one briefing. Counting it once, {by_source}")
    return lines


def _run(run: Run, questions: Sequence[Question]) -> None:
    choices = {question.id: question.choices for question in questions}
    # A member whose call failed abstains, and so is missing from this.
    said: dict[CallId, str] = {}

    def first(arm: str, q: Question, seat: str) -> CallId:
        place = 0 if arm == "private" else SEATS.index(seat) + 1
        return CallId(run.study, arm, q.id, seat, round=place)

    def request(
        call: CallId,
        q: Question,
        sees: Sequence[CallId] = (),
        *,
        cluster: Collection[str] = (),
        draft: CallId | None = None,
    ) -> Request:
        heard = [earlier for earlier in sees if earlier in said]
        lines = [q.materials["briefing"]] if call.agent in run.options["readers"][q.id] else []
        lines.append(q.materials[call.agent])
        drafts = [draft] if draft in said else []
        lines += [f"Your first thought was that the {said[own]} failed." for own in drafts]
        lines += _summary({earlier.agent: said[earlier] for earlier in heard}, cluster)
        return Request(
            call,
            run.models["main"],
            "\n".join([*lines, q.text]),
            system=_INSTRUCTION,
            form=f"The {{{'|'.join(q.choices)}}}",
            max_tokens=8,
            temperature=1.0,
            sees=(*drafts, *heard),
        )

    def parse(request: Request, text: str) -> dict[str, str] | None:
        answer = read_answer(text, "choice", choices[request.id.item])
        return None if answer is None else {"answer": answer}

    def ask(requests: list[Request]) -> None:
        for sent, reply in zip(requests, run.ask(requests, parse), strict=True):
            if reply.parsed:
                said[sent.id] = reply.parsed["answer"]

    # The second sample makes twelve independent answers, the same budget as a cell's.
    ask(
        [
            request(first("private", q, seat)._replace(sample=sample), q)
            for q in questions
            for seat in SEATS
            for sample in (0, 1)
        ]
    )
    for place, seat in enumerate(SEATS):
        ask(
            [
                request(
                    first(arm, q, seat),
                    q,
                    [first(arm, q, earlier) for earlier in SEATS[:place]],
                    draft=first("private", q, seat) if arm == "reflection" else None,
                )
                for q in questions
                for arm in ("live", "reflection")
            ]
        )
    ask(
        [
            request(
                CallId(run.study, arm, q.id, seat, round=len(SEATS) + 1),
                q,
                [first(timing, q, member) for member in SEATS],
                cluster=run.options[trio][q.id] if trio else (),
            )
            for q in questions
            for arm, (timing, trio) in _FINALS.items()
            for seat in SEATS
        ]
    )


STUDY = Study(
    name="influence-timing",
    run=_run,
    models={"main": "HuggingFaceTB/SmolLM2-360M-Instruct"},
    items=_items,
    design=_design,
)
