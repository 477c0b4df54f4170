"""Next-token logits from a ``transformers`` model."""

import inspect
import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from labkit.errors import LabkitError

Logits = NDArray[np.float32]
# Given (prompt, reply so far) pairs, return a row of next-token logits for each.
Step = Callable[[Sequence[tuple[list[int], list[int]]]], Logits]
# Some chat formats state today's date, which would make a reply depend on the day of the run.
_NOW = re.compile(r"""strftime_now\(["'](.*?)["']\)""")
_TODAY = date(2026, 1, 1)


class Network:
    """A model and its tokeniser, loaded by name or from a folder."""

    def __init__(self, name: str, *, dtype: str, device: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise LabkitError(
                "Running open weights needs torch and transformers. In the course's folder, "
                'run: pip install ".[open-weights]"'
            ) from error
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, clean_up_tokenization_spaces=False
            )
            loader = (
                transformers.AutoModelForSeq2SeqLM
                if config.is_encoder_decoder
                else transformers.AutoModelForCausalLM
            )
            stored = "auto" if dtype == "int8" else getattr(torch, dtype)
            self.model = loader.from_pretrained(name, dtype=stored)
        except (OSError, ValueError) as error:
            raise LabkitError(f"Cannot load the model {name!r}: {error}") from error
        self.provenance: dict[str, str | int] = {
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }
        if dtype == "int8":
            from labkit.agents._backends.local import int8

            int8.quantise(self.model)
            self.provenance["weight_bits"] = int8.weight_bits()
        try:
            self.model.to(device).eval()
        except (RuntimeError, AssertionError) as error:
            raise LabkitError(f"Cannot use the device {device!r}: {error}") from error
        self.revision: str = _commit(name)
        ends = self.model.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self.width: int = config.get_text_config().hidden_size
        self.context: float = getattr(config.get_text_config(), "max_position_embeddings", np.inf)

    @cached_property
    def numerals(self) -> dict[int, str]:
        """The tokens that could be part of a number, with their text."""
        pieces = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        return {token: s for token, s in enumerate(pieces) if re.fullmatch(r"[ 0-9-]+", s)}

    @cached_property
    def has_system_turn(self) -> bool:
        """Whether the chat format shows a system prompt. Some refuse one, and some drop it."""
        if not self.tokenizer.chat_template:
            return False
        try:
            return "Be brief." in self._chat("Be brief.", "Hello.")
        except jinja2.TemplateError:
            return False

    def prompt(self, system: str, text: str) -> list[int]:
        """Return the tokens of a prompt, in the model's chat format if it has one."""
        folded = f"{system}\n\n{text}" if system else text
        if not self.tokenizer.chat_template:
            return list(self.tokenizer.encode(folded.strip()))
        try:
            chat = self._chat(system, text) if self.has_system_turn else self._chat("", folded)
        except jinja2.TemplateError as error:
            raise LabkitError(f"The model's chat format refuses the prompt: {error}") from error
        return self.encode(chat)

    def _chat(self, system: str, text: str) -> str:
        turns = [{"role": "system", "content": system}] if system else []
        turns.append({"role": "user", "content": text})
        template = _NOW.sub(
            lambda call: repr(_TODAY.strftime(call[1])), self.tokenizer.get_chat_template()
        )
        # A reply's template is written straight after the prompt, which leaves no place to think.
        return str(
            self.tokenizer.apply_chat_template(
                turns,
                chat_template=template,
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
        )

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def start_batch(self) -> Step:
        """Return a step function that remembers what it has computed for one batch."""
        if self.model.config.is_encoder_decoder:
            return _EncoderDecoder(self.model)
        windowed = getattr(self.model.config, "sliding_window", None)
        if self.model.config.model_type in ("llama", "smollm3", "granite") and not windowed:
            return _PrefixTree(self.model)
        return _OneByOne(self.model)


def _forward(model: Any, cache: Any, **inputs: Any) -> tuple[Any, Any]:
    """Return the logits and the new cache, whose name depends on the version of transformers."""
    name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    output = model(**inputs, **{name: cache}, use_cache=True)
    return output.logits[0].float().cpu().numpy(), output.get("cache", output.get(name))


def _commit(name: str) -> str:
    """The hub's cache keeps each file under ``snapshots/COMMIT``; a folder has no commit."""
    import transformers

    if Path(name).is_dir():
        return "local folder"
    return Path(transformers.utils.cached_file(name, "config.json")).parent.name


class _PrefixTree:
    """Compute each distinct prefix in a batch once.

    The batch is laid out as one sequence holding the nodes of a tree of tokens. Each node has its
    depth as its position and attends only to its ancestors, so it gets the logits that it would
    get alone. Ten samples of one prompt then cost one prompt, and nothing is spent on padding.
    This needs plain causal attention in every layer, so it is used for Llama-type models only.
    """

    def __init__(self, model: Any) -> None:
        import transformers

        transformers.AttentionInterface.register("ancestors", _attend_to_ancestors)
        model.set_attn_implementation("ancestors")
        self.model = model
        self.children: dict[tuple[int, int], int] = {}
        self.size = 0
        self.cache: Any = None

    def __call__(self, texts: Sequence[tuple[list[int], list[int]]]) -> Logits:
        import torch

        known = self.size
        tokens: list[int] = []
        paths: list[list[int]] = []
        leaves = []
        for prompt, reply in texts:
            sequence, node = prompt + reply, -1
            path: list[int] = []
            for depth, token in enumerate(sequence, start=1):
                parent, node = node, self.children.get((node, token), -1)
                # Logits are not kept between steps, so a last token is always computed afresh.
                if node < 0 or (depth == len(sequence) and node < known):
                    node, self.size = self.size, self.size + 1
                    self.children[parent, token] = node
                    tokens.append(token)
                    paths.append([*path, node])
                path.append(node)
            leaves.append(node - known)
        mask = np.full((len(tokens), self.size), -np.inf, dtype=np.float32)
        for row, path in enumerate(paths):
            mask[row, path] = 0
        wanted, rows = np.unique(leaves, return_inverse=True)
        device = self.model.device
        with torch.inference_mode():
            logits, self.cache = _forward(
                self.model,
                self.cache,
                input_ids=torch.tensor([tokens], device=device),
                position_ids=torch.tensor([[len(path) - 1 for path in paths]], device=device),
                attention_mask=torch.from_numpy(mask)[None, None].to(device, self.model.dtype),
                logits_to_keep=torch.from_numpy(wanted).to(device),
            )
        return np.asarray(logits[rows])


def _attend_to_ancestors(
    module: Any, query: Any, key: Any, value: Any, attention_mask: Any, scaling: float, **_: Any
) -> tuple[Any, None]:
    """Take the queries a few at a time, and skip the many keys that none of the few can see."""
    import torch

    parts = []
    for queries, mask in zip(query.split(32, dim=2), attention_mask.split(32, dim=2), strict=True):
        seen = mask[0, 0].amax(dim=0).eq(0).nonzero()[:, 0]
        keys, values = key.index_select(2, seen), value.index_select(2, seen)
        parts.append(
            torch.nn.functional.scaled_dot_product_attention(
                queries, keys, values, mask.index_select(3, seen), scale=scaling, enable_gqa=True
            )
        )
    return torch.cat(parts, dim=2).transpose(1, 2), None


class _OneByOne:
    """Run any other decoder one text at a time, each carrying on from its own cache."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.caches: list[tuple[list[int], Any]] = []

    def __call__(self, texts: Sequence[tuple[list[int], list[int]]]) -> Logits:
        import torch

        earlier, self.caches, rows = self.caches, [], []
        for prompt, reply in texts:
            sequence, done, cache = prompt + reply, 0, None
            for place, (seen, _) in enumerate(earlier):
                if len(seen) < len(sequence) and sequence[: len(seen)] == seen:
                    done, cache = len(seen), earlier.pop(place)[1]
                    break
            with torch.inference_mode():
                new = torch.tensor([sequence[done:]], device=self.model.device)
                logits, cache = _forward(self.model, cache, input_ids=new)
            if cache is not None:
                self.caches.append((sequence, cache))
            rows.append(logits[-1].copy())
        return np.stack(rows)


class _EncoderDecoder:
    """Encode each distinct prompt once, and decode the replies as a padded batch."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.encoded: dict[tuple[int, ...], Any] = {}

    def __call__(self, texts: Sequence[tuple[list[int], list[int]]]) -> Logits:
        import torch

        def pad(rows: list[Any]) -> Any:
            return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.model.device)

        start = self.model.config.decoder_start_token_id
        with torch.inference_mode():
            for prompt in {tuple(prompt) for prompt, _ in texts} - self.encoded.keys():
                states = self.model.get_encoder()(input_ids=pad([torch.tensor(prompt)]))
                self.encoded[prompt] = states.last_hidden_state[0]
            logits = self.model(
                encoder_outputs=(pad([self.encoded[tuple(prompt)] for prompt, _ in texts]),),
                attention_mask=pad([torch.ones(len(prompt)) for prompt, _ in texts]),
                decoder_input_ids=pad([torch.tensor([start, *reply]) for _, reply in texts]),
                use_cache=False,
            ).logits
            last = logits[range(len(texts)), [len(reply) for _, reply in texts]]
        return np.asarray(last.float().cpu().numpy())
