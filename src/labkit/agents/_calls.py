"""One call to a model: what names it, what goes in and what comes back."""

import hashlib
import json
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

STATUSES = ("ok", "refusal", "truncated", "empty", "unparseable")


class CallId(NamedTuple):
    """The place of one call in a study.

    Blind voters send identical prompts, so a prompt cannot name a call. Its place does. ``step``
    separates the calls of one turn, such as asking for a tool and then answering.
    """

    study: str
    arm: str
    item: str
    agent: str
    round: int = 0
    sample: int = 0
    step: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self._asdict().items())


@dataclass(frozen=True)
class Request:
    """What one model is asked, once.

    Attributes
    ----------
    id : CallId
        The call's place in the study.
    model : str
        The model's name.
    prompt, system : str
        The user's message and the system prompt.
    form : str
        A template for the reply, for models too small to follow a format. The open-weights backend
        writes the fixed text and the model fills the blanks: ``{}`` is the rest of a line, ``{#}``
        is a number, and ``{Yes|No}`` is one of those choices, whose log-probabilities are kept.
        A hosted model never sees it, so the prompt must ask for the same format in words.
    max_tokens : int
        The most tokens that the model may write in the open blanks, or in all if there is no form.
    temperature : float
        Zero takes the likeliest token. Some hosted models ignore it.
    sees : tuple of CallId
        The earlier calls whose replies the prompt shows, whole or in part.
    """

    id: CallId
    model: str
    prompt: str
    system: str = ""
    form: str = ""
    max_tokens: int = 64
    temperature: float = 0.7
    sees: tuple[CallId, ...] = ()

    @property
    def prompt_hash(self) -> str:
        """The SHA-256 of the system prompt, the prompt and the form."""
        shown = json.dumps([self.system, self.prompt, self.form])
        return hashlib.sha256(shown.encode()).hexdigest()


@dataclass(frozen=True)
class Reply:
    """What came back from one call.

    Attributes
    ----------
    text : str
        The reply, with the fixed text of any form.
    status : str
        ``"ok"``, ``"refusal"``, ``"truncated"``, ``"empty"`` or ``"unparseable"``.
    input_tokens, output_tokens : int
        The lengths of the whole prompt and the whole reply.
    seconds : float
        The time taken. The calls of a batch share its time equally.
    revision : str
        The commit of the weights, or the model's name as the service reported it.
    settings : mapping
        The settings that the backend really applied.
    logprobs : tuple of mappings
        For each choice in the form, the natural log of the probability that the model gave to
        the first token of each option, at temperature 1. Empty if the backend gives none.
    parsed : object
        What the study read from the text. None unless the status is ``"ok"``.
    """

    text: str
    status: str = "ok"
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    revision: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    logprobs: tuple[Mapping[str, float], ...] = ()
    parsed: Any = None

    @property
    def tokens(self) -> int:
        """Input and output tokens together."""
        return self.input_tokens + self.output_tokens


Finished = Generator[tuple[Request, Reply], None, None]


class Halt(BaseException):
    """Thrown into ``complete`` to say: send no more, and yield any calls that are in flight.

    It is no ``Exception``, so that a backend cannot take it for a failed call of its own.
    """


class Backend(Protocol):
    """Anything that answers requests.

    One that has the attribute ``costs_money = True`` needs a model named for every role.
    """

    @property
    def name(self) -> str:
        """What the journal calls this backend."""

    def complete(self, requests: Sequence[Request]) -> Finished:
        """Yield each request with its reply as soon as it is finished, in any order."""
