"""Coverage by origin and over time. A continued campaign replays only the inputs that are new."""

import contextlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct, field

from fuzzcars.core.files import write_atomically
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.coverage import Totals
from fuzzcars.core.records.fuzzing import Fuzzing, Origin
from fuzzcars.core.records.run import CoveragePoint, Measurement, OriginCoverage
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.coverage.tracer import CoverageTracer

_POINTS = 8  # each costs a summary of the whole target


class Measured(Struct):
    """What earlier runs have measured, and with that checked."""

    key: str
    """Of the code, and of all else that decides how an input runs."""
    names: set[str] = field(default_factory=set)
    useful: dict[Origin, list[str]] = field(default_factory=dict)
    """For each origin, some of its inputs that cover what all of them do."""
    counts: bytes = b""
    by_origin: dict[Origin, Totals] = field(default_factory=dict)
    over_time: list[CoveragePoint] = field(default_factory=list)

    @staticmethod
    def load(path: Path, key: str, corpus: Corpus) -> "Measured":
        """A blank one if the code has changed, or an input that counted is gone."""
        with contextlib.suppress(OSError, msgspec.DecodeError):
            saved = msgspec.msgpack.decode(path.read_bytes(), type=Measured)
            if saved.key == key and all(n in corpus.sizes for names in saved.useful.values() for n in names):
                return saved
        return Measured(key)

    def save(self, path: Path) -> None:
        write_atomically(path, msgspec.msgpack.encode(self))

    def lacking(self, corpus: Corpus) -> list[str]:
        """The smallest first."""
        return sorted(corpus.sizes.keys() - self.names, key=lambda name: (corpus.sizes[name], name))


def measure(
    tracer: CoverageTracer,
    corpus: Corpus,
    sittings: list[Fuzzing],
    measured: Measured,
    progress: Progress = SILENT,
) -> Measurement:
    """It brings `measured` up to date."""
    new = measured.lacking(corpus)
    tracer.reset(measured.counts)
    _trace_as_they_came(tracer, corpus, new, sittings, measured, progress)
    coverage, measured.counts = tracer.coverage(), tracer.counts()
    measured.names.update(new)

    inputs = Counter(map(corpus.origin, corpus.sizes))
    origins: list[Origin] = [origin for origin in get_args(Origin) if inputs[origin]]
    leading, last = origins[:-1], origins[-1] if origins else None
    if not measured.by_origin.keys() >= {*leading} or any(corpus.origin(name) != last for name in new):
        tracer.reset()
        for origin in leading:
            for name in measured.useful.get(origin, []):
                tracer.trace(corpus.read(name))
            measured.by_origin[origin] = tracer.totals()
    by_origin = [
        OriginCoverage(
            origin, inputs[origin], coverage.totals if origin == last else measured.by_origin[origin]
        )
        for origin in origins
    ]
    return Measurement(coverage=coverage, by_origin=by_origin, over_time=measured.over_time)


def _trace_as_they_came(
    tracer: CoverageTracer,
    corpus: Corpus,
    names: list[str],
    sittings: list[Fuzzing],
    measured: Measured,
    progress: Progress,
) -> None:
    arrival, end = _arrivals(sittings)
    start = measured.over_time[-1].seconds if measured.over_time else 0.0
    # Coverage grows fastest at first, so the points lie closest there.
    moments = [round(end * (point / _POINTS) ** 2, 3) for point in range(_POINTS + 1)]
    if measured.over_time:
        moments = [moment for moment in moments if moment > start] or [measured.over_time.pop().seconds]
    due = {name: arrival.get(name, end if corpus.origin(name) == "fuzzing" else 0) for name in names}
    waiting, done = sorted(names, key=due.__getitem__)[::-1], 0
    seen: defaultdict[Origin, int] = defaultdict(int)
    for number, moment in enumerate(moments, 1):
        while waiting and (due[waiting[-1]] <= moment or number == len(moments)):
            progress.update("Measuring coverage", done, len(names), f"{done:,} of {len(names):,} inputs")
            name, done = waiting.pop(), done + 1
            features, origin = tracer.trace(corpus.read(name)).features, corpus.origin(name)
            if features & ~seen[origin]:
                seen[origin] |= features
                measured.useful.setdefault(origin, []).append(name)
        totals = tracer.coverage().totals if number == len(moments) else tracer.totals()
        measured.over_time.append(CoveragePoint(moment, totals))


def _arrivals(sittings: list[Fuzzing]) -> tuple[dict[str, float], float]:
    """When each input was found, with the sittings laid end to end, and their whole length."""
    arrival: dict[str, float] = {}
    elapsed = 0.0
    for sitting in sittings:
        arrival |= {name: elapsed + seconds for name, seconds in sitting.found_at.items()}
        elapsed += sitting.seconds
    return arrival, elapsed
