"""The hosted backends, through their real SDKs, against a server on loopback."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tenacity

from labkit import LabkitError, agents
from labkit._core import files, retries
from labkit.agents._backends.hosted import scheduler
from labkit.agents._backends.hosted.interruption import deferred_interruption
from labkit.agents._backends.table import BACKENDS
from labkit.cli import main

KEY = "made-up-key-for-tests"
BACKOFF = retries._BACKOFF


@pytest.fixture(params=["claude", "openai"], autouse=True)
def hosted(request, server, monkeypatch):
    """Make each backend in turn, pointed at the server, and with no waits of its own."""
    server.api = request.param
    monkeypatch.setattr(retries, "_BACKOFF", tenacity.wait_none())
    return lambda **options: BACKENDS[server.api](
        **{"api_key": KEY, "base_url": server.url} | options
    )


@pytest.fixture
def ask(hosted, study_of, tmp_path):
    """Record one blind vote on each of ``n`` items, and return the calls."""

    def vote(run, questions):
        agents.blind_vote(run, questions, [agents.Agent("a", run.models["main"])], arm="x")

    def ask(n=1, **options):
        backend = hosted(**{"max_calls": 50} | options)
        models = {"main": "asked-model"}
        return agents.record(
            study_of(vote), agents.battery(n), backend, ask.path, models=models
        ).calls

    ask.path = tmp_path / "run.jsonl"
    ask.kept = lambda: agents.load_recording(ask.path, unfinished=True).calls
    return ask


def test_a_call_is_recorded_with_its_host_and_without_its_key_or_thinking(ask, server):
    call = ask().iloc[0]
    assert server.bodies[0]["messages"][-1] == {"role": "user", "content": call.prompt}
    assert server.keys == [KEY]
    assert (call.model, call.revision) == ("asked-model", "served-model-1")
    assert (call.input_tokens, call.output_tokens) == (20, 10)
    assert call.text == "Answer: 1\nConfidence: 50%"
    assert call.parsed == {"answer": "1", "confidence": 0.5}
    assert call.settings["host"] == server.url.removeprefix("http://")
    assert KEY not in ask.path.read_text()


def test_a_reply_may_take_longer_than_the_longest_silence(ask, server):
    events = server.message()[1]
    server.answer, server.gap = (
        lambda n: (200, events[:2] + events[2:3] * 150 + events[3:], {}),
        0.02,
    )
    assert ask(timeout=2.9).seconds[0] > 2.9
    assert len(server.bodies) == 1


@pytest.fixture
def thinker(server):
    """A model that thinks for 3,000 tokens before it answers."""

    def answer(n):
        room = server.bodies[n - 1]["max_tokens"]
        return (
            server.message(output_tokens=3000)
            if room > 3000
            else server.message("", "truncated", room)
        )

    server.answer = answer


def test_by_default_there_is_room_to_think(ask, thinker):
    assert ask(3).status.tolist() == ["ok"] * 3


@pytest.mark.parametrize(("items", "wasted"), [(30, 8), (3, 3)])
def test_a_truncated_run_stops_and_more_room_asks_again(ask, server, thinker, items, wasted):
    for _ in range(2):
        with pytest.raises(LabkitError, match=r"truncated.*1,024 tokens.*--reply-tokens"):
            ask(items, reply_tokens=1024, concurrency=1)
        assert len(server.bodies) == wasted
    stopped = ask.path.read_bytes()
    assert ask(items, reply_tokens=4000).status.tolist() == ["ok"] * items
    assert ask.path.with_suffix(".jsonl.1.bak").read_bytes() == stopped


def test_more_room_pays_again_only_for_what_it_changes(hosted, server, study_of, tmp_path):
    def debate(run, questions):
        agents.debate(run, questions, [agents.Agent(name, "m") for name in "ab"], arm="x")

    def record(**options):
        backend, path = hosted(concurrency=1, **options), tmp_path / "run.jsonl"
        return agents.record(
            study_of(debate), agents.battery(3), backend, path, models={"main": "m"}
        )

    server.answer = lambda n: server.message(stop="truncated" if n == 1 else "ok")
    assert record(max_calls=12, reply_tokens=100).calls.status.eq("truncated").sum() == 1
    with pytest.raises(LabkitError, match="cap of 1 calls"):
        record(max_calls=1, reply_tokens=200)
    again = record(max_calls=12, reply_tokens=200)
    # The truncated vote, and the two of the next round that were shown its absence.
    assert len(server.bodies) == 12 + 3
    assert again.calls.status.tolist() == ["ok"] * 12
    assert agents.replay(study_of(debate), again) == 12


def test_the_default_attempts_outlast_minutes_of_overload(ask, server, monkeypatch):
    waits = []
    monkeypatch.setattr(retries, "_BACKOFF", lambda state: waits.append(BACKOFF(state)) or 0)
    server.answer = lambda n: server.error(529, "overloaded_error") if n < 10 else server.message()
    assert ask().settings[0]["attempts"] == 10
    assert 180 < sum(waits) < 300
    assert len(set(waits)) == 9


@pytest.mark.parametrize(("status", "header", "sent"), [(529, "false", 1), (400, "true", 3)])
def test_the_server_says_whether_to_retry(ask, server, status, header, sent):
    server.answer = lambda n: server.error(status, "x", headers={"x-should-retry": header})
    with pytest.raises(LabkitError, match=str(status)):
        ask(attempts=3)
    assert len(server.bodies) == sent


def test_a_reply_that_breaks_off_is_not_kept(ask, server):
    server.answer = lambda n: (200, server.message()[1][: -2 if n == 1 else None], {})
    call = ask().iloc[0]
    assert (call.status, call.settings["attempts"]) == ("ok", 2)


def test_a_rate_limit_is_retried_after_the_wait_that_it_asks_for(ask, server):
    times = []

    def answer(n):
        times.append(time.monotonic())
        limited = server.error(429, "rate_limit_error", headers={"retry-after": "1"})
        return limited if n == 1 else server.message()

    server.answer = answer
    call = ask().iloc[0]
    assert times[1] - times[0] >= 1
    assert (call.status, call.settings["attempts"]) == ("ok", 2)


@pytest.mark.parametrize(
    "headers",
    [
        {"retry-after": "3600"},
        {"retry-after-ms": "3600000"},
        {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"},
    ],
)
def test_a_very_long_wait_stops_the_run_instead(ask, server, headers):
    server.answer = lambda n: server.error(429, "rate_limit_error", headers=headers)
    with pytest.raises(LabkitError, match=r"wait of (3,600|[\d,]{11,}) seconds"):
        ask()


def test_an_overload_is_retried_and_then_stops_the_run_which_can_be_resumed(ask, server):
    server.answer = lambda n: (
        server.error(529, "overloaded_error") if n in (2, 3) else server.message()
    )
    with pytest.raises(LabkitError, match=r"529.*tried 2 times"):
        ask(3, attempts=2, concurrency=1)
    assert len(ask.kept()) == 1
    assert len(ask(3)) == 3
    assert len(server.bodies) == 5


@pytest.mark.parametrize(("status", "says"), [(401, "refused the key"), (403, r"bad \[key\]")])
def test_a_bad_key_is_not_retried_or_repeated(ask, server, status, says):
    server.answer = lambda n: server.error(status, "authentication_error", f"bad {KEY}")
    with pytest.raises(LabkitError, match=says):
        ask(9, concurrency=1)
    assert len(server.bodies) == 1
    assert KEY not in ask.path.read_text()


def test_a_time_out_stays_on_the_bill_and_is_tried_only_twice(hosted, server):
    server.answer = lambda n: (server.closing.wait(30), server.message())[1]
    backend = hosted(max_calls=9, timeout=0.2, reply_tokens=100)
    request = agents.Request(agents.CallId("s", "x", "i", "a"), "m", "12345")
    with pytest.raises(LabkitError, match=r"timed out.*tried 2 times"):
        list(backend.complete([request]))
    assert (backend.calls, backend.tokens) == (2, 2 * (64 + 5 + 100))


def test_failed_replies_are_kept_as_what_they_are_and_never_scored(ask, server):
    good = "Answer: 1\nConfidence: 50%"
    replies = [
        server.message(good, stop="refusal"),
        server.error(400, "x", "Output blocked by content filtering policy", code="content_filter"),
        server.message(good, stop="truncated"),
        server.message(good, stop="model_context_window_exceeded"),
        server.message(""),
        server.message("It depends."),
    ]
    server.answer = lambda n: replies[n - 1]
    calls = ask(6, concurrency=1)
    expected = ["refusal", "refusal", "truncated", "truncated", "empty", "unparseable"]
    assert calls.status.tolist() == expected
    assert calls.text[5] == "It depends."
    assert agents.load_recording(ask.path).votes().correct.isna().all()


def test_a_server_that_speaks_another_api_is_named(ask, server):
    server.answer = lambda n: (200, {"hello": "world"}, {})
    with pytest.raises(LabkitError, match="Check the base URL"):
        ask()


def test_concurrency_is_used_and_bounded(ask, server):
    together = threading.Barrier(3, timeout=60)
    server.answer = lambda n: (together.wait(), time.sleep(0.05), server.message())[2]
    assert len(ask(9, concurrency=3)) == 9
    assert server.peak == 3


def test_the_call_cap_counts_calls_in_flight_and_keeps_them(ask, server):
    server.answer = lambda n: (time.sleep(0.1), server.message())[1]
    with pytest.raises(LabkitError, match="cap of 5 calls"):
        ask(20, max_calls=5, concurrency=8)
    assert len(server.bodies) == len(ask.kept()) == 5


def test_retries_count_against_the_call_cap(ask, server):
    server.answer = lambda n: server.error(429, "rate_limit_error", headers={"retry-after": "0"})
    with pytest.raises(LabkitError, match="cap of 3 calls"):
        ask(max_calls=3, attempts=10)
    assert len(server.bodies) == 3


def test_the_token_cap_holds_when_every_reply_is_as_long_as_it_may_be(ask, server):
    server.answer = lambda n: (time.sleep(0.05), server.message(output_tokens=1024))[1]
    with pytest.raises(LabkitError, match="cap of 4,000 tokens"):
        ask(20, max_calls=None, max_tokens=4000, reply_tokens=1024, concurrency=8)
    assert len(server.bodies) == 4000 // 1044


def test_short_replies_give_back_what_they_reserved(ask):
    assert len(ask(12, max_calls=None, max_tokens=2000, concurrency=8)) == 12


def test_near_the_token_cap_a_reply_gets_only_the_room_that_is_left(ask, server):
    server.answer = lambda n: server.message(output_tokens=server.bodies[n - 1]["max_tokens"])
    with pytest.raises(LabkitError, match="cap of 40,000 tokens"):
        ask(9, max_tokens=40_000)
    assert 38_500 < (ask.kept().input_tokens + ask.kept().output_tokens).sum() <= 40_000


@pytest.fixture
def ctrl_c():
    """Press Ctrl-C, even in a process that was started with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize("during", ["waiting", "writing"])
