"""A finished report, and its text and JSON forms."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labkit._core import files
from labkit.errors import LabkitError
from labkit.report import _page
from labkit.report._charts import Chart
from labkit.report._checks import RuleCheck, fields_used
from labkit.report._json import plain
from labkit.report._names import printable
from labkit.report._page import Table
from labkit.report._reading.observations import Observations

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
_SUMMARY_ROWS = 10


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """What each kind of report returns.

    A notebook displays it as the whole page, and ``print`` gives the short summary.

    Attributes
    ----------
    verdict
        The answer, in a few plain sentences.
    results
        The figures, as ``--json`` prints them. One that does not exist is None, and
        ``results["undefined"]`` gives the reason.
    """

    verdict: str
    results: dict[str, Any]
    _content: _page.Content
    _inputs: Sequence[Path]

    def to_json(self) -> str:
        """Return ``results`` as strict JSON."""
        return json.dumps(self.results, indent=2, allow_nan=False)

    def to_html(self) -> str:
        """Return the page, which holds its own plots and loads nothing."""
        return _page.document(self._content)

    @property
    def plots(self) -> tuple[str, ...]:
        """The names of the page's plots. One with nothing to show is left out."""
        return tuple(self._content.charts)

    def plot(self, name: str) -> "Figure":
        """Draw one of the page's :attr:`plots`."""
        if name not in (charts := self._content.charts):
            names = ", ".join(map(repr, charts)) or "none"
            raise LabkitError(f"This report has no plot named {name!r}. It has: {names}.")
        return charts[name].draw(self._content.source)

    def save(self, path: str | Path, *, force: bool = False) -> Path:
        """Write the page, and return its path.

        A file that holds anything else, even an earlier report, is left alone unless ``force`` is
        true. The files that the report was made from always are.
        """
        path = Path(path).expanduser()
        if path.is_dir():
            raise LabkitError(f"{path} is a folder. Name a file for the page.")
        if not path.parent.is_dir():
            raise LabkitError(f"There is no folder {path.parent} to put the page in.")
        if path.exists() and any(p.exists() and path.samefile(p) for p in self._inputs):
            raise LabkitError(f"{path} is the data itself. Name another file for the page.")
        if force:
            path.write_bytes(self.to_html().encode())
        elif not files.create_or_match(path, self.to_html().encode()):
            raise LabkitError(f"{path} exists. Name another file, or replace it with --force.")
        return path

    def __repr__(self) -> str:
        content = self._content
        failed = [
            f"Not met: rule {c.rule} of the house standard. {c.text}"
            for c in content.checks
            if c.status == "not met"
        ]
        unread = [c.text for c in content.checks if (c.rule, c.status) == (11, "note")]
        remarks = [*content.findings, *failed, *content.notes, *unread]
        blocks = [
            _wrapped(f"{content.source}: {content.scope}. Brackets hold 95% intervals."),
            _wrapped(self.verdict),
            *(_aligned(table) for table in content.tables[:1]),
            "\n".join(_wrapped(f"- {remark}", "  ") for remark in remarks),
        ]
        return "\n\n".join(filter(None, blocks))

    def _repr_html_(self) -> str:
        return _page.fragment(self._content)


def assemble(
    data: Observations,
    *,
    question: str,
    scope: str,
    verdict: str,
    findings: Sequence[str],
    tables: Sequence[Table],
    charts: Mapping[str, Chart],
    checks: Sequence[RuleCheck],
    blind_spot: str,
    method: str,
    figures: Mapping[str, Any],
) -> Report:
    """Put the parts together. The first table is the one that the short summary shows."""
    checks = sorted([*checks, RuleCheck(7, "note", blind_spot), fields_used(data.unused)])
    reasons: dict[str, str] = {}
    results = {
        "format": "labkit-report",
        "version": FORMAT_VERSION,
        "kind": data.kind,
        "verdict": verdict,
        **plain(figures, reasons),
        "checks": [check._asdict() for check in checks],
        "notes": list(data.notes),
        "undefined": reasons,
    }
    content = _page.Content(
        question=question,
        source=data.title,
        scope=scope,
        verdict=verdict,
        findings=findings,
        tables=[table for table in tables if table.rows],
        charts={name: chart for name, chart in charts.items() if chart.has_data},
        checks=checks,
        notes=data.notes,
        undefined=reasons,
        method=method,
    )
    return Report(verdict, results, content, data.paths)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), 88, subsequent_indent=indent, break_on_hyphens=False)


def _aligned(table: Table) -> str:
    rows = [
        [printable(cell) for cell in row] for row in [table.header, *table.rows[:_SUMMARY_ROWS]]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if (more := len(table.rows) - _SUMMARY_ROWS) > 0:
        lines.append(f"  and {more:,} more")
    return "\n".join(lines)
