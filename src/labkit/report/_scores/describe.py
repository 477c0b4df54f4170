"""The report on scores, in words, tables and plots."""

from dataclasses import replace
from typing import Any

import numpy as np

from labkit._core.values import Undefined
from labkit._core.words import count, listed
from labkit.report._charts import Chart, Histogram, Intervals, Prices
from labkit.report._checks import RuleCheck, check_all_answered
from labkit.report._json import by_name
from labkit.report._names import quoted, short_names
from labkit.report._page import Table
from labkit.report._reading.observations import Observations
from labkit.report._result import Report, assemble
from labkit.report._scores.checks import check_repeats, check_whole_grid
from labkit.report._scores.describe_baseline import describe_baseline
from labkit.report._scores.describe_leaderboard import describe_leaderboard
from labkit.report._scores.describe_tasks import describe_tasks
from labkit.report._scores.measure import ScoreFigures
from labkit.report._scores.wording import Section, Style, describe_method
from labkit.report._spread import check_spread, spread_figures
from labkit.report._units import Units
from labkit.report._wording import in_clusters, n_clusters
from labkit.stats._systems.baseline import BaselineComparison
from labkit.stats._systems.grid import ScoreGrid, row_mean
from labkit.stats._systems.leaderboard import Leaderboard


def describe(data: Observations, found: ScoreFigures, reading_checks: list[RuleCheck]) -> Report:
    grid, style = found.grid, Style.of(found.grid, found.sign)
    section, systems = _section(found, style), _systems_table(found, style)
    tasks = describe_tasks(grid, found.tasks, list(found.means), style)
    baseline = found.compared.baseline if isinstance(found.compared, BaselineComparison) else None
    silent = [name for name, n in found.n_tasks.items() if not n]
    return assemble(
        data,
        question=section.question,
        scope=f"{count(len(grid.systems), 'system')} on {count(len(grid.tasks), 'task')}"
        + in_clusters(grid.clusters),
        verdict=section.verdict + _on_missing(grid) + style.direction,
        findings=section.findings + tasks.findings,
        tables=([systems, *section.tables] if baseline is None else [*section.tables, systems])
        + tasks.tables,
        charts=_charts(found, section, style, baseline),
        checks=[
            *reading_checks,
            check_spread(found.spread),
            check_repeats(grid, found.run_sd),
            check_all_answered(silent, "system", "score"),
            check_whole_grid(grid),
        ],
        blind_spot="The intervals cover the luck of which tasks were drawn, and of the runs. They "
        "do not cover a wrong scorer, or work unlike these tasks.",
        method="Runs are averaged within a task, and each task counts once. Systems are compared "
        f"on the tasks that they share. {describe_method(grid)} {section.method}",
        figures=_figures(found, section) | tasks.figures,
    )


def _section(found: ScoreFigures, style: Style) -> Section:
    if isinstance(found.compared, BaselineComparison):
        return describe_baseline(found.grid, found.compared, style)
    if isinstance(found.compared, Leaderboard):
        return describe_leaderboard(found, found.compared, style)
    name, mean = next(iter(found.means.items()))
    verdict = f"The {style.noun} is {style.score(mean)} on {count(found.n_tasks[name], 'task')}."
    if mean.exists and isinstance(mean.interval, Undefined):
        verdict += f" It has no interval, since {mean.interval.reason}."
        if found.grid.clusters is not None:
            grid = replace(found.grid, clusters=None)
            alone = row_mean(grid, grid.scores[grid.systems.index(name)], grid.bounds)
            verdict += f" For these clusters alone, --no-cluster gives {style.score(alone)}."
    worst, best = found.means_if_missing_worst, found.means_if_missing_best
    if worst and best and not found.grid.drop_missing:
        low, high = sorted([worst[name], best[name]])
        verdict += (
            f" With the missing scores, it could be from {style.score(low)} to {style.score(high)}."
        )
    verdict += " There is no other system to compare it with."
    return Section("How good is this system?", verdict, {"comparisons": []})


def _systems_table(found: ScoreFigures, style: Style) -> Table:
    columns = {
        "System": [style.labels[name] for name in found.means],
        style.noun.capitalize(): list(map(style.score, found.means.values())),
        "Tasks": [f"{n:,}" for n in found.n_tasks.values()],
    }
    if worst := found.means_if_missing_worst:
        columns["If missing = worst"] = list(map(style.score, worst.values()))
    if found.costs:
        costs = found.costs.means.values()
        money = Units.to_show(min((cost.point for cost in costs if cost.point > 0), default=0))
        columns["Cost per task"] = [money(cost.estimate) for cost in costs]
    return Table("The systems", list(columns), list(zip(*columns.values(), strict=True)))


def _charts(
    found: ScoreFigures, section: Section, style: Style, baseline: str | None
) -> dict[str, Chart]:
    scored = [mean.point for mean in found.means.values() if mean.exists]
    best, worst = style.score(scored[0]), style.score(scored[-1])
    extent = f"is {best}" if best == worst else f"runs from {best} to {worst}"
    axis = style.noun.capitalize() + (" (%)" if found.grid.pass_fail else "")
    means = Intervals(
        f"The {style.noun} {extent}", axis, found.means, style.score, highlight=baseline
    )
    charts = {"means": means, **section.charts}
    if costs := found.costs:
        labels = short_names(costs.priced, 24)
        unbeaten = listed([quoted(labels[name]) for name in costs.frontier], 3)
        title = f"Not beaten on both score and cost: {unbeaten}"
        if len(costs.frontier) == len(costs.priced):
            title = "No system is beaten on both score and cost"
        charts["cost"] = Prices(
            title,
            "Mean cost per task",
            found.means,
            costs.priced,
            style.score,
            axis,
            costs.frontier,
        )
    if not found.grid.pass_fail:
        charts["scores"] = Histogram("How the scores are spread", "Score", found.grid.runs, "Runs")
    return charts


def _figures(found: ScoreFigures, section: Section) -> dict[str, Any]:
    grid, figures = found.grid, {**by_name("means", found.means), **section.figures}
    if found.means_if_missing_worst:
        figures["means_if_missing_worst"] = found.means_if_missing_worst
    if found.costs:
        figures |= {**by_name("costs", found.costs.means), "frontier": found.costs.frontier}
    return figures | {
        "spread": spread_figures(found.spread),
        "run_sd": found.run_sd,
        "pass_fail": grid.pass_fail,
        "bounds": grid.bounds,
        "lower_is_better": found.sign < 0,
        "n_systems": len(grid.systems),
        "n_tasks": len(grid.tasks),
        "n_clusters": n_clusters(grid.clusters),
        "n_scores": len(grid.runs),
        "n_missing": np.isnan(grid.scores).sum(),
        "missing": {name: len(grid.tasks) - n for name, n in found.n_tasks.items()},
    }


def _on_missing(grid: ScoreGrid) -> str:
    if not grid.drop_missing:
        return ""
    if gaps := np.isnan(grid.scores).sum():
        return f" This sets aside the {gaps:,} of {grid.scores.size:,} cells that have no score."
    return f" This sets aside {count(len(grid.blanks), 'run')} with no score."
