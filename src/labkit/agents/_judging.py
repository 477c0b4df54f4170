"""Have models judge a user's own texts, and return a table that the reports take."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from labkit._core.report_kinds import KINDS
from labkit._tables import read_table
from labkit.agents._calls import Backend, CallId, Request
from labkit.agents._journal.recording import load_recording
from labkit.agents._run import Run
from labkit.agents._study import Study, record
from labkit.agents._tasks.items import Item, Question
from labkit.agents._tasks.replies import read_verdict
from labkit.errors import LabkitError

_PLACEHOLDER = re.compile(r"\{(\w[\w ]*)\}")


def judge_texts(
    path: str | Path,
    prompt: str,
    choices: Sequence[str | int],
    backend: Backend,
    *,
    models: Sequence[str],
    journal: str | Path,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Put your judge's prompt to each model, for each row of a table.

    Parameters
    ----------
    path : str or Path
        A table with a row for each text. It may have an ``id``, and a ``truth`` that holds your
        own label for the rows that you have checked.
    prompt : str
        The judge's prompt. A column's name in braces, such as ``{text}``, is replaced by its cell.
    choices : sequence of str or int
        What a judge may say, such as ``["PASS", "FAIL"]`` or ``range(1, 6)``.
    backend : Backend
        What answers the calls.
    models : sequence of str
        The judges.
    journal : str or Path
        Where every call is kept. Given the same one again, only the missing calls are made.
    encoding : str, optional
        The file's encoding, if it is not detected rightly.

    Returns
    -------
    DataFrame
        A row for each text and judge. For labels its columns are ``item``, ``rater`` and
        ``verdict``, for ``labkit report judge``. For whole numbers they are ``unit``, ``rater``
        and ``score``, with any ``truth`` as one more rater, for ``labkit report ratings``. The
        table's other columns follow, since they may name clusters or systems. A reply that could
        not be read leaves its cell empty.
    """
    if isinstance(models, str) or not models or len(set(models)) < len(models):
        raise LabkitError('models must be a list of different names, such as ["llama3.2"].')
    labels = [] if isinstance(choices, str) else [str(choice) for choice in choices]
    if len(set(labels)) < max(2, len(labels)) or not all(
        re.fullmatch("[^{|}]+", c) for c in labels
    ):
        raise LabkitError("choices must be a list of two or more different labels, with no { | }.")
    if not (columns := _PLACEHOLDER.findall(prompt)):
        raise LabkitError("The prompt must name a column in braces, such as {text}.")
    optional: dict[str, list[str]] = {name: [] for name in ("id", "truth") if name not in columns}
    table = read_table(
        path, required={name: [] for name in columns}, optional=optional, encoding=encoding
    )
    ids = list(table["id"]) if "id" in table else [f"row-{row}" for row in table.index]
    items = [
        Item(name, _filled(prompt, row), "There is no key.")
        for name, (_, row) in zip(ids, table.iterrows(), strict=True)
    ]
    numeric = all(label.isdecimal() for label in labels)
    study = _study(labels, "Score" if numeric else "Verdict", models)
    try:
        recording = record(study, items, backend, journal, models=study.models)
    except LabkitError as error:
        if error.code != "finished":
            raise
        recording = load_recording(Path(journal))
    said = dict(zip(recording.calls["id"], recording.calls.parsed, strict=True))
    rows = [
        (i, model, said[CallId(study.name, "judge", i, model)]) for i in ids for model in models
    ]
    if numeric and "truth" in table:
        rows += [(i, "truth", own) for i, own in zip(ids, table.pop("truth"), strict=True) if own]
    headers = ["unit", "rater", "score"] if numeric else ["item", "rater", "verdict"]
    rest = table.drop(columns="id", errors="ignore").set_axis(ids)
    rest = rest.rename(columns=partial(_apart, kind="ratings" if numeric else "judge"))
    return pd.DataFrame(rows, columns=headers).join(rest, on=headers[0])


def _apart(header: str, kind: str) -> str:
    """Rename a column of the user's that the report would take for one of its own."""
    roles = {r: names for r, names in KINDS[kind].headers.items() if r not in ("system", "cluster")}
    taken = {"rater", *roles, *" ".join(roles.values()).split()} - {"truth"}
    return f"given_{header}" if re.sub(r"\W+", "_", header.lower()) in taken else header


def _filled(prompt: str, row: "pd.Series[str]") -> str:
    return _PLACEHOLDER.sub(lambda found: row[found[1]], prompt)


def _study(labels: list[str], heading: str, models: Sequence[str]) -> Study:
    # An open-weights model can be held to labels only if they begin differently.
    blank = "|".join(labels) if len({label[0] for label in labels}) == len(labels) else ""

    def run(run: Run, questions: Sequence[Question]) -> None:
        requests = [
            Request(
                CallId(run.study, "judge", question.id, model),
                model,
                question.text,
                system=f'End your reply with "{heading}:" and one of these: {", ".join(labels)}.',
                form=f"{heading}: {{{blank}}}",
                temperature=0,
            )
            for question in questions
            for model in models
        ]
        run.ask(requests, lambda request, text: read_verdict(text, f"(?:{heading}|Rating)", labels))

    roles = {model: model for model in models}
    return Study("judge-texts", run, roles, lambda: [], lambda questions: {"choices": labels})