def test_an_interruption_keeps_the_calls_in_flight(ask, server, ctrl_c, monkeypatch, during):
    both_sent, pressed = threading.Event(), threading.Event()

    def answer(n):
        if n == 2:
            both_sent.set()
            pressed.wait(60)
        both_sent.wait(60)
        return server.message()

    owner, name = (scheduler, "wait") if during == "waiting" else (files, "append")
    original = getattr(owner, name)

    def interrupted(*arguments, **options):
        begun = during == "waiting" or server.bodies
        if begun and not pressed.is_set() and both_sent.wait(60):
            pressed.set()
            ctrl_c()
        return original(*arguments, **options)

    server.answer = answer
    monkeypatch.setattr(owner, name, interrupted)
    with pytest.raises(KeyboardInterrupt):
        ask(5, concurrency=2)
    assert len(ask.kept()) == len(server.bodies) == 2
    assert len(ask(5)) == len(server.bodies) == 5


@pytest.mark.parametrize("fault", ["parser raises", "parser gives NaN", "progress raises"])
@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_fault_in_the_study_loses_no_call_and_sends_no_more(
    hosted, server, study_of, tmp_path, fault, concurrency
):
    def record(parse=lambda request, text: text[:9], progress=None):
        def ask_all(run, questions):
            ids = [agents.CallId(run.study, "x", q.id, "a") for q in questions]
            run.ask([agents.Request(call, "asked-model", call.item) for call in ids], parse)

        backend = hosted(max_calls=50, concurrency=concurrency)
        return agents.record(
            study_of(ask_all),
            agents.battery(5),
            backend,
            tmp_path / "run.jsonl",
            models={"main": "asked-model"},
            progress=progress,
        )

    all_sent = threading.Barrier(concurrency)

    def answer(n):
        if n <= concurrency:
            all_sent.wait(60)
        return server.message()

    server.answer = answer
    broken = {
        "parser raises": {"parse": lambda request, text: int(text)},
        "parser gives NaN": {"parse": lambda request, text: float("nan")},
        "progress raises": {"progress": lambda done: int("many")},
    }
    with pytest.raises(ValueError):
        record(**broken[fault])
    assert len(server.bodies) == concurrency
    assert record().calls.parsed.tolist() == ["Answer: 1"] * 5
    assert len(server.bodies) == 5


