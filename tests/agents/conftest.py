"""Test doubles. They check the machinery, and nothing that they say is ever kept as a recording."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from labkit import agents


class Scripted:
    """A backend that answers with ``say(request)``, last request first, and keeps what it got."""

    name = "scripted"

    def __init__(self, say=lambda request: "Answer: 1\nConfidence: 50%"):
        self.say, self.requests = say, []

    def complete(self, requests):
        for request in reversed(requests):
            reply = self.say(request)
            self.requests.append(request)
            if isinstance(reply, str):
                reply = agents.Reply(reply, input_tokens=10, output_tokens=5, seconds=0.25)
            yield request, reply


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def study_of():
    return lambda run: agents.Study("trial", run, {"main": "tiny"}, agents.battery)


def claude_events(text, stop, output_tokens, **usage):
    stop = {"ok": "end_turn", "truncated": "max_tokens"}.get(stop, stop)
    message = {"id": "m", "type": "message", "role": "assistant", "model": "served-model-1"}
    usage = {"input_tokens": 20, "output_tokens": 1} | usage
    blocks = [("thinking", "Answer: 0"), *([("text", text)] if text else [])]
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        *(
            {"index": index} | event
            for index, (kind, words) in enumerate(blocks)
            for event in [
                {"type": "content_block_start", "content_block": {"type": kind, kind: ""}},
                {"type": "content_block_delta", "delta": {"type": f"{kind}_delta", kind: words}},
                {"type": "content_block_stop"},
            ]
        ),
        {
            "type": "message_delta",
            "delta": {"stop_reason": stop},
            "usage": {"output_tokens": output_tokens},
        },
        {"type": "message_stop"},
    ]


def openai_events(text, stop, output_tokens, tokens=()):
    """``tokens`` replaces the text with pieces, each with the log-probabilities at its place."""
    stop = {"ok": "stop", "truncated": "length", "refusal": "content_filter"}.get(stop, stop)
    pieces = [
        {
            "delta": {"content": piece},
            "logprobs": {
                "content": [
                    {
                        "token": piece,
                        "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()],
                    }
                ]
            },
        }
        for piece, top in tokens
    ]
    choices = [
        {"delta": {"role": "assistant"}},
        {"delta": {"reasoning_content": "Answer: 0"}},
        *(pieces or [{"delta": {"content": word}} for word in text.partition(" ")]),
        {"delta": {}, "finish_reason": stop},
    ]
    chunk = {"id": "c", "object": "chat.completion.chunk", "model": "served-model-1"}
    usage = {"prompt_tokens": 20, "completion_tokens": output_tokens}
    return [
        *(chunk | {"choices": [{"index": 0} | choice]} for choice in choices),
        chunk | {"choices": [], "usage": usage},
    ]


class Server(ThreadingHTTPServer):
    """Both APIs on loopback. ``answer(n)`` gives the nth request's status, body and headers.

    A body that is a list is streamed, with ``gap`` seconds between its events.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.api, self.gap = "claude", 0
        self.answer = lambda n: self.message()
        self.bodies, self.keys, self.headers = [], [], []
        self.active = self.peak = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def message(self, text="Answer: 1\nConfidence: 50%", stop="ok", output_tokens=10, **more):
        events = claude_events if self.api == "claude" else openai_events
        return 200, events(text, stop, output_tokens, **more), {}

    @staticmethod
    def error(status, kind, message="no", headers=None, **more):
        body = {"type": "error", "error": {"type": kind, "message": message, **more}}
        return status, body, headers or {}

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up, as the tests intend."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            server.bodies.append(body)
            server.headers.append(str(self.headers))
            server.keys.append(
                self.headers["x-api-key"] or self.headers["authorization"].split()[-1]
            )
            number = len(server.bodies)
            server.active += 1
            server.peak = max(server.peak, server.active)
        status, reply, headers = server.answer(number)
        with server.lock:
            server.active -= 1
        streamed = isinstance(reply, list)
        self.send_response(status)
        kind = "text/event-stream" if streamed else "application/json"
        for name, value in ({"content-type": kind} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if not streamed:
            self.wfile.write(json.dumps(reply).encode())
        for event in reply if streamed else ():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            time.sleep(server.gap)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()
