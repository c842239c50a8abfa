"""Coverage by replay: inputs run one at a time, in another process, on a build that counts lines."""

import multiprocessing
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from msgspec.structs import astuple

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.feedback import SourceLine, Trace, Verdict
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.coverage import Coverage, FileCoverage, Totals
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.coverage.c_meter import CMeter
from fuzzcars.coverage.python_meter import PythonMeter
from fuzzcars.targets.containment import Contained

_LIMITS = FuzzSettings()
_LARGEST_MEBIBYTES = 64
_START_TIMEOUT = 120
_GRACE = 2
"""Seconds past its timeout after which an input that would not stop is killed from outside."""


class CoverageTracer:
    """Traces inputs, and sums up all that it has traced. An input that crashes or hangs is not accepted."""

    def __init__(self, build: Build, timeout: float = _LIMITS.timeout, memory: int = _LIMITS.memory) -> None:
        self._build = build
        self._timeout = timeout
        self._memory = memory
        self._scratch = TemporaryDirectory(prefix="fuzzcars-")
        self._folder = Path(self._scratch.name)
        self._meter = (CMeter if build.target.language == "c" else PythonMeter)(build, self._folder)
        self._server = ExitStack()
        self._connection: Connection | None = None
        self._seen = 0
        self._totals: Totals | None = None
        """Good until an input takes a new edge."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._scratch.cleanup()

    def trace(self, data: bytes) -> Trace:
        try:
            self._connect().send_bytes(data)
        except ConnectionError:  # killed from outside since the last input
            self._stop()
            self._connect().send_bytes(data)
        answer = _receive(self._connect(), self._timeout + _GRACE)
        if not answer:
            self._stop()
            self._totals = None
            return Trace(0, Verdict.DIED)
        features = self._meter.features(answer[1:])
        if features | self._seen != self._seen:
            self._seen |= features
            self._totals = None
        return Trace(features, Verdict(answer[0]))

    def totals(self) -> Totals:
        self._totals = self._totals or _sum(self._files(with_lines=False))
        return self._totals

    def coverage(self) -> Coverage:
        files = self._files(with_lines=True)
        self._totals = _sum(files)
        return Coverage(self._totals, files)

    def source_lines(self) -> Iterator[SourceLine]:
        for file in self.coverage().files:
            covered = set(file.covered)
            executable = covered.union(file.missed)
            for number, text in enumerate(Path(file.path).read_bytes().splitlines(), 1):
                if number in executable:
                    yield SourceLine(file.name, number, text.decode(errors="replace"), number in covered)

    def reset(self) -> None:
        """Forget what was traced. Feature bits keep their meaning."""
        self._stop()
        self._meter.forget()
        self._seen, self._totals = 0, None

    def _files(self, with_lines: bool) -> list[FileCoverage]:
        self._connect()  # what loading the target runs counts even before any input
        files = self._meter.files(with_lines)
        if not files:
            raise InputError(f"No code of {self._build.target.name} is measured.", "Check `measure`.")
        return files

    def _connect(self) -> Connection:
        if self._connection:
            return self._connection
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            server = self._server.enter_context(
                Contained(
                    [*self._meter.command, str(theirs.fileno()), str(self._timeout), str(self._memory)],
                    self._build.target,
                    environment=self._meter.environment,
                    pass_fds=[theirs.fileno()],
                    output=subprocess.DEVNULL,
                    writable=[self._folder],
                )
            )
        self._server.enter_context(ours)
        if _receive(ours, _START_TIMEOUT) is None:
            self._stop()
            raise BrokenRunError(
                f"{self._build.target.name} did not start for coverage (status {server.exit_code()}).",
                "It crashes or hangs before its first input, or needs more --memory.",
            )
        self._connection = ours
        return ours

    def _stop(self) -> None:
        self._server.close()
        self._connection = None


def prune(replayer: CoverageTracer, files: Iterable[Path], progress: Progress = SILENT) -> list[Path]:
    """The files that together take every edge that all of them take. Smaller ones are preferred."""

    def adding(traces: Iterable[tuple[Path, int]]) -> Iterator[tuple[Path, int]]:
        seen = 0
        for file, features in traces:
            # One with no features took its process down, so nothing shows that it can be spared.
            if features | seen != seen or not features:
                seen |= features
                yield file, features

    by_size = sorted(files, key=lambda file: (file.stat().st_size, file))
    traced = ((file, trace.features) for file, trace in trace_files(replayer, by_size, progress))
    kept = list(adding(traced))
    # Larger files often cover all that a smaller one was kept for.
    return sorted(file for file, _ in adding(reversed(kept)))


def trace_files(
    replayer: CoverageTracer, files: list[Path], progress: Progress
) -> Iterator[tuple[Path, Trace]]:
    if huge := next((file for file in files if file.stat().st_size > _LARGEST_MEBIBYTES << 20), None):
        raise InputError(f"{huge} is too large to measure: the limit is {_LARGEST_MEBIBYTES} MiB.")
    for done, file in enumerate(files):
        progress.update("Measuring coverage", done, len(files), f"{done:,} of {len(files):,} inputs")
        yield file, replayer.trace(file.read_bytes())


def _receive(connection: Connection, timeout: float) -> bytes | None:
    try:
        return connection.recv_bytes() if connection.poll(timeout) else None
    except (EOFError, ConnectionError):
        return None


def _sum(files: list[FileCoverage]) -> Totals:
    return Totals(*map(sum, zip(*(astuple(file.totals) for file in files), strict=True)))
