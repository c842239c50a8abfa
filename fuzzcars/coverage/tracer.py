"""Coverage by replay: inputs run one at a time, in another process, on a build that counts lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from msgspec.structs import astuple

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import InputError
from fuzzcars.core.feedback import SourceLine, Trace, Verdict
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.coverage import Coverage, FileCoverage, Totals
from fuzzcars.core.records.findings import TIMEOUT
from fuzzcars.core.records.fuzzing import LONGEST_INPUT, FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.coverage.c_meter import CMeter
from fuzzcars.coverage.meter import Meter
from fuzzcars.coverage.python_meter import PythonMeter
from fuzzcars.targets.faults import Sighting

Death = tuple[bytes, Sighting | None]
"""An input that died, and the report of that if there is one."""

_LIMITS = FuzzSettings()
_LARGEST_MEBIBYTES = 64
_DEATHS_OF_A_KIND = 3


class CoverageTracer:
    """Traces inputs, and sums up all that it has traced. It judges nothing: `deaths` go to `Findings`."""

    def __init__(
        self,
        build: Build,
        limits: FuzzSettings = _LIMITS,
        caveats: Caveats | None = None,
        is_hasty: bool = False,
    ) -> None:
        """If it `is_hasty`, a C target's inputs share processes, so one may affect the next.

        A Python target's first input may then outlast the timeout, and only counts as slow.
        """
        caveats = caveats or Caveats()
        self._name = build.target.name
        self._meter: Meter = (CMeter if build.library else PythonMeter)(build, limits, caveats, is_hasty)
        self._deaths: list[Death] = []
        self._kinds_of_death: Counter[object] = Counter()
        self.also_slow: dict[bytes, None] = {}
        """Those left out of `deaths` that have no report. A hang can take the edges of a slow input."""
        self._seen = 0
        self._totals: Totals | None = None
        """Good until an input takes a new edge."""
        self._coverage: Coverage | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._meter.close()

    def trace(self, data: bytes) -> Trace:
        trace, crash = self._meter.run(data)
        if trace.verdict is Verdict.DIED:
            self._kinds_of_death[kind := crash.fault.signature if crash else trace.features] += 1
            if self._kinds_of_death[kind] <= _DEATHS_OF_A_KIND:
                self._deaths.append((data[:LONGEST_INPUT], crash))
            elif not crash or crash.fault.signature.kind == TIMEOUT:
                self.also_slow[data[:LONGEST_INPUT]] = None
        if trace.features | self._seen != self._seen or trace.verdict is Verdict.DIED:
            self._seen |= trace.features
            self._totals = None
        return trace

    def deaths(self) -> list[Death]:
        """A few inputs for each way in which some have died since the last call."""
        deaths, self._deaths = self._deaths, []
        return deaths

    def totals(self) -> Totals:
        self._totals = self._totals or _sum(self._files(with_lines=False))
        return self._totals

    def coverage(self) -> Coverage:
        if not self._coverage or self._coverage.totals is not self._totals:
            files = self._files(with_lines=True)
            self._totals = _sum(files)
            self._coverage = Coverage(self._totals, files)
        return self._coverage

    def sources(self) -> list[Path]:
        """The measured files."""
        return [Path(file.path) for file in self.coverage().files]

    def source_lines(self) -> Iterator[SourceLine]:
        for file in self.coverage().files:
            covered = set(file.covered)
            executable = covered.union(file.missed)
            for number, text in enumerate(Path(file.path).read_bytes().splitlines(), 1):
                if number in executable:
                    yield SourceLine(file.name, number, text.decode(errors="replace"), number in covered)

    def counts(self) -> bytes:
        return self._meter.counts()

    def reset(self, counts: bytes = b"") -> None:
        """Forget what was traced, and go on from earlier `counts`. Feature bits keep their meaning."""
        self._meter.forget()
        self._seen, self._totals = 0, None
        if counts:
            self._meter.resume(counts)

    def _files(self, with_lines: bool) -> list[FileCoverage]:
        files = self._meter.files(with_lines)
        if not files:
            raise InputError(f"No code of {self._name} is measured.", "Check `measure`.")
        return files


def prune(tracer: CoverageTracer, files: Iterable[Path], progress: Progress = SILENT) -> list[Path]:
    """The files that together take every edge that all of them take. Smaller ones are preferred."""

    def adding(traces: Iterable[tuple[Path, int]]) -> Iterator[tuple[Path, int]]:
        seen = 0
        for file, features in traces:
            # One with no features took its process down, so nothing shows that it can be spared.
            if features | seen != seen or not features:
                seen |= features
                yield file, features

    by_size = sorted(files, key=lambda file: (file.stat().st_size, file))
    traced = ((file, trace.features) for file, trace in trace_files(tracer, by_size, progress))
    kept = list(adding(traced))
    # Larger files often cover all that a smaller one was kept for.
    return sorted(file for file, _ in adding(reversed(kept)))


def trace_files(
    tracer: CoverageTracer, files: list[Path], progress: Progress
) -> Iterator[tuple[Path, Trace]]:
    if huge := next((file for file in files if file.stat().st_size > _LARGEST_MEBIBYTES << 20), None):
        raise InputError(f"{huge} is too large to measure: the limit is {_LARGEST_MEBIBYTES} MiB.")
    for done, file in enumerate(files):
        progress.update("Measuring coverage", done, len(files), f"{done:,} of {len(files):,} inputs")
        yield file, tracer.trace(file.read_bytes())


def _sum(files: list[FileCoverage]) -> Totals:
    return Totals(*map(sum, zip(*(astuple(file.totals) for file in files), strict=True)))
