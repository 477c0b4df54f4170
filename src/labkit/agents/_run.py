"""A run in progress: every call, tool use and spawn passes through it into the journal."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain
from typing import Any

from labkit.agents._calls import Backend, CallId, Finished, Halt, Reply, Request
from labkit.agents._journal.events import (
    Event,
    call_event,
    index_calls,
    index_spares,
    line_of,
    now,
    reply_of,
)
from labkit.agents._protocols.tools import Tool
from labkit.agents._tasks.items import Question
from labkit.errors import LabkitError

_Parse = Callable[[Request, str], Any]


def _answers(event: Event, request: Request) -> bool:
    return bool(event["prompt_hash"] == request.prompt_hash and event["model"] == request.model)


def check_matches(request: Request, event: Event) -> None:
    """Refuse to pass off a recorded reply as the reply to something else."""
    if not _answers(event, request):
        raise LabkitError(
            f"The call ({request.id}) was recorded with a different prompt or model. "
            f"Record the study as it is now, in a new file: labkit record {request.id.study} "
            "--backend open-weights --output FILE"
        )


class Run:
    """What a study works with. It holds no items, so a study cannot reach their answers.

    :func:`record` and :func:`replay` make one and pass it to the study.

    Attributes
    ----------
    study : str
        The study's name.
    models : mapping
        The model in each of the study's roles.
    options : mapping
        The study's design, as stored in the journal.
    """

    def __init__(
        self,
        study: str,
        backend: Backend,
        *,
        models: Mapping[str, str] | None = None,
        options: Mapping[str, Any] | None = None,
        earlier: Sequence[Event] = (),
        log: Callable[[Event], object] = lambda event: None,
    ) -> None:
        self.study, self.models, self.options = study, dict(models or {}), dict(options or {})
        self._backend, self._log = backend, log
        self._calls = index_calls(list(earlier))
        self._spares = index_spares(earlier)
        self._notes = {_note_key(e): e for e in earlier if e["event"] in ("tool", "spawn")}

    def ask(self, requests: Sequence[Request], parse: _Parse | None = None) -> list[Reply]:
        """Return a reply to each request, in order, making only the calls not yet made.

        Pass all the requests that do not depend on each other at once, so that they are batched.
        ``parse(request, text)`` returns what the reply means, as JSON values, or None to have it
        recorded as unparseable.
        """
        for call, count in Counter(request.id for request in requests).items():
            if count > 1:
                raise LabkitError(f"Two requests have the id ({call}). Number their samples.")
        for request in requests:
            if request.id in self._calls:
                check_matches(request, self._calls[request.id])
            for earlier in request.sees:
                self._require(earlier)
            spare = self._spares.get(request.id)
            if spare and request.id not in self._calls and _answers(spare, request):
                sees = [list(earlier) for earlier in request.sees]
                self._keep(request, spare | {"event": "call", "sees": sees}, parse)
        if new := [request for request in requests if request.id not in self._calls]:
            try:
                with closing(self._backend.complete(new)) as finished:
                    self._keep_all(finished, parse)
            except LabkitError as error:
                self._log({"event": "stop", "date": now(), "reason": str(error)})
                raise
        return [reply_of(self._calls[request.id]) for request in requests]

    def _keep_all(self, finished: Finished, parse: _Parse | None) -> None:
        """Journal each reply. If that fails, as a study's parser may, save what was paid for."""
        for request, reply in finished:
            try:
                self._keep(request, call_event(request, reply, self._backend.name), parse)
            except Exception:
                if request.id not in self._calls:
                    self._keep_unread(request, reply)
                with suppress(Halt):
                    for late in chain([finished.throw(Halt())], finished):
                        self._keep_unread(*late)
                raise

    def _keep(self, request: Request, event: Event, parse: _Parse | None) -> None:
        if parse and event["status"] == "ok" and event["parsed"] is None:
            parsed = parse(request, event["text"])
            event = event | {"parsed": parsed, "status": "unparseable" if parsed is None else "ok"}
        # Through JSON, so that a study gets the same values live as on replay.
        self._calls[request.id] = json.loads(line_of(event))
        self._log(self._calls[request.id])

    def _keep_unread(self, request: Request, reply: Reply) -> None:
        self._log(call_event(request, reply, self._backend.name) | {"event": "spare"})

    def use(self, tool: Tool, text: str, question: Question, *, by: CallId) -> str:
        """Run a tool for the call that asked for it. Return its output, or its complaint."""
        self._require(by)
        event: Event = {"event": "tool", "id": list(by), "tool": tool.name, "input": text}
        if _note_key(event) not in self._notes:
            try:
                event |= {"output": tool.function(text, question), "ok": True}
            except LabkitError as error:
                event |= {"output": str(error), "ok": False}
            self._note(event)
        return str(self._notes[_note_key(event)]["output"])

    def spawn(self, child: str, *, by: CallId) -> None:
        """Record that a call started the agent named ``child``, in the same arm and item."""
        self._require(by)
        event = {"event": "spawn", "id": list(by), "child": child}
        if _note_key(event) not in self._notes:
            self._note(event)

    def _note(self, event: Event) -> None:
        self._notes[_note_key(event)] = event
        self._log(event | {"date": now()})

    def _require(self, call: CallId) -> None:
        if call not in self._calls:
            raise LabkitError(f"The call ({call}) is referred to before it has been made.")


def _note_key(event: Event) -> tuple[Any, ...]:
    return (*event["id"], event.get("tool"), event.get("input"), event.get("child"))
