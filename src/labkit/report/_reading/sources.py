"""Open what the user named, a DataFrame, a file or a folder, as a table."""

from pathlib import Path

import pandas as pd

from labkit._core.report_kinds import KINDS
from labkit._core.words import count, listed
from labkit._tables.files import read_bytes
from labkit._tables.forms import answers, storage
from labkit._tables.forms.kinds import RATINGS, VERDICTS, Kind
from labkit._tables.headers import Wanted
from labkit._tables.table import as_text, from_frame, from_grid, open_grid
from labkit.datasets import bundled
from labkit.errors import LabkitError
from labkit.report._reading.observations import Observations

_FORMS = {"ratings": RATINGS, "verdicts": VERDICTS}
_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz", ".xlsx", ".xls", ".ods"}
# The header is found by the names in it, so these could make a row of data pass for it.
_ALSO_VALUES = {"correct", "passed", "pass", "success", "a", "b", "left", "right"}


def example(kind: str) -> Path:
    """Return the path of the simulated example file for one kind of report.

    Examples
    --------
    >>> example("scores").name
    'scores.csv'
    """
    if kind not in KINDS:
        raise LabkitError(f"There is no report {kind!r}. The kinds are {listed(KINDS, 6)}.")
    return bundled("data") / "examples" / f"{kind}.csv"


def tables_in(folder: Path) -> list[Path]:
    """Return a folder's tables, leaving out hidden files and a spreadsheet's lock files."""
    return [
        path
        for path in sorted(folder.iterdir())
        if path.is_file() and path.suffix.lower() in _SUFFIXES and path.name[0] not in ".~"
    ]


def files_in(folder: Path) -> list[Path]:
    if not (found := tables_in(folder)):
        raise LabkitError(f"There is no table in the folder {folder}.")
    return found


def open_source(
    kind: str, source: Path | pd.DataFrame, wanted: Wanted, sheet: str | None, encoding: str | None
) -> Observations:
    """Return the rows of one source, with the header of each wanted column that it has."""
    form, form_tables = _FORMS.get(kind), []
    if isinstance(source, pd.DataFrame):
        if sheet is not None:
            raise LabkitError("A DataFrame has no sheets.")
        if source.index.names == [None] and not pd.api.types.is_integer_dtype(source.index):
            source = source.rename_axis("column 1")
        table, headers = from_frame(source, wanted)
        data = Observations(kind, [], wanted.source, "DataFrame", table, headers)
    else:
        ours = source.resolve() == example(kind).resolve()
        title = f"{source.name} (simulated example)" if ours else source.resolve().name
        data = Observations(kind, [source.absolute()], wanted.source, title, pd.DataFrame())
        if not source.is_dir():
            grid = open_grid(_contents(source, form), _header_clues(wanted), sheet, encoding)
            data.table, data.headers = from_grid(grid, wanted)
        elif form:
            form_tables = answers.read_files(source, form, encoding)
            files = [*(Path(table.attrs["path"]) for table in form_tables), *tables_in(source)]
            data.paths = [file.absolute() for file in files]
        else:
            raise LabkitError(f"{source} is a folder. Name a file in it.")
    if form and _is_form_file(data.table, form):
        columns = form.layout.wanted(data.name, form.required).match(list(data.table.columns))
        form_tables = [storage.unguard_rows(as_text(data.table, columns), form.layout)]
    if form and form_tables:
        _take_answers(data, form_tables, form, wanted)
    if data.table.empty:
        raise LabkitError(f"{data.name} has no rows of data.")
    return data


def _contents(path: Path, form: Kind | None) -> bytes:
    data = read_bytes(path)
    is_form = form and form.layout.format.encode() in data
    return storage.whole_rows(data) if is_form else data


def _header_clues(wanted: Wanted) -> Wanted:
    usual = {
        h: [h] for headers in wanted.optional.values() for h in headers if h not in _ALSO_VALUES
    }
    return Wanted(wanted.source, wanted.required, usual)


def _is_form_file(table: pd.DataFrame, form: Kind) -> bool:
    place = form.layout.wanted("", []).positions(list(table.columns)).get("format")
    formats = [] if place is None else table.iloc[:, place].unique()
    return any(str(found).lower().startswith(f"labkit-{form.layout.kind}-v") for found in formats)


def _take_answers(
    data: Observations, tables: list[pd.DataFrame], form: Kind, wanted: Wanted
) -> None:
    """Make the table that of the answers which stand, without the form's own bookkeeping."""
    rows = answers.current_answers(tables, form)
    if replaced := sum(map(len, tables)) - len(rows):
        data.notes.append(f"Left out {count(replaced, 'answer')} later replaced or withdrawn.")
    if not rows:
        raise LabkitError(f"{data.name} holds no answers.")
    frame = pd.DataFrame(rows)
    bookkeeping = {*form.layout.header, answers.ROW} - {form.who, *form.key, form.value}
    kept = frame[[name for name in frame.columns if name not in bookkeeping]]
    data.table, data.headers = from_frame(kept, wanted)
    data.table.index = pd.Index(frame[answers.ROW], name="row")
