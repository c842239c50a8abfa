"""report.html: one campaign on one page that needs no script and no other file."""

from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from fuzzcars.core.records.run import Measurement, Origin, RunRecord
from fuzzcars.report.charts import Curve, time_chart
from fuzzcars.report.pages import render

_SAMPLES = 4
_LOOKS: dict[Origin, tuple[str, int]] = {
    "examples": ("Examples", 6),
    "user": ("Your inputs", 2),
    "seeds": ("Sampled seeds", 1),
    "fuzzing": ("Fuzzing", 0),
}


class _Contribution(NamedTuple):
    label: str
    series: int
    inputs: int
    added: int
    covered: int


def render_run(record: RunRecord) -> str:
    seeds = [seed for seeding in record.seedings for seed in seeding.seeds]
    samples = seeds[:: max(1, len(seeds) // _SAMPLES)][:_SAMPLES]
    values: dict[str, object] = {}
    if measurement := record.measurement:
        files = measurement.coverage.files
        values = {
            "chart": _lines_over_time(measurement),
            "origins": list(_contributions(measurement)),
            "files": sorted(files, key=lambda file: file.totals.lines_covered - file.totals.lines_total),
        }
    return render("run.html", record=record, seed_count=len(seeds), samples=samples, **values)


def _contributions(measurement: Measurement) -> Iterator[_Contribution]:
    before = 0
    for entry in measurement.by_origin:
        covered = entry.totals.lines_covered
        yield _Contribution(*_LOOKS[entry.origin], entry.inputs, covered - before, covered)
        before = covered


def _lines_over_time(measurement: Measurement) -> Markup:
    """The curve, above a dashed level for each origin of starting inputs."""
    seconds = [point.seconds for point in measurement.over_time]
    lines = [point.totals.lines_covered for point in measurement.over_time]
    levels = [
        Curve(_LOOKS[entry.origin][1], seconds, [entry.totals.lines_covered] * len(seconds), dashed=True)
        for entry in measurement.by_origin
        if entry.origin != "fuzzing"
    ]
    curve = Curve(_LOOKS["fuzzing"][1], seconds, lines)
    return time_chart("Lines covered over time", [*levels, curve], "fuzzing")
