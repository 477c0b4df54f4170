"""What is particular to OpenAI's API, and the route from a user's texts to a report."""

import json
import math
import re
from pathlib import Path

import pytest

from labkit import LabkitError, agents
from labkit.agents._backends.hosted import openai
from labkit.cli import main


@pytest.fixture
def backend(server):
    server.api = "openai"
    return agents.OpenAI(base_url=server.url, max_calls=200, concurrency=1)


def ask(backend, form="{Yes|No}"):
    call = agents.CallId("s", "x", "i", "a")
    ((_, reply),) = backend.complete([agents.Request(call, "m", "?", form=form, temperature=0.3)])
    return reply


def test_a_server_of_ones_own_needs_no_key(backend, server):
    assert ask(backend, form="").settings["temperature"] == server.bodies[0]["temperature"] == 0.3
    assert "logprobs" not in server.bodies[0]
    assert "your key" not in backend.terms


@pytest.fixture
def account(server, monkeypatch):
    """Every variable by which the SDK names an account, each with a made-up value."""
    server.api = "openai"
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: private-gate\nauthorization: private-too")
    monkeypatch.setenv("THEIR_KEY", "theirs")


@pytest.mark.parametrize("default", ["", "http://127.0.0.1:1/v1"])
@pytest.mark.parametrize(
    ("given", "sent"),
    [({}, "none"), ({"api_key": "mine"}, "mine"), ({"key_variable": "THEIR_KEY"}, "theirs")],
)
def test_one_servers_key_is_not_sent_to_another(account, server, monkeypatch, default, given, sent):
    monkeypatch.setenv("OPENAI_BASE_URL", default)
    backend = agents.OpenAI(base_url=server.url, max_calls=1, **given)
    ask(backend)
    assert server.keys == [sent]
    assert "private" not in server.headers[0]
    assert ("your key" in backend.terms) == bool(given)


def test_the_default_server_gets_its_key_even_when_named(account, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.delenv("OPENAI_CUSTOM_HEADERS")
    ask(agents.OpenAI(base_url=f"{server.url}/", max_calls=1))
    assert server.keys == ["private-API_KEY"]
    assert "private-PROJECT_ID" in server.headers[0]


def test_the_command_says_how_to_give_another_servers_key(account, server, tmp_path, capsys):
    server.answer = lambda n: (
        server.message() if server.keys[-1] == "theirs" else server.error(401, "no_key")
    )
    command = f"record debate --backend openai --base-url {server.url} --model main=a --yes"
    command += " --model other=b --pilot --n-items 1 --max-calls 200 --output"
    command = [*command.split(), str(tmp_path / "run.jsonl")]
    assert main(command) != 0
    assert "name that with --key-variable" in capsys.readouterr().err
    assert main([*command, "--key-variable", "UNSET_KEY"]) != 0
    assert "Set UNSET_KEY" in capsys.readouterr().err
    assert main([*command, "--key-variable", "THEIR_KEY"]) == 0


YES = {"Yes": math.log(0.5), " yes": math.log(0.1), "No": math.log(0.3), "Maybe": math.log(0.01)}


@pytest.mark.parametrize(
    ("form", "tokens", "chances"),
    [
        ("{Yes|No}", [("**", {}), ("Yes", YES), ("**", {})], [{"Yes": 0.6, "No": 0.3}]),
        ("{Yes|Unsure}", [("Yes", YES | {"?": -9999})], [{"Yes": 0.6, "Unsure": 0.01}]),
        (
            "A: {Yes|No}\nB: {PASS|FAIL}",
            [("A:", {}), (" No", YES), ("\nB:", {}), (" P", {" P": 0, " F": -2}), ("ASS", {})],
            [{"Yes": 0.6, "No": 0.3}, {"PASS": 1, "FAIL": math.exp(-2)}],
        ),
        ("{Yes|No}", [("No", YES), (" doubt", {}), (", yes", {})], []),
        ("{Yes|No}", [("Let me see.", {}), (" Yes", YES)], []),
        ("{Yes|No}", [("Yes", {})], []),
        ("{Yes|No}", [], []),
    ],
)
def test_log_probabilities_are_those_at_the_choice(backend, server, form, tokens, chances):
    server.answer = lambda n: server.message(tokens=tokens)
    found = [{k: math.exp(v) for k, v in each.items()} for each in ask(backend, form).logprobs]
    assert found == [pytest.approx(each, abs=1e-4) for each in chances]


def test_settings_that_a_reasoning_model_refuses_are_dropped_once(backend, server):
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0.3 with this model.",
        "logprobs": "Unsupported parameter: 'logprobs' is not supported with this model.",
    }

    def answer(n):
        for name in refusals.keys() & server.bodies[n - 1].keys():
            return server.error(400, "x", refusals[name], code="unsupported_parameter")
        return server.message()

    server.answer = answer
    assert [ask(backend).settings["attempts"] for _ in range(2)] == [4, 1]
    assert "temperature" not in ask(backend).settings
    assert server.bodies[-1]["max_completion_tokens"] == 16_000
    assert "top_logprobs" not in server.bodies[-1]


