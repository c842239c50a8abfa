"""Coverage by origin and over time, from one replay of queue/ in the order in which its inputs arrived."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.fuzzing import Fuzzing
from fuzzcars.core.records.run import CoveragePoint, Measurement, Origin, OriginCoverage
from fuzzcars.corpus.corpus import read_input
from fuzzcars.coverage.tracer import CoverageTracer

_POINTS = 8  # each costs a summary of the whole target


def origins_of(starting_inputs: Mapping[Origin, list[Path]]) -> dict[str, Origin]:
    """By their names in queue/. Of two equal inputs, the one given first counts."""
    pairs = [(origin, path) for origin, paths in starting_inputs.items() for path in paths]
    return {input_name(read_input(path)): origin for origin, path in reversed(pairs)}


def measure(
    replayer: CoverageTracer,
    queue: Path,
    origins: Mapping[str, Origin],
    sittings: list[Fuzzing],
    progress: Progress = SILENT,
) -> Measurement:
    """`replayer` has traced nothing yet. An input that `origins` does not name came from fuzzing."""
    files = sorted(queue.iterdir())
    traced = 0

    def trace(batch: list[Path]) -> None:
        nonlocal traced
        for file in batch:
            progress.update("Measuring coverage", traced, len(files), f"{traced:,} of {len(files):,} inputs")
            replayer.trace(file.read_bytes())
            traced += 1

    by_origin = []
    for origin in get_args(Origin):
        if batch := [file for file in files if origins.get(file.name) == origin]:
            trace(batch)
            by_origin.append(OriginCoverage(origin, len(batch), replayer.totals()))
    over_time = [CoveragePoint(0, replayer.totals())]

    arrival, duration = _arrivals(sittings)
    waiting = found = [file for file in files if file.name not in origins]
    # Coverage grows fastest at first, so the points lie closest there.
    for moment in (duration * (point / _POINTS) ** 2 for point in range(1, _POINTS)):
        trace([file for file in waiting if arrival.get(file.name, duration) <= moment])
        waiting = [file for file in waiting if arrival.get(file.name, duration) > moment]
        over_time.append(CoveragePoint(round(moment, 3), replayer.totals()))
    trace(waiting)
    coverage = replayer.coverage()
    over_time.append(CoveragePoint(round(duration, 3), coverage.totals))
    if found:
        by_origin.append(OriginCoverage("fuzzing", len(found), coverage.totals))
    return Measurement(coverage=coverage, by_origin=by_origin, over_time=over_time)


def _arrivals(sittings: list[Fuzzing]) -> tuple[dict[str, float], float]:
    """When each input was found, with the sittings laid end to end, and their whole length."""
    arrival: dict[str, float] = {}
    elapsed = 0.0
    for sitting in sittings:
        arrival |= {name: elapsed + seconds for name, seconds in sitting.found_at.items()}
        elapsed += sitting.seconds
    return arrival, elapsed
