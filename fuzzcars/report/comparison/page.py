"""A comparison on one page that needs no script and no other file."""

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from fuzzcars.core.records.comparison import CONTROLS, Arm, Comparison, Trial, line_ranges
from fuzzcars.report.charts import Curve, Dots, dot_chart, time_chart
from fuzzcars.report.comparison import analysis, tables
from fuzzcars.report.comparison.verdict import verdict
from fuzzcars.report.pages import render
from fuzzcars.report.statistics import median_interval

_MOMENTS = 101

Points = list[tuple[float, float]]
"""One trial's figure over time, as seconds and value."""


def render_comparison(record: Comparison) -> str:
    arms, rows, reached = record.plan.methods, analysis.trial_rows(record), analysis.reach(record)
    sampled = [arm for arm in arms if arm not in CONTROLS]

    def dots(measure: str, unit: str, shown: Sequence[Arm]) -> Markup:
        groups = [Dots(arms.index(arm), arm, analysis.column(rows, arm, measure)) for arm in shown]
        return dot_chart(f"{measure.replace('_', ' ').capitalize()} in each trial", groups, unit)

    return render(
        "comparison.html",
        record=record,
        controls=CONTROLS,
        design=tables.design(record),
        verdict=verdict(record, rows),
        band_note=tables.interval_note(rows, arms, "At each moment, its band"),
        coverage=tables.coverage_table(rows, arms),
        tests=[table for measure in tables.MEASURES if (table := tables.contrast_table(rows, arms, measure))],
        seeding=tables.seeding_table(rows, arms),
        reach=tables.reach_table(rows, reached),
        only_here={
            arm: {file: line_ranges(lines) for file, lines in reach.only_here.items()}
            for arm, reach in reached.items()
        },
        sightings=analysis.sightings(record),
        rows=rows,
        provenance=tables.provenance(record),
        curves={unit: _coverage_chart(record, unit) for unit in ("Lines", "Branches")},
        seed_dots=dots("lines_from_seeds", "lines", arms),
        fuzzing_dots=dots("lines_covered", "lines", arms),
        token_dots=dots("tokens_per_seed", "tokens", sampled) if sampled else None,
        acceptance=_acceptance_chart(record),
    )


def _coverage_chart(record: Comparison, unit: str) -> Markup:
    def points(trial: Trial) -> Points:
        name, start = f"{unit.lower()}_covered", trial.charged_seconds
        return [(start + point.seconds, getattr(point.totals, name)) for point in trial.outcome.over_time]

    plan, end = record.plan, record.plan.fuzzing.time
    curves = [
        median_curve(series, [points(trial) for trial in trials], end, dashed=arm in CONTROLS)
        for series, arm in enumerate(plan.methods)
        if (trials := record.trials_of(arm))
    ]
    clock = "seeding and fuzzing" if plan.charge_seeding else "fuzzing"
    return time_chart(f"{unit} covered over time", curves, clock)


def _acceptance_chart(record: Comparison) -> Markup | None:
    curves = []
    for series, arm in enumerate(record.plan.methods):
        if arm not in CONTROLS and (trials := list(_acceptance_rates(record.trials_of(arm)))):
            curves.append(median_curve(series, trials, end=max(points[-1][0] for points in trials)))
    return time_chart("Acceptance rate over time", curves, "sampling", shares=True) if curves else None


def _acceptance_rates(trials: Sequence[Trial]) -> Iterator[Points]:
    for trial in trials:
        if trial.seeding and trial.seeding.cost.attempts:
            costs = [*trial.seeding.history, trial.seeding.cost]
            yield [(cost.seconds, cost.accepted / cost.attempts) for cost in costs if cost.attempts]


def median_curve(series: int, trials: Sequence[Points], end: float, dashed: bool = False) -> Curve:
    """The trials' median and its interval at common moments, from when all of them have begun."""
    moments = np.linspace(max(points[0][0] for points in trials), end, _MOMENTS)
    values = np.array([np.interp(moments, *np.array(points).T) for points in trials])
    middle, low, high = zip(*map(median_interval, values.T), strict=True)
    return Curve(series, moments.tolist(), middle, (low, high), dashed)
