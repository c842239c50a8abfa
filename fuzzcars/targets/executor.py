"""Running single inputs as fuzzing would, to see how they fail."""

import multiprocessing
from contextlib import ExitStack
from multiprocessing.connection import Connection
from typing import Self

import msgspec

from fuzzcars.core.records.findings import Fault
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.faults import FaultReader
from fuzzcars.targets.leaks import LeakChecker
from fuzzcars.targets.processes import SECONDS_TO_START, WorkerProcess
from fuzzcars.worker.protocol import KILLED, Death, Rerun


class Rerunner:
    """Each input meets a target that has just been loaded. The worker starts when it is first needed."""

    def __init__(self, build: Build, settings: FuzzSettings) -> None:
        self.settings = settings
        self.leaks = LeakChecker(build, settings)
        self._build = build
        self._faults = FaultReader(build.library, settings)
        self._cleanup = ExitStack()
        self._link: tuple[WorkerProcess, Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def fault(self, data: bytes, limits: FuzzSettings | None = None) -> Fault | None:
        """Any fault but a leak. `limits` stand in for the usual ones."""
        limits = limits or self.settings
        request = msgspec.msgpack.encode(Rerun(data, limits.timeout, limits.memory))
        death = self._ask(request, limits.timeout, may_retry=True)
        return self._faults.read(death) if death else None

    def _ask(self, request: bytes, timeout: float, may_retry: bool) -> Death | None:
        """A kill from outside says nothing about the input, unless it happens again."""
        worker, connection = self._link or self._start()
        try:
            connection.send_bytes(request)
            if not connection.poll(SECONDS_TO_START + timeout):
                raise worker.failure()
            death: Death | None = msgspec.msgpack.decode(connection.recv_bytes(), type=Death | None)
        except (EOFError, ConnectionError):
            if worker.wait() not in KILLED or not may_retry:
                raise worker.failure() from None
            self._stop()
            return self._ask(request, timeout, may_retry=False)
        if may_retry and death and not death.limit and death.exit_code in KILLED:
            return self._ask(request, timeout, may_retry=False)
        return death

    def _start(self) -> tuple[WorkerProcess, Connection]:
        ours, theirs = multiprocessing.Pipe()
        self._cleanup.enter_context(ours)
        with theirs:
            worker = WorkerProcess(self._build, self.settings, theirs.fileno())
        self._cleanup.callback(worker.end)
        self._link = worker, ours
        return self._link

    def _stop(self) -> None:
        self._cleanup.close()
        self._link = None
