"""Write one reply token by token, filling the blanks of its template."""

import itertools
import re
from collections.abc import Generator, Sequence
from typing import TypeVar

import numpy as np
from scipy.special import log_softmax

from labkit.agents._backends.local.networks import Logits, Network
from labkit.agents._calls import Reply, Request
from labkit.agents._templates import BLANK
from labkit.errors import LabkitError

_NUMBER_SO_FAR = re.compile(r" ?-?(?:[0-9][0-9,]*(?:\.[0-9]*)?)?")
_OPERATOR = re.compile(r" ?[-+*/x×÷^=]\(?")

_T = TypeVar("_T")
# Yields the reply's tokens so far, and is sent the logits of the next token.
Writing = Generator[list[int], Logits, _T]


def shared_length(sequences: list[list[int]]) -> int:
    """Return the length of the prefix common to all the sequences."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda column: len(set(column)) == 1, columns))


def write(network: Network, request: Request, rng: np.random.Generator) -> Writing[Reply]:
    """Write the reply to one request."""
    if request.form and not BLANK.search(request.form):
        raise LabkitError(f"The form {request.form!r} has no blank for the model to fill.")
    if request.max_tokens < 1 or request.temperature < 0:
        raise LabkitError("max_tokens must be at least 1, and temperature cannot be negative.")
    writer = _ReplyWriter(network, request, rng)
    *parts, closing = BLANK.split(request.form or "{}")
    blanks = zip(parts[::3], parts[1::3], parts[2::3], [*parts[3::3], f"{closing}\n"], strict=True)
    for fixed, space, blank, following in blanks:
        alone = (not writer.text or "\n" in fixed) and following.startswith("\n")
        writer.tokens += network.encode(fixed)
        writer.text += fixed + space
        if blank == "#":
            yield from writer.number(space, alone)
        elif blank:
            yield from writer.choice(space, blank.split("|"))
        else:
            yield from writer.line(space)
        if writer.truncated:
            return writer.reply("truncated")
    writer.tokens += network.encode(closing)
    writer.text += closing
    return writer.reply("ok" if writer.text.strip() else "empty")


class _ReplyWriter:
    """The tokens and text of a reply so far, and a method to fill each kind of blank."""

    def __init__(self, network: Network, request: Request, rng: np.random.Generator) -> None:
        self.network, self.request, self.rng = network, request, rng
        self.tokens: list[int] = []
        self.text = ""
        self.logprobs: list[dict[str, float]] = []
        self.tokens_left = request.max_tokens
        self.truncated = False

    def reply(self, status: str) -> Reply:
        return Reply(
            self.text, status, output_tokens=len(self.tokens), logprobs=tuple(self.logprobs)
        )

    def sample(self, logits: Logits) -> int:
        if self.request.temperature == 0:
            return int(np.argmax(logits))
        weights = np.exp((logits - logits.max()) / self.request.temperature)
        mass = np.cumsum(weights, dtype=np.float64)
        return int(np.searchsorted(mass, self.rng.random() * mass[-1], side="right"))

    def spend_token(self) -> bool:
        self.truncated = self.tokens_left == 0
        self.tokens_left -= not self.truncated
        return not self.truncated

    def choice(self, space: str, options: list[str]) -> Writing[None]:
        spelt = [self.network.encode(space + option) for option in options]
        shared = shared_length(spelt)
        firsts = [spelling[shared] for spelling in spelt if len(spelling) > shared]
        if len(set(firsts)) < len(options):
            raise LabkitError(f"A blank needs choices that begin with different tokens: {options}.")
        logits = yield self.tokens + spelt[0][:shared]
        scores = log_softmax(logits)[firsts].astype(float).round(4).tolist()
        self.logprobs.append(dict(zip(options, scores, strict=True)))
        chosen = self.sample(logits[firsts])
        self.tokens += spelt[chosen]
        self.text += options[chosen]

    def line(self, space: str, begun: Sequence[int] = ()) -> Writing[None]:
        """Write to the end of the line or, with no template, to the end of the reply."""
        written = list(begun)
        while self.spend_token():
            token = self.sample((yield self.tokens + written))
            piece = self.network.decode([token])
            if token in self.network.ends or (self.request.form and "\n" in piece):
                written += self.network.encode(piece.partition("\n")[0])
                break
            written.append(token)
        self.tokens += written
        self.text += self.network.decode(written).removeprefix(space)

    def number(self, space: str, alone: bool) -> Writing[None]:
        """Allow only the start of a number; from the first digit on, stop when the model does.

        A blank that is ``alone`` on its line, and ends it, has room for a calculation. If the
        model begins one, it finishes the line, or the 83 of "83 + 9 = 92" would be its answer.
        """
        written: list[int] = []
        so_far = ""
        while self.spend_token():
            logits = yield self.tokens + written
            if so_far.strip(" -"):
                token = self.sample(logits)
                piece = self.network.decode([*written, token])
                if alone and _OPERATOR.fullmatch(piece, len(so_far)):
                    yield from self.line(space, [*written, token])
                    return
                if piece == so_far or not _NUMBER_SO_FAR.fullmatch(piece):
                    break
            else:
                allowed = [
                    token
                    for token, piece in self.network.numerals.items()
                    if _NUMBER_SO_FAR.fullmatch(so_far + piece)
                ]
                token = allowed[self.sample(logits[allowed])]
            written.append(token)
            so_far = self.network.decode(written)
        # A comma or a point that no digit followed was punctuation, which the template supplies.
        while so_far.endswith((",", ".")) and self.network.decode(written[-1:]) in (",", "."):
            written.pop()
            so_far = self.network.decode(written)
        self.tokens += written
        self.text += so_far.removeprefix(space)
