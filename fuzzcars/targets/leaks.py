"""Leaks of C targets. Python's own leaks would drown them, so a native libFuzzer program seeks them."""

import functools
import math
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.findings import MEMORY_LEAK, Fault
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.builds import native_fuzzer
from fuzzcars.targets.containment import Contained
from fuzzcars.targets.faults import FaultReader
from fuzzcars.targets.processes import sanitizer_environment

_FILES_PER_PROCESS = 250
_SECONDS_OF_GRACE = 5
_INPUT_STARTED = re.compile(r"^Running: ", re.MULTILINE)


class LeakChecker:
    def __init__(self, build: Build, settings: FuzzSettings) -> None:
        self._build, self._settings = build, settings
        self._possible = bool(build.library) and "address" in build.target.sanitizers

    def fault(self, data: bytes) -> Fault | None:
        with NamedTemporaryFile() as file:
            Path(file.name).write_bytes(data)
            return next((fault for _, fault in self.scan([Path(file.name)])), None)

    def scan(
        self, files: list[Path], seconds: float = math.inf, progress: Progress = SILENT
    ) -> Iterator[tuple[Path, Fault]]:
        """Each file that leaks, with one of its leaks. What cannot be checked is noted."""
        done, deadline = 0, time.monotonic() + seconds
        while self._possible and done < len(files):
            progress.update("Checking for leaks", done, len(files), f"{done:,} of {len(files):,} inputs")
            batch = files[done : done + _FILES_PER_PROCESS]
            output = self._run(batch, deadline - time.monotonic())
            if output is None:
                progress.note(f"There was time to check {done:,} of {len(files):,} inputs for leaks.")
                return
            if "LeakSanitizer has encountered a fatal error" in output:
                progress.note("Leaks were not checked: LeakSanitizer needs ptrace, which is refused here.")
                return
            # libFuzzer stops at the first input that fails in any way.
            done += min(max(len(_INPUT_STARTED.findall(output)), 1), len(batch))
            fault = self._faults.read_report(output)
            if fault and fault.signature.kind == MEMORY_LEAK:
                yield files[done - 1], fault

    def _run(self, files: list[Path], seconds: float) -> str | None:
        if seconds <= 0:
            return None
        flags = (
            f"-timeout={math.ceil(self._settings.timeout)}",
            f"-rss_limit_mb={self._settings.memory + 256}",
            f"-exact_artifact_path={os.devnull}",
            "-close_fd_mask=3",
        )
        command: list[str | Path] = [self._program, *flags, *(file.resolve() for file in files)]
        environment = sanitizer_environment(self._settings, "detect_leaks=1")
        with (
            TemporaryFile() as log,
            Contained(command, self._build.target, output=log.fileno(), environment=environment) as process,
        ):
            if process.exit_code(seconds + _SECONDS_OF_GRACE) is None:
                return None
            log.seek(0)
            return log.read().decode(errors="backslashreplace")

    @functools.cached_property
    def _program(self) -> Path:
        return native_fuzzer(self._build)

    @functools.cached_property
    def _faults(self) -> FaultReader:
        return FaultReader(str(self._program), self._settings)
