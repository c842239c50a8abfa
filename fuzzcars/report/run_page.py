"""report.html: one campaign on one page that needs no script and no other file."""

from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from fuzzcars.core.records.fuzzing import Effort, Origin
from fuzzcars.core.records.run import Measurement, RunRecord
from fuzzcars.report.charts import Curve, time_chart
from fuzzcars.report.figures import ORIGIN_NAMES
from fuzzcars.report.pages import render

_SAMPLES = 4
_SERIES: dict[Origin, int] = {
    "examples": 6,
    "user": 2,
    "harvested": 3,
    "learned": 4,
    "seeds": 1,
    "fuzzing": 0,
}


class _Contribution(NamedTuple):
    label: str
    series: int
    inputs: int
    added: int
    covered: int
    effort: Effort | None


def render_run(record: RunRecord) -> str:
    seeds = [seed for seeding in record.seedings for seed in seeding.seeds]
    samples = seeds[:: max(1, len(seeds) // _SAMPLES)][:_SAMPLES]
    values: dict[str, object] = {}
    if measurement := record.measurement:
        files = measurement.coverage.files
        values = {
            "chart": _lines_over_time(measurement),
            "origins": list(_contributions(record, measurement)),
            "files": sorted(files, key=lambda file: file.totals.lines_covered - file.totals.lines_total),
        }
    return render("run.html", record=record, seed_count=len(seeds), samples=samples, **values)


def _contributions(record: RunRecord, measurement: Measurement) -> Iterator[_Contribution]:
    before = 0
    for entry in measurement.by_origin:
        covered = entry.totals.lines_covered
        label = ORIGIN_NAMES[entry.origin].capitalize()
        effort = record.effort(entry.origin)
        yield _Contribution(label, _SERIES[entry.origin], entry.inputs, covered - before, covered, effort)
        before = covered


def _lines_over_time(measurement: Measurement) -> Markup:
    """The curve, above a dashed level for each origin of starting inputs."""
    seconds = [point.seconds for point in measurement.over_time]
    lines = [point.totals.lines_covered for point in measurement.over_time]
    levels = [
        Curve(_SERIES[entry.origin], seconds, [entry.totals.lines_covered] * len(seconds), dashed=True)
        for entry in measurement.by_origin
        if entry.origin != "fuzzing"
    ]
    curve = Curve(_SERIES["fuzzing"], seconds, lines)
    return time_chart("Lines covered over time", [*levels, curve], "fuzzing")
