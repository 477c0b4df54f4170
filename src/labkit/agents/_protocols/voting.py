"""One agent's vote: how it is asked for, how it is read, and how votes are counted."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from labkit.agents._calls import CallId, Reply, Request
from labkit.agents._protocols.tools import Tool
from labkit.agents._run import Run
from labkit.agents._tasks.items import Question
from labkit.agents._tasks.replies import labelled, read_vote
from labkit.errors import LabkitError


@dataclass(frozen=True)
class Agent:
    """A seat in a protocol.

    Attributes
    ----------
    name, model : str
        The seat's name, and the model in it.
    temperature : float
        Claude, and some other hosted models, take none.
    tool : Tool or None
        Offered once for each question, before the agent first answers it.
    role : str
        A sentence or two at the start of the system prompt.
    gives_reason : bool
        Whether the agent writes one sentence of reasoning, which is shown with its answer.
    form : str
        Replaces the template of its replies: see :class:`Request`.
    """

    name: str
    model: str
    temperature: float = 0.7
    tool: Tool | None = None
    role: str = ""
    gives_reason: bool = False
    form: str = ""


@dataclass(frozen=True)
class Vote:
    """One agent's answer and stated confidence (0 to 1), both None if its call failed.

    ``tokens`` includes any request to a tool that led up to the vote.
    """

    id: CallId
    answer: str | None
    confidence: float | None
    reason: str = ""
    tokens: int = 0


@dataclass(frozen=True)
class Verdict:
    """What :func:`tally` found.

    Attributes
    ----------
    answer : str or None
        The commonest answer, or None if no seat gave one.
    share : float
        The share of all the seats that gave it.
    """

    answer: str | None
    share: float


def tally(answers: Iterable[str | None]) -> Verdict:
    """Count votes. This aggregator sees the answers and nothing else.

    A seat with no answer (None or NaN) counts against the winner's share. A tie goes to the answer
    with the lowest SHA-256: arbitrary, repeatable, and the same in whatever order the seats sit.

    Examples
    --------
    >>> tally(["12", "14", "12", None])
    Verdict(answer='12', share=0.5)
    """
    seats = list(answers)
    if not seats:
        raise LabkitError("There are no votes to count.")
    if odd := [a for a in seats if isinstance(a, int | float) and a == a]:
        raise LabkitError(f"Answers must be text, or None for no answer. Got {odd[0]!r}.")
    counts = Counter(answer for answer in seats if isinstance(answer, str))
    if not counts:
        return Verdict(None, 0.0)
    winner = min(counts, key=lambda a: (-counts[a], hashlib.sha256(a.encode()).digest()))
    return Verdict(winner, counts[winner] / len(seats))


@dataclass(frozen=True)
class Turn:
    """A request for one vote, from an agent that is shown some earlier ones.

    ``own`` is the agent's last vote on the question, and ``opening`` its first.
    """

    id: CallId
    agent: Agent
    question: Question
    shown: Sequence[Vote] = ()
    own: Vote | None = None
    opening: Vote | None = None


def take_turns(run: Run, turns: Sequence[Turn]) -> list[Vote]:
    """Ask for the turns' votes as one batch, after any requests to tools as another."""
    questions = {turn.question.id: turn.question for turn in turns}
    if code := [question.id for question in questions.values() if question.kind == "code"]:
        raise LabkitError(
            f"Item {code[0]!r} asks for code, and programs cannot be counted as votes."
        )
    consulted = _consult_tools(run, turns)
    requests = [_request(turn, consulted.get(turn.id)) for turn in turns]

    def read(request: Request, text: str) -> dict[str, Any] | None:
        question = questions[request.id.item]
        return read_vote(text, question.kind, question.choices)

    replies = run.ask(requests, read)
    votes = []
    for turn, request, reply in zip(turns, requests, replies, strict=True):
        said = reply.parsed or {"answer": None, "confidence": None}
        earlier = consulted[turn.id].tokens if turn.id in consulted and not turn.own else 0
        votes.append(Vote(request.id, **said, tokens=reply.tokens + earlier))
    return votes


@dataclass(frozen=True)
class _Consultation:
    call: CallId
    note: str
    tokens: int


def _consult_tools(run: Run, turns: Sequence[Turn]) -> dict[CallId, _Consultation]:
    """In later rounds these calls are already in the journal, so the agent keeps its result."""
    holders = [(turn, turn.agent.tool) for turn in turns if turn.agent.tool]
    requests = [
        Request(
            turn.opening.id._replace(step=0) if turn.opening else turn.id,
            turn.agent.model,
            turn.question.text,
            system=f'Do not answer yet. Write "{tool.name}:" and then {tool.instruction}.',
            form=f"{tool.name}: {{}}",
            max_tokens=tool.max_tokens,
            temperature=turn.agent.temperature,
        )
        for turn, tool in holders
    ]
    names = {request.id: tool.name for request, (_, tool) in zip(requests, holders, strict=True)}
    replies = run.ask(requests, lambda request, text: labelled(text, names[request.id]) or None)
    return {
        turn.id: _Consultation(request.id, _note(run, tool, turn, request, reply), reply.tokens)
        for (turn, tool), request, reply in zip(holders, requests, replies, strict=True)
    }


def _note(run: Run, tool: Tool, turn: Turn, request: Request, reply: Reply) -> str:
    if reply.parsed is None:
        return ""
    output = run.use(tool, reply.parsed, turn.question, by=request.id)
    return f"{tool.name} result: {output}"


def _request(turn: Turn, consulted: _Consultation | None) -> Request:
    agent, question = turn.agent, turn.question
    lines, sees = [question.text], [vote.id for vote in turn.shown]
    own = f"You said {_quote(turn.own)}. " if turn.own else ""
    others = "; ".join(_quote(vote) for vote in turn.shown if vote != turn.own)
    if own or others:
        lines.append(f"{own}Other agents said {others or 'nothing'}.")
    if consulted and consulted.note:
        lines.append(consulted.note)
        sees.append(consulted.call)
    blank = "#" if question.kind == "number" else ""
    # Longer labels may begin with the same token, so they are written freely.
    if question.kind == "choice" and all(re.fullmatch(r"\w", label) for label in question.choices):
        blank = "|".join(question.choices)
    ask = "Give your answer, then the chance that it is right, like this:"
    layout, template = "Answer: ...\nConfidence: ...%", f"Answer: {{{blank}}}\nConfidence: {{#}}%"
    if agent.gives_reason:
        ask = ask.replace("Give", "Give one sentence of reasoning, then")
        layout, template = f"Reason: ...\n{layout}", f"Reason: {{}}\n{template}"
    return Request(
        turn.id._replace(step=1) if consulted and not turn.own else turn.id,
        agent.model,
        "\n".join(lines),
        system=f"{agent.role} {ask}\n{layout}".lstrip(),
        form=agent.form or template,
        max_tokens=96 if agent.gives_reason else 32,
        temperature=agent.temperature,
        sees=tuple(sees),
    )


def _quote(vote: Vote) -> str:
    return f"{vote.answer} ({vote.reason})" if vote.reason else vote.answer or "nothing"
