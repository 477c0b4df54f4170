"""Call any server that speaks OpenAI's Chat Completions API, through the ``openai`` SDK."""

import os
from collections import defaultdict
from typing import Any

from labkit._core.retries import Failure
from labkit.agents._backends.flags import Flag
from labkit.agents._backends.hosted.failures import failure_of, lost
from labkit.agents._backends.hosted.logprobs import Token, choice_logprobs
from labkit.agents._backends.hosted.scheduler import (
    ATTEMPTS,
    REPLY_TOKENS,
    Hosted,
    find_key,
    host_of,
    import_sdk,
    key_advice,
)
from labkit.agents._calls import Reply, Request
from labkit.agents._templates import choice_blanks

# Every other way of stopping leaves the reply unfinished.
_STATUS = {"stop": "ok", "eos": "ok", "content_filter": "refusal"}
_OPTIONAL = ("temperature", "logprobs", "stream_options")
_OPENAI = "https://api.openai.com/v1"


class OpenAI(Hosted):
    """The backend for Ollama, vLLM, llama.cpp, OpenAI and other servers with the same API.

    A server on your own computer may forward to one that charges, so this backend always needs a
    budget. It is tested with the real SDK against llama.cpp and a stand-in server, and has **not
    been run against a hosted service**.

    It sends each request's temperature, and asks for log-probabilities where the reply is a
    choice. If the server refuses either, the call is made without it, and its ``settings`` show
    what was applied.

    Parameters
    ----------
    max_calls, max_tokens, concurrency, reply_tokens, attempts
        As for :class:`Claude`.
    base_url : str, optional
        The server, such as ``http://localhost:11434/v1``. By default, the variable
        ``OPENAI_BASE_URL``, or else OpenAI's.
    api_key : str, optional
        The server's key. A server of your own may need none. ``OPENAI_API_KEY`` is used only for
        the default server, so that one company's key is never sent to another.
    key_variable : str, optional
        The variable that holds the key, if ``api_key`` is not given.
    timeout : float
        The longest silence to wait through, in seconds. Some servers are silent while a model
        loads or thinks.

    Attributes
    ----------
    calls, tokens : int
        What has been counted against the caps so far.
    """

    name = "openai"
    flags = (
        *Hosted.flags,
        Flag("key_variable", "the variable that holds that server's key", str, "NAME"),
    )

    def __init__(
        self,
        *,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        key_variable: str | None = None,
        concurrency: int = 4,
        reply_tokens: int = REPLY_TOKENS,
        timeout: float = 600,
        attempts: int = ATTEMPTS,
    ) -> None:
        default = os.environ.get("OPENAI_BASE_URL") or _OPENAI
        base_url = base_url or default
        is_default = host_of(base_url) == host_of(default)
        needs_key = bool(key_variable) or host_of(base_url) == host_of(_OPENAI)
        self._variable = key_variable or ("OPENAI_API_KEY" if is_default else None)
        super().__init__(
            base_url=base_url,
            key=find_key(api_key, self._variable, required=needs_key),
            max_calls=max_calls,
            max_tokens=max_tokens,
            concurrency=concurrency,
            reply_tokens=reply_tokens,
            timeout=timeout,
            attempts=attempts,
        )
        self._sdk = import_sdk("openai", "openai")
        # The SDK insists on some key. Retries are left to the scheduler, which counts them.
        key = self._key or "none"
        self._client = self._sdk.OpenAI(
            api_key=key,
            base_url=base_url,
            timeout=timeout,
            max_retries=0,
            default_headers={} if is_default else _only_the_key(key, self._sdk.omit),
        )
        self._refused: dict[str, set[str]] = defaultdict(set)

    def send(self, request: Request, room: int) -> Reply:
        options = self._options(request, room)
        turns = [{"role": "system", "content": request.system}] if request.system else []
        try:
            with self._client.chat.completions.create(
                model=request.model,
                messages=[*turns, {"role": "user", "content": request.prompt}],
                stream=True,
                **options,
            ) as stream:
                return _reply(list(stream), request, options)
        except self._sdk.APIStatusError as error:
            if error.code in ("content_filter", "invalid_prompt"):
                return Reply("", "refusal", settings={"stop_reason": error.code})
            failure = failure_of(error, self._sdk, request.model)
            if error.status_code == 401:
                failure = Failure(f"The server refused the key. {key_advice(self._variable)}")
            elif error.code == "insufficient_quota":  # a 429 that no wait will mend
                failure = Failure(failure.reason)
            elif error.status_code in (400, 403, 422) and (refused := _blamed(error, options)):
                self._refused[request.model] |= refused
                failure = Failure(failure.reason, tries=len(_OPTIONAL) + 2, wait=0)
            raise failure from None
        except (self._sdk.OpenAIError, ValueError) as error:
            raise failure_of(error, self._sdk, request.model) from None

    def _options(self, request: Request, room: int) -> dict[str, Any]:
        # A copy, since another thread's refusal half-way through would drop the limit on tokens.
        refused = self._refused[request.model].copy()
        # OpenAI's reasoning models refuse max_tokens. The newer name cannot be tried first, since
        # a server that does not know it, such as Ollama, would ignore it and set no limit.
        options: dict[str, Any] = {
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": room,
            "temperature": request.temperature,
            "stream_options": {"include_usage": True},
        }
        if choice_blanks(request.form) and "logprobs" not in refused:
            options |= {"logprobs": True, "top_logprobs": 20}
        return {name: value for name, value in options.items() if name not in refused}


def _only_the_key(key: str, omit: Any) -> dict[str, Any]:
    """Return headers that cancel those which the SDK takes from the default server's variables."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = {"OpenAI-Organization", "OpenAI-Project", *(s.partition(":")[0].strip() for s in lines)}
    omitted = {name: omit for name in names if name.lower() != "authorization"}
    return omitted | {"Authorization": f"Bearer {key}"}


def _blamed(error: Any, options: dict[str, Any]) -> set[str]:
    """Return the options that an error names, and that a call can do without."""
    named = {name for name in _OPTIONAL if name in error.message}
    if "max_completion_tokens" in error.message and error.code == "unsupported_parameter":
        named.add("max_tokens")
    return named & options.keys()


def _reply(chunks: list[Any], request: Request, options: dict[str, Any]) -> Reply:
    if not chunks:
        raise Failure("The reply is not a chat completion. Check the base URL.", billed=True)
    parts = [chunk.choices[0] for chunk in chunks if chunk.choices]
    stop = next((part.finish_reason for part in parts if part.finish_reason), None)
    if stop is None:
        raise lost("The reply broke off.")
    # Thinking comes in other fields of a delta, and its tokens are left out with it.
    written = [part for part in parts if part.delta and part.delta.content]
    refusal = "".join(part.delta.refusal or "" for part in parts if part.delta)
    tokens = [
        Token(entry.token, [(other.token, other.logprob) for other in entry.top_logprobs or ()])
        for part in written
        if part.logprobs
        for entry in part.logprobs.content or ()
    ]
    usage = next((chunk.usage for chunk in reversed(chunks) if chunk.usage), None)
    applied = {"temperature": options["temperature"]} if "temperature" in options else {}
    return Reply(
        "".join(part.delta.content for part in written) or refusal,
        "refusal" if refusal else _STATUS.get(stop, "truncated"),
        input_tokens=(usage and usage.prompt_tokens) or 0,
        output_tokens=(usage and usage.completion_tokens) or 0,
        revision=chunks[-1].model or request.model,
        settings={**applied, "stop_reason": stop},
        logprobs=choice_logprobs(request.form, tokens),
    )