def test_a_second_interruption_is_not_put_off(ctrl_c):
    reached = []
    with pytest.raises(KeyboardInterrupt), deferred_interruption() as interrupted:
        for _ in range(2):
            reached.append(interrupted())
            ctrl_c()
        reached.append("end")
    assert reached == [False, True]


def test_a_run_may_be_made_off_the_main_thread(ask):
    with ThreadPoolExecutor(1) as pool:
        assert len(pool.submit(ask, 2).result()) == 2


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({}, "needs a budget"),
        ({"max_calls": 0}, "max_calls must be a positive"),
        ({"max_tokens": float("nan")}, "max_tokens must be a positive"),
        ({"max_calls": 1, "api_key": None, "base_url": None}, r"Set \w+_API_KEY"),
        ({"max_calls": 1, "base_url": "localhost:8080"}, "whole address"),
    ],
)
def test_it_cannot_be_made_without_a_budget_and_a_key(hosted, options, says):
    with pytest.raises(LabkitError, match=says):
        hosted(**options)


@pytest.fixture
def command(server, monkeypatch, tmp_path):
    maker = {"claude": "ANTHROPIC", "openai": "OPENAI"}[server.api]
    monkeypatch.setenv(f"{maker}_API_KEY", KEY)
    monkeypatch.setenv(f"{maker}_BASE_URL", server.url.replace("//", "//me:secret@"))
    monkeypatch.chdir(tmp_path)
    return f"record debate --backend {server.api} --n-items 2".split()


