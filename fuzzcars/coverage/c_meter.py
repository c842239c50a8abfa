"""Coverage of a C target: its coverage build runs the inputs (see replay.c), and llvm-cov counts."""

import multiprocessing
import os
import signal
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.feedback import Trace, Verdict
from fuzzcars.core.records.coverage import FileCoverage, Totals
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.coverage.meter import Reading
from fuzzcars.targets.builds import matching_files
from fuzzcars.targets.containment import Contained
from fuzzcars.targets.faults import FaultReader
from fuzzcars.targets.process_group import run
from fuzzcars.targets.processes import SECONDS_TO_START, sanitizer_environment
from fuzzcars.worker.output import Output
from fuzzcars.worker.protocol import KILLED, Incident

_SYSTEM_FOLDERS = [Path("/usr/include"), Path("/usr/lib")]
_INPUTS_IN_A_HASTY_PROCESS = 100
_GRACE = 2
"""Seconds past its timeout after which an input that would not stop is killed from outside."""


class CMeter:
    def __init__(self, build: Build, limits: FuzzSettings, caveats: Caveats, is_hasty: bool) -> None:
        self._inputs_in_a_process = _INPUTS_IN_A_HASTY_PROCESS if is_hasty else 1
        self._build, self._limits, self._caveats = build, limits, caveats
        self._root = Path(build.source_root or "")
        self._measured = matching_files(self._root, build.target.measure)
        self._faults = FaultReader(build, build.replayer)
        self._scratch = TemporaryDirectory(prefix="fuzzcars-")
        self._profiles = Path(self._scratch.name)
        self._output = Output()
        self._cleanup = ExitStack()
        self._server: tuple[Contained, Connection] | None = None
        self._earlier: list[bytes] = []
        """What the process that gets the next input has run, since a crash may need that."""

    def run(self, data: bytes) -> Reading:
        process, connection = self._start()
        answer = _exchange(connection, data, self._limits.timeout + _GRACE)
        if not answer and process.exit_code(_GRACE) in KILLED:  # from outside, so not by this input
            self._stop()
            process, connection = self._start()
            answer = _exchange(connection, data, self._limits.timeout + _GRACE)
        trace = Trace(int.from_bytes(answer[1:], "little"), Verdict(answer[0] if answer else Verdict.DIED))
        blocked, output = bool(process.fence.blocks), self._output.take()
        earlier = self._earlier
        is_last = trace.verdict is Verdict.DIED or len(earlier) + 1 == self._inputs_in_a_process
        self._earlier = [] if is_last else [*earlier, data]
        if not answer:
            self._stop()
        if trace.verdict is not Verdict.DIED or "Sanitizer: " not in output:
            return Reading(trace)
        incident = Incident(data=data, earlier=earlier, exit_code=-signal.SIGABRT, output=output)
        return Reading(trace, self._faults.sightings(incident, self._limits, blocked)[-1])

    def files(self, with_lines: bool) -> list[FileCoverage]:
        detail = "-skip-functions" if with_lines else "-summary-only"
        profile, program = f"-instr-profile={self._merged()}", self._build.replayer or ""
        lcov = _llvm("llvm-cov", "export", "-format=lcov", detail, profile, program)
        files = [self._parse(record) for record in lcov.split("end_of_record\n")[:-1]]
        return [file for file in files if file.totals.lines_total and self._counts(Path(file.path))]

    def counts(self) -> bytes:
        return self._merged().read_bytes()

    def resume(self, counts: bytes) -> None:
        (self._profiles / "earlier.profraw").write_bytes(counts)

    def forget(self) -> None:
        self._stop()
        for profile in self._profiles.glob("*.profraw"):
            profile.unlink()

    def close(self) -> None:
        self._stop()
        self._scratch.cleanup()
        os.close(self._output.fd)

    def _start(self) -> tuple[Contained, Connection]:
        if self._server:
            return self._server
        ours, theirs = multiprocessing.Pipe()
        self._cleanup.enter_context(ours)
        limits, profile = self._limits, {"LLVM_PROFILE_FILE": f"{self._profiles}/%p%c.profraw"}
        arguments = theirs.fileno(), limits.timeout, limits.memory, self._inputs_in_a_process
        with theirs:
            process = Contained(
                [self._build.replayer or "", *map(str, arguments)],
                self._build.target,
                self._caveats,
                output=self._output.fd,
                environment=sanitizer_environment(limits) | profile,
                pass_fds=[theirs.fileno()],
                writable=[self._profiles],
            )
        self._cleanup.enter_context(process)
        try:
            if not ours.poll(SECONDS_TO_START):
                raise EOFError
            ours.recv_bytes()
        except EOFError:
            self._stop()
            raise BrokenRunError(
                f"{self._build.target.name} did not start for coverage (status {process.exit_code()}).",
                "It crashes or hangs before its first input, or needs more --memory.",
            ) from None
        self._server = process, ours
        return self._server

    def _stop(self) -> None:
        self._cleanup.close()
        self._server, self._earlier = None, []

    def _merged(self) -> Path:
        if not any(self._profiles.glob("*.profraw")):
            self._start()  # what loading the target runs counts even before any input
        merged = self._profiles / "merged.profdata"
        _llvm("llvm-profdata", "merge", "-sparse", "-o", merged, *self._profiles.glob("*.profraw"))
        return merged

    def _parse(self, record: str) -> FileCoverage:
        fields: dict[str, str] = {}
        covered: list[int] = []
        missed: list[int] = []
        for line in record.split("\n"):
            key, _, value = line.partition(":")
            fields[key] = value
            if key == "DA":
                number, hits = value.split(",")
                (missed if hits == "0" else covered).append(int(number))
        path = Path(fields["SF"]).resolve()
        totals = Totals(*(int(fields.get(key, 0)) for key in ("LH", "LF", "BRH", "BRF")))
        name = path.relative_to(os.path.commonpath([path, self._root]))
        return FileCoverage(str(name), str(path), totals, covered, missed)

    def _counts(self, path: Path) -> bool:
        if self._measured:
            return any(map(path.is_relative_to, self._measured))
        # A harness with no other sources holds the code under test itself.
        is_driver = len(self._build.objects) > 1 and str(path) == self._build.target.harness
        return not is_driver and not any(map(path.is_relative_to, _SYSTEM_FOLDERS))


def _llvm(*command: str | Path) -> str:
    result = run(command)
    if result.returncode:
        fix = f"Check that {command[0]} and clang are of the same version, and that the disk has room."
        raise BrokenRunError(f"{command[0]} failed: {result.stderr.strip()}", fix)
    return result.stdout


def _exchange(connection: Connection, data: bytes, seconds: float) -> bytes:
    """Empty if the server has died or is stuck."""
    try:
        connection.send_bytes(data)
        return connection.recv_bytes() if connection.poll(seconds) else b""
    except (EOFError, ConnectionError):
        return b""
