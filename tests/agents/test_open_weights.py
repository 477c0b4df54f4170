"""Forms, seeds and batches on a toy network; then, marked slow, real models."""

import re
import sys
from collections import Counter
from dataclasses import replace

import jinja2
import numpy as np
import pytest

from labkit import LabkitError, agents
from labkit.agents import CallId, Request
from labkit.agents._backends.local.networks import Network
from labkit.cli import main


class Toy:
    """One token to a character. The next is drawn from a table, by the last one written."""

    revision, width, context = "toy", 40, 200

    def __init__(self, name, **options):
        self.provenance, self.ends = {}, {0}
        self.numerals = {ord(c): c for c in " -0123456789"}
        self.table = {
            "": {"h": 1},
            "h": {"i": 1},
            "i": {"\n": 1},
            "\n": {"\0": 1},
            ":": {"z": 0.9, "4": 0.1},
            "4": {"2": 1},
            "2": {"z": 1},
            "z": {"z": 1},
            "?": {"Y": 0.3, "N": 0.1, "z": 0.6},
            ">": {"h": 1},
            "=": {"7": 1},
            "7": {",": 1},
            ",": {" ": 1},
        }

    def prompt(self, system, text):
        return self.encode(text)

    def encode(self, text):
        return list(text.encode())

    def decode(self, tokens):
        return bytes(tokens).decode().replace("\0", "")

    def start_batch(self):
        def step(texts):
            logits = np.full((len(texts), 128), -50, dtype=np.float32)
            for row, (_, reply) in enumerate(texts):
                for character, chance in self.table[self.decode(reply[-1:])].items():
                    logits[row, ord(character)] = np.log(chance)
            return logits

        return step


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr("labkit.agents._backends.local.networks.Network", Toy)


def samples(n=1, model="toy", prompt="prompt", **options):
    return [
        Request(CallId("s", "x", prompt, "a", sample=k), model, prompt, **options) for k in range(n)
    ]


def ask(requests, **options):
    return agents.Run("s", agents.OpenWeights(**options)).ask(requests)


@pytest.mark.parametrize(
    ("form", "text", "status"),
    [
        ("", "hi\n", "ok"),
        (">{}|>{}.", ">hi|>hi.", "ok"),
        ("n:{#}%", "n:42%", "ok"),
        ("n={#};", "n=7;", "ok"),
        ("z{}!", "z" * 9, "truncated"),
        ("\n{}", "\n", "empty"),
    ],
)
def test_blanks_are_filled(toy, form, text, status):
    (reply,) = ask(samples(form=form, max_tokens=8))
    assert (reply.text, reply.status) == (text, status)
    assert (reply.input_tokens, reply.output_tokens) == (len("prompt"), len(text))


class Scripted(Toy):
    """Says its prompt after "Answer:", with an operator and its space as one token."""

    has_system_turn = True

    def encode(self, text):
        return [1 if piece == " +" else ord(piece) for piece in re.findall(r" \+|.|\n", text)]

    def decode(self, tokens):
        return super().decode(tokens).replace("\1", " +")

    def prompt(self, system, text):
        self.script = self.encode(f"Answer: {text}\nConfidence: 70%")
        return [1]

    def start_batch(self):
        def step(texts):
            ((_, reply),) = texts
            logits = np.full((1, 128), -50, dtype=np.float32)
            logits[0, self.script[len(reply)] if len(reply) < len(self.script) else 0] = 0
            return logits

        return step


@pytest.mark.parametrize(
    ("said", "answer"), [("92", "92"), ("83 + 9 = 92", "92"), ("3/4", "0.75"), ("83 + 9", None)]
)
def test_a_vote_is_not_cut_off_at_the_first_number_of_a_calculation(monkeypatch, said, answer):
    monkeypatch.setattr("labkit.agents._backends.local.networks.Network", Scripted)
    question = agents.Item("q", said, "92", "number").blind()
    run = agents.Run("s", agents.OpenWeights())
    (vote,) = agents.blind_vote(run, [question], [agents.Agent("a", "toy")], arm="x")["q"]
    assert (vote.answer, vote.confidence) == (answer, answer and 0.7)