MODELS, BUDGET = ["--model", "m1", "--model", "m2"], ["--max-calls", "200"]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ([*BUDGET, "--yes"], "--model main=NAME --model other=NAME"),
        ([*BUDGET, "--yes", "--model", "m1"], "--model other=NAME"),
        ([*MODELS, "--yes"], "needs a budget"),
        ([*MODELS, *BUDGET], "pass --yes"),
    ],
)
def test_nothing_is_sent_without_models_a_budget_and_consent(command, server, capsys, flags, says):
    assert main([*command, *flags]) == 2
    assert says in capsys.readouterr().err
    assert server.bodies == []


def test_the_estimate_comes_before_the_question(command, server, capsys, monkeypatch):
    shown = []
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: shown.append(capsys.readouterr().out) or "")
    assert main([*command, *MODELS, *BUDGET]) == 1
    assert "about 80 calls" in shown[0]
    assert "stops at 200 calls" in shown[0]
    assert f"go to 127.0.0.1:{server.server_port}, with your key" in shown[0]
    assert server.bodies == []


def test_a_key_in_the_environment_makes_nothing_go_live(command, server):
    assert main(["record", "debate"]) == 0
    assert main([*command, *MODELS, *BUDGET, "--yes", "--estimate"]) == 0
    assert server.bodies == []


def test_a_killed_command_resumes_without_losing_or_repeating_a_call(command, server, tmp_path):
    command += [*MODELS, *BUDGET, "--yes", "--base-url", server.url, "--concurrency", "1"]
    stalled = threading.Event()

    def answer(n):
        if n == 12:
            stalled.set()
            server.closing.wait(60)
        return server.message(f"Calculator: 1\nAnswer: {n}\nConfidence: 50%")

    server.answer = answer
    script = "import sys; from labkit.cli import main; sys.exit(main())"
    with subprocess.Popen([sys.executable, "-c", script, *command], env=os.environ) as child:
        reached = stalled.wait(120)
        child.kill()
    assert reached
    journal = tmp_path / "debate.jsonl"
    before = journal.read_bytes()
    assert len(agents.load_recording(journal, unfinished=True).calls) == 11

    assert main(command) == 0
    assert journal.read_bytes().startswith(before)
    calls = agents.load_recording(journal).calls
    served = sorted(int(text.split()[3]) for text in calls.text)
    assert served == [n for n in range(1, len(server.bodies) + 1) if n != 12]
    assert main(["record", "debate", "--recording", str(journal)]) == 0
