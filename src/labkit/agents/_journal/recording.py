"""A journal read back as tables."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from labkit._core.words import count
from labkit.agents._calls import CallId
from labkit.agents._journal.events import Event, index_calls, item_of, read_events
from labkit.agents._journal.rereading import reread
from labkit.agents._tasks.items import Item
from labkit.datasets import bundled
from labkit.errors import LabkitError

_PLACE = list(CallId._fields)
_DETAIL = ["model", "revision", "date", "status", "text", "parsed", "logprobs"]
_DETAIL += ["input_tokens", "output_tokens", "seconds", "system", "prompt", "form", "settings"]


class Recording:
    """One run of a study. The order of the journal's lines makes no difference to it.

    Attributes
    ----------
    study, backend, date : str
        The study's name, the backend that answered, and when the run began.
    models : dict
        The model in each role.
    options : dict
        The design, including who was assigned to what.
    items : dict
        Each :class:`Item`, by its id.
    finished : bool
        Whether the run reached its end.
    events : list of dict
        The journal's lines.
    """

    def __init__(self, events: list[Event]) -> None:
        header = next(event for event in events if event["event"] == "header")
        self.events = events
        self.study: str = header["study"]
        self.backend: str = header["backend"]
        self.date: str = header["date"]
        self.models: dict[str, str] = header["models"]
        self.options: dict[str, Any] = header["options"]
        self.items: dict[str, Item] = {item["id"]: item_of(item) for item in header["items"]}
        self.finished = any(event["event"] == "end" for event in events)
        self._calls = dict(sorted(index_calls(events).items()))

    def __repr__(self) -> str:
        used = sorted({(call["model"], call["revision"]) for call in self._calls.values()})
        return "\n".join(
            [
                f"Recorded: the study {self.study!r}, {self.date[:10]}, backend {self.backend}"
                + ("" if self.finished else " (unfinished)"),
                f"{count(len(self.items), 'item')}, {count(len(self._calls), 'call')}",
                *(f"{model}, revision {revision}" for model, revision in used),
            ]
        )

    @cached_property
    def calls(self) -> pd.DataFrame:
        """A row for each call, with its id (whole and in parts), its request and its reply."""
        rows = [
            [call, *call, *map(reread(event, self.items).get, _DETAIL)]
            for call, event in self._calls.items()
        ]
        return pd.DataFrame(rows, columns=["id", *_PLACE, *_DETAIL])

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row for each ``source`` call that a ``target`` call was shown."""
        rows = [(CallId(*seen), call) for call, e in self._calls.items() for seen in e["sees"]]
        return pd.DataFrame(rows, columns=["source", "target"])

    @cached_property
    def tools(self) -> pd.DataFrame:
        """A row for each use of a tool, with who asked, its input and output, and if it worked."""
        return self._notes("tool", ["tool", "input", "output", "ok"])

    @cached_property
    def spawns(self) -> pd.DataFrame:
        """A row for each spawn, in which the ``agent`` is the parent of the ``child``."""
        return self._notes("spawn", ["child"])

    def _notes(self, kind: str, columns: list[str]) -> pd.DataFrame:
        events = [event for event in self.events if event["event"] == kind]
        rows = sorted([CallId(*e["id"]), *e["id"], *map(e.get, columns)] for e in events)
        return pd.DataFrame(rows, columns=["id", *_PLACE, *columns])

    def cost(self, by: str | list[str] = "arm") -> pd.DataFrame:
        """Total the calls, tokens and seconds, grouped by columns of :attr:`calls`."""
        spent = ["calls", "input_tokens", "output_tokens", "seconds"]
        return self.calls.assign(calls=1).groupby(by)[spent].sum()

    def votes(self) -> pd.DataFrame:
        """Return a row for each vote of a voting protocol, scored against the key.

        Where the ``status`` is not ``"ok"``, the ``answer``, the stated ``confidence`` and
        ``correct`` are all missing: what a failed call counts as is for the analysis to say.
        ``tokens`` includes the turn's request to a tool.
        """
        turn = ["arm", "item", "agent", "round", "sample"]
        calls = self.calls.assign(tokens=self.calls.input_tokens + self.calls.output_tokens)
        calls["tokens"] = calls.groupby(turn).tokens.transform("sum")
        last = calls.drop_duplicates(turn, keep="last").reset_index(drop=True)
        said = [p if isinstance(p, dict) and "answer" in p else {} for p in last.parsed]
        if not any(said) and (last.status == "ok").any():
            raise LabkitError(f"The recording of {self.study!r} holds no votes. See its .calls.")
        marks = [
            self.items[item].is_correct(vote["answer"]) if vote else None
            for item, vote in zip(last["item"], said, strict=True)
        ]
        return last[[*turn, "model", "status", "tokens"]].assign(
            answer=pd.Series([vote.get("answer") for vote in said], dtype=object),
            confidence=pd.Series([vote.get("confidence") for vote in said], dtype=float),
            correct=pd.Series(marks, dtype="boolean"),
        )


def load_recording(
    source: str | Path, *, study: str | None = None, unfinished: bool = False
) -> Recording:
    """Open a bundled recording by its name, or any journal by its path.

    A run that stopped early is refused, unless ``unfinished`` is true. Name the ``study`` that
    your analysis is written for, and a recording of any other is refused too.

    Examples
    --------
    >>> recording = load_recording("debate")
    >>> recording.study, recording.backend
    ('debate', 'open-weights')
    """
    folder = bundled("data") / "recordings"
    ours = {path.name.removesuffix(".jsonl.gz"): path for path in folder.glob("*.jsonl.gz")}
    path = ours[source] if isinstance(source, str) and source in ours else Path(source).expanduser()
    if not path.exists():
        raise LabkitError(
            f"There is no file {str(source)!r}, and no bundled recording of that name "
            f"(there are: {', '.join(sorted(ours))}). To make one, see: labkit record --help"
        )
    recording = Recording(read_events(path))
    if study not in (None, recording.study):
        raise LabkitError(
            f"{source} is a recording of the study {recording.study!r}, and this analysis is "
            f"written for {study!r}. To record that one, see: labkit record {study} --help"
        )
    if not recording.finished and not unfinished:
        raise LabkitError(
            f"{path} stopped before its end. Run the same labkit record command again to finish "
            "it, or pass unfinished=True to read what there is."
        )
    return recording