def test_a_refusal_that_another_thread_meets_meanwhile_leaves_a_limit(backend, server, monkeypatch):
    monkeypatch.setattr(openai, "choice_blanks", lambda _: backend._refused["m"].add("max_tokens"))
    ask(backend)
    assert server.bodies[0]["max_tokens"] == 16_000


def test_an_empty_account_is_not_waited_for(backend, server):
    server.answer = lambda n: server.error(429, "x", "No credit.", code="insufficient_quota")
    with pytest.raises(LabkitError, match="No credit"):
        ask(backend)
    assert len(server.bodies) == 1


def test_a_reply_with_no_usage_counts_as_its_worst_case(backend, server):
    server.answer = lambda n: (200, server.message()[1][:-1], {})
    assert ask(backend).status == "ok"
    assert backend.tokens > 16_000


@pytest.fixture
def texts(server, tmp_path, monkeypatch):
    """Forty texts, of which the even ones are good. The first twenty have been checked."""
    monkeypatch.chdir(tmp_path)
    truths = ["PASS", "FAIL"] * 10 + [""] * 20
    rows = [f"t{n},Reply {n},{truth}\n" for n, truth in enumerate(truths)]
    Path("texts.csv").write_text("".join(["id,text,truth\n", *rows]))
    return lambda n: int(
        re.search(r"Reply (\d+)", server.bodies[n - 1]["messages"][1]["content"])[1]
    )


def test_the_guides_route_from_texts_to_a_judge_report(backend, server, texts, capsys):
    guide = (Path(__file__).parents[2] / "book/guides/model-runs.md").read_text("utf-8")
    (code,) = [c for c in re.findall(r"```python\n(.*?)```", guide, re.S) if "judge_texts" in c]
    # The judge passes every good text, and the bad ones numbered 1, 5, 9 and so on.
    server.answer = lambda n: server.message(
        f"Hm.\n**Verdict:** {'FAIL' if texts(n) % 4 == 3 else 'pass'}"
    )
    for _ in range(2):
        exec(code.replace("http://localhost:11434/v1", server.url), {})
    assert len(server.bodies) == 40
    assert not any("FAIL" in body["messages"][1]["content"] for body in server.bodies)
    assert main(["report", "judge", "judged.csv", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["sensitivity"], figures["specificity"]) == (1, 0.5)


def test_scores_from_two_models_go_to_a_ratings_report(backend, server, texts, capsys):
    Path("texts.csv").write_text("text\n" + "".join(f"Reply {n}\n" for n in range(10)))
    server.answer = lambda n: server.message(
        "Who knows?" if n == 1 else f"Score: {1 + texts(n) % 5}/5"
    )
    scores = agents.judge_texts(
        "texts.csv",
        'Rate {text} as {"a": 1}',
        range(1, 6),
        backend,
        models=["a", "b"],
        journal="j.jsonl",
    )
    assert scores.score.isna().sum() == 1
    scores.to_csv("scores.csv", index=False)
    assert main(["report", "ratings", "scores.csv", "--json"]) == 0
    assert '"alpha": 1.0' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("prompt", "choices", "models", "says"),
    [
        ("Is it good?", ["A", "B"], ["m"], "name a column"),
        ("{body}", ["A", "B"], ["m"], "body"),
        ("{text}", "AB", ["m"], "two or more"),
        ("{text}", ["A", "B"], "m", "list of different names"),
    ],
)
def test_a_judge_that_cannot_work_sends_nothing(
    backend, server, texts, prompt, choices, models, says
):
    with pytest.raises(LabkitError, match=says):
        agents.judge_texts("texts.csv", prompt, choices, backend, models=models, journal="j.jsonl")
    assert server.bodies == []