@pytest.mark.parametrize("form", ["Answer: {#} + {#} = {#}", "Answer: {#} + 9 = {#}"])
def test_a_form_that_sets_out_a_calculation_keeps_its_own_operators(monkeypatch, form):
    monkeypatch.setattr("labkit.agents._backends.local.networks.Network", Scripted)
    assert ask(samples(prompt="83 + 9 = 92 + 1", form=form))[0].text == "Answer: 83 + 9 = 92"


@pytest.mark.parametrize(("temperature", "share"), [(0, 1), (0.5, 0.9), (1, 0.75)])
def test_choices_follow_the_model_and_keep_its_log_probabilities(toy, temperature, share):
    replies = ask(samples(1000, form="?{Yes|No}", temperature=temperature))
    counts = Counter(reply.text for reply in replies)
    assert counts["?Yes"] + counts["?No"] == 1000
    assert counts["?Yes"] / 1000 == pytest.approx(share, abs=0.045)
    assert replies[0].logprobs[0] == pytest.approx(
        {"Yes": np.log(0.3), "No": np.log(0.1)}, abs=1e-4
    )


def test_a_reply_depends_on_the_seed_and_its_id_but_not_on_its_batch(toy):
    def texts(requests, **options):
        return [reply.text for reply in ask(requests, **options)]

    requests = samples(40, form="?{Yes|No}") + samples(40, prompt="p" * 99, form="?{Yes|No}")
    assert texts(requests) == texts(requests[::-1], batch_size=7)[::-1] != texts(requests, seed=1)


@pytest.mark.parametrize(("form", "says"), [("none", "no blank"), ("?{No|Nor|Yes}", "different")])
def test_bad_forms_are_refused(toy, form, says):
    with pytest.raises(LabkitError, match=says):
        ask(samples(form=form))


def test_a_prompt_too_long_for_the_model_is_refused(toy):
    with pytest.raises(LabkitError, match="prompt of 150 tokens"):
        ask(samples(prompt="p" * 150, max_tokens=64))


class Tokenizer:
    """Renders a chat template as transformers does, with a token for each byte."""

    def __init__(self, template):
        self.chat_template = template

    def get_chat_template(self):
        return self.chat_template

    def apply_chat_template(self, turns, chat_template, **options):
        def refuse(message):
            raise jinja2.TemplateError(message)

        return jinja2.Template(chat_template).render(messages=turns, raise_exception=refuse)

    def encode(self, text, **options):
        return text.encode()


@pytest.mark.parametrize(
    ("for_system", "shown", "note"),
    [
        ("[{{ m.content }}]", "[Be kind.]<Hi>", None),
        ("{{ raise_exception('No system role') }}", "<Be kind.\n\nHi>", "folded into the prompt"),
        ("", "<Be kind.\n\nHi>", "folded into the prompt"),
    ],
)
def test_a_system_prompt_reaches_a_model_with_no_turn_for_it(
    toy, monkeypatch, for_system, shown, note
):
    network = object.__new__(Network)
    network.tokenizer = Tokenizer(
        "{% for m in messages %}{% if m.role == 'user' %}<{{ m.content }}>{% else %}"
        + for_system
        + "{% endif %}{% endfor %}"
    )
    assert bytes(network.prompt("Be kind.", "Hi")).decode() == shown
    monkeypatch.setattr(Toy, "has_system_turn", network.has_system_turn, raising=False)
    assert ask(samples(system="Be kind."))[0].settings.get("system") == note


def test_a_chat_format_that_states_the_date_gives_the_same_prompt_every_day():
    network = object.__new__(Network)
    network.tokenizer = Tokenizer("""{{ strftime_now("%d %B") ~ strftime_now(', %Y') }}""")
    assert bytes(network.prompt("", "Hi")).decode() == "01 January, 2026"


