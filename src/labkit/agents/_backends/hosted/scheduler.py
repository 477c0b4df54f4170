"""What every hosted backend shares: a budget, retries, and calls made side by side."""

import importlib
import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import urlsplit

from labkit._core.retries import Failure, retry
from labkit.agents._backends.flags import Flag
from labkit.agents._backends.hosted.budget import Budget
from labkit.agents._backends.hosted.interruption import deferred_interruption
from labkit.agents._backends.truncation import RECENT, check_room
from labkit.agents._calls import Finished, Halt, Reply, Request
from labkit.errors import LabkitError

REPLY_TOKENS = 16_000
ATTEMPTS = 10
# What a service adds round a prompt is a few tokens; this is a generous allowance for it.
_FRAMING_TOKENS = 64
# How soon Ctrl-C is noticed while no reply arrives.
_POLL_SECONDS = 0.1


class Hosted(ABC):
    """A backend that sends calls to a server. A subclass supplies :meth:`send`."""

    name: ClassVar[str]
    costs_money = True
    flags: ClassVar[tuple[Flag, ...]] = (
        Flag("max_calls", "send no more requests than this", int, "N"),
        Flag("max_tokens", "use no more tokens than this, in and out", int, "N"),
        Flag("reply_tokens", f"room to think and reply (default: {REPLY_TOKENS})", int, "N"),
        Flag("concurrency", "calls in flight (default: 4)", int, "N"),
        Flag("timeout", "the longest silence (default: claude 120, openai 600)", float, "SECONDS"),
        Flag("base_url", "another server that speaks the backend's API", str, "URL"),
    )

    def __init__(
        self,
        *,
        base_url: str,
        key: str,
        max_calls: int | None,
        max_tokens: int | None,
        concurrency: int,
        reply_tokens: int,
        timeout: float,
        attempts: int,
    ) -> None:
        if max_calls is None and max_tokens is None:
            raise LabkitError(
                f"The {self.name} backend needs a budget: give --max-calls, --max-tokens or both."
            )
        limits = {"max_calls": max_calls, "max_tokens": max_tokens, "concurrency": concurrency}
        others = {"reply_tokens": reply_tokens, "timeout": timeout, "attempts": attempts}
        for name, value in (limits | others).items():
            if value is not None and not 0 < value < math.inf:
                raise LabkitError(f"{name} must be a positive number, not {value}.")
        self.host = host_of(base_url)
        self.reply_tokens = reply_tokens
        self._key, self._budget = key, Budget(max_calls, max_tokens)
        self._concurrency, self._attempts = concurrency, attempts
        self._recent: deque[str] = deque(maxlen=RECENT)

    @abstractmethod
    def send(self, request: Request, room: int) -> Reply:
        """Make one attempt, with ``room`` tokens for the reply, or raise a ``Failure``."""

    @property
    def calls(self) -> int:
        """The requests counted against the cap so far."""
        return self._budget.calls

    @property
    def tokens(self) -> int:
        """The tokens counted against the cap so far."""
        return self._budget.tokens

    @property
    def terms(self) -> str:
        """Where the calls go and when they stop, for the user to agree to."""
        key = ", with your key" if self._key else ""
        return f"The calls go to {self.host}{key}. The run stops at {self._budget}."

    def complete(self, requests: Sequence[Request]) -> Finished:
        """Yield each request with its reply as it arrives.

        After an error, a ``Halt``, an interruption or a cap, nothing new is sent. The calls in
        flight have been paid for, so they are yielded before the error is raised, unless Ctrl-C
        comes twice.
        """
        queue = deque(requests)
        flying: dict[Future[Reply], Request] = {}
        halt = threading.Event()
        error: BaseException | None = None
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            with deferred_interruption() as interrupted:
                while flying or (queue and not halt.is_set()):
                    if error or interrupted():
                        halt.set()
                    while queue and not halt.is_set() and len(flying) < self._concurrency:
                        request = queue.popleft()
                        flying[pool.submit(self._call, request, halt)] = request
                    for future in wait(flying, _POLL_SECONDS, FIRST_COMPLETED).done:
                        request = flying.pop(future)
                        if failure := future.exception():
                            error = error or failure
                            continue
                        try:
                            yield request, future.result()
                        except Halt as thrown:
                            error = error or thrown
                        error = error or self._out_of_room(future.result())
        finally:
            halt.set()
            pool.shutdown(wait=False, cancel_futures=True)
        if error:
            raise error

    def _out_of_room(self, reply: Reply) -> LabkitError | None:
        self._recent.append(reply.status)
        try:
            check_room(self._recent, self.reply_tokens)
        except LabkitError as error:
            self._recent.clear()
            return error
        return None

    def _call(self, request: Request, halt: threading.Event) -> Reply:
        """Try one call until it is answered, or no further attempt is allowed."""
        tries = 1

        def sleep(seconds: float, _: Failure) -> None:
            nonlocal tries
            tries += 1
            halt.wait(seconds)

        try:
            reply = retry(lambda: self._attempt(request, halt), self._attempts, sleep)
        except Failure as failure:
            reason = failure.reason.replace(self._key, "[key]") if self._key else failure.reason
            tried = f" (tried {tries} times)" if tries > 1 else ""
            raise LabkitError(f"{self.host}: {reason[:500]}{tried}") from None
        return replace(reply, settings={**reply.settings, "attempts": tries})

    def _attempt(self, request: Request, halt: threading.Event) -> Reply:
        # No token is shorter than a byte.
        prompt = _FRAMING_TOKENS + len((request.system + request.prompt).encode(errors="replace"))
        room = self._budget.reserve(prompt, max(request.max_tokens, self.reply_tokens), halt)
        used, started = prompt + room, time.perf_counter()
        try:
            reply = self.send(request, room)
            # A server that reports no usage is taken to have used all that it could.
            used = reply.tokens or used
        except Failure as failure:
            used = used if failure.billed else 0
            raise
        finally:
            self._budget.settle(prompt + room - used)
        return replace(
            reply,
            status="empty" if reply.status == "ok" and not reply.text.strip() else reply.status,
            seconds=round(time.perf_counter() - started, 4),
            settings={"host": self.host, "max_tokens": room, **reply.settings},
        )


def import_sdk(package: str, extra: str) -> Any:
    """Import a service's SDK, or say how to install it."""
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise LabkitError(
            f"This backend needs the {package} package. In the course's folder, run: "
            f'pip install ".[{extra}]"'
        ) from error


def find_key(given: str | None, variable: str | None, *, required: bool = True) -> str:
    """Return the key given, or else the one in a variable. No other place is searched."""
    key = (given or (os.environ.get(variable, "") if variable else "")).strip()
    if (required and not key) or not (key.isascii() and key.isprintable()):
        raise LabkitError(key_advice(variable))
    return key


def key_advice(variable: str | None) -> str:
    """Say how to give a key."""
    if variable:
        return f"Set {variable} to the key that should pay for this run."
    return "Put this server's key in a variable, and name that with --key-variable."


def host_of(url: str) -> str:
    """Return a server's name and port, without any password or path, which may hold a secret."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise LabkitError("The base URL must be a whole address, such as http://localhost:8080/v1.")
