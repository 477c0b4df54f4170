"""Answer one model's requests in batches that share their work."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from labkit.agents._backends.local.networks import Network
from labkit.agents._backends.local.writing import shared_length, write
from labkit.agents._calls import Finished, Reply, Request
from labkit.errors import LabkitError

# Each request, after the tokens of its prompt.
_Prompts = list[tuple[list[int], Request]]


def answer(
    network: Network, requests: Sequence[Request], batch_size: int, settings: Mapping[str, Any]
) -> Finished:
    """Yield each request with its reply. ``settings`` holds the seed, and is recorded with each."""
    prompts = [(network.prompt(request.system, request.prompt), request) for request in requests]
    for tokens, request in prompts:
        if len(tokens) + len(request.form) + request.max_tokens > network.context:
            raise LabkitError(
                f"The call ({request.id}) has a prompt of {len(tokens):,} tokens, which "
                f"leaves no room for the reply in a context of {network.context:,}."
            )
    for batch in _batches(prompts, batch_size, network.width):
        yield from _run_batch(network, batch, settings)


def _batches(prompts: _Prompts, size: int, width: int) -> Iterator[_Prompts]:
    """Sort the prompts, so that those with a common prefix are computed together.

    The mask of a batch grows with the square of its distinct tokens, and every step copies their
    cache. Both stay a small part of the work up to about twice as many as the model is wide.
    """
    batch: _Prompts = []
    distinct = 0
    for tokens, request in sorted(prompts, key=lambda pair: pair[0]):
        shared = shared_length([batch[-1][0], tokens]) if batch else 0
        full = distinct > 2 * width and shared < len(tokens)
        if full or len(batch) == size:
            yield batch
            batch, distinct, shared = [], 0, 0
        batch.append((tokens, request))
        distinct += len(tokens) - shared
    yield batch


def _run_batch(network: Network, batch: _Prompts, settings: Mapping[str, Any]) -> Finished:
    started = time.perf_counter()
    step = network.start_batch()
    writers = [
        write(network, request, _generator(settings["seed"], request)) for _, request in batch
    ]
    waiting = {place: next(writer) for place, writer in enumerate(writers)}
    replies: dict[int, Reply] = {}
    while waiting:
        logits = step([(batch[place][0], so_far) for place, so_far in waiting.items()])
        for place, row in zip(list(waiting), logits, strict=True):
            try:
                waiting[place] = writers[place].send(row)
            except StopIteration as finished:
                replies[place] = finished.value
                del waiting[place]
    seconds = (time.perf_counter() - started) / len(batch)
    for place, (tokens, request) in enumerate(batch):
        applied = {
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
            **settings,
            **network.provenance,
        }
        if request.system and not network.has_system_turn:
            applied["system"] = "folded into the prompt"
        measured = replace(replies[place], input_tokens=len(tokens), seconds=round(seconds, 4))
        yield request, replace(measured, revision=network.revision, settings=applied)


def _generator(seed: int, request: Request) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([seed, *request.id]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