def test_int8_is_refused_off_the_processor():
    with pytest.raises(LabkitError, match="processor only"):
        agents.OpenWeights(dtype="int8", device="cuda")


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(LabkitError, match=re.escape('".[open-weights]"')):
        ask(samples())


SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.slow
@pytest.mark.parametrize("name", [SMALLEST, "distilbert/distilgpt2", "google/flan-t5-small"])
def test_real_replies_match_those_of_transformers_own_generate(name):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    prompts = ["What is the capital of France?", "What is the capital of Peru?", "Name a fruit."]
    requests = [r for p in prompts for r in samples(2, name, p, temperature=0, max_tokens=8)]
    replies = ask(requests)
    choices = ask([replace(r, form="{Yes|No}") for r in requests])

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    seq2seq = "t5" in name
    loader = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    model = loader.from_pretrained(name, dtype=torch.float32)
    for request, reply, choice in zip(requests, replies, choices, strict=True):
        text = request.prompt
        if tokenizer.chat_template:
            turns = [{"role": "user", "content": text}]
            text = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        inputs = tokenizer(text, return_tensors="pt")
        output = model.generate(
            **inputs,
            do_sample=False,
            max_new_tokens=8,
            output_logits=True,
            return_dict_in_generate=True,
        )
        written = output.sequences[0, 0 if seq2seq else inputs.input_ids.shape[1] :]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True)
        yes = output.logits[0][0].log_softmax(0)[
            tokenizer.encode("Yes", add_special_tokens=False)[0]
        ]
        assert choice.logprobs[0]["Yes"] == pytest.approx(yes.item(), abs=2e-3)
        assert re.fullmatch("[0-9a-f]{40}", reply.revision)


@pytest.mark.slow
def test_an_int8_layer_keeps_small_inputs_beside_a_huge_one():
    torch = pytest.importorskip("torch")
    from labkit.agents._backends.local import int8

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(384, 64))
    inputs = torch.randn(1, 5, 384)
    # Unturned, a step of 300 / 127 would round most of the other inputs to zero.
    inputs[..., 7] = 300
    with torch.inference_mode():
        model[0].weight[:, 7] = 0
        exact = model(inputs)
        int8.quantise(model)
        # A weight's rounding error, times 300, is about 0.11 of an output with 8 bits and 0.22
        # with 7. The inputs' rounding adds 0.07, in quadrature. Unturned, that alone is over 0.6.
        limit = {7: 0.3, 8: 0.2}[int8.weight_bits()]
        assert (model(inputs) - exact).norm() < limit * exact.norm()
        assert torch.allclose(model(inputs[:, :1]), model(inputs)[:, :1], atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["vnni", "fbgemm", "floats"])
def test_every_int8_kernel_multiplies_exactly(kernel):
    torch = pytest.importorskip("torch")
    from labkit.agents._backends.local import int8

    if kernel != "floats" and int8._kernel() not in (kernel, "fbgemm"):
        pytest.skip(f"This processor does not use {kernel}.")
    torch.manual_seed(0)
    limit = int8._LARGEST_WEIGHT[kernel]
    inputs = torch.randint(-127, 128, (3, 1024))
    weight = torch.randint(-limit, limit + 1, (2200, 1024))
    # The largest products side by side would overflow a sum that is kept in 16 bits.
    inputs[0], weight[0], weight[1] = 127, limit, -limit
    product = int8._multiplier(weight.float(), kernel)(inputs.float())
    assert product.equal((inputs @ weight.T).float())


@pytest.mark.slow
def test_the_smallest_model_records_the_debate_study(tmp_path):
    pytest.importorskip("transformers")
    path = str(tmp_path / "run.jsonl")
    flags = ["--model", SMALLEST, "--model", SMALLEST, "--n-items", "1", "--output", path]
    assert main(["record", "debate", "--backend", "open-weights", *flags]) == 0
    assert main(["record", "debate", "--recording", path]) == 0
    assert (agents.load_recording(path).votes().status == "ok").mean() > 0.5
