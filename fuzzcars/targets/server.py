"""The process of `worker.execute`, which is started again whenever it is needed."""

import contextlib
import functools
from dataclasses import dataclass, field

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.processes import SECONDS_TO_START, WorkerProcess
from fuzzcars.worker.protocol import KILLED, LOADING, Ended, Incident, Leaks, Ran, Request


@dataclass
class Answer:
    incidents: list[Incident] = field(default_factory=list)
    ran: Ran | None = None
    """None if the process died."""
    leaks: str | None = None
    blocked: bool = False


class Server:
    def __init__(self, build: Build, limits: FuzzSettings, caveats: Caveats, trace: bool = False) -> None:
        self._start = functools.partial(WorkerProcess, build, limits, caveats, trace=trace)
        self._worker: WorkerProcess | None = None

    def ask(self, request: Request, pretend: bool = False) -> Answer:
        """See `Fence.pretend`."""
        for is_last_try in (False, True):
            worker = self._worker = self._worker or self._start()
            try:
                return self._exchange(worker, request, pretend)
            except (EOFError, ConnectionError):
                if is_last_try:
                    break
                self.stop()
        failure = worker.failure()
        self.stop()
        raise failure

    def stop(self) -> None:
        if self._worker:
            self._worker.end()
        self._worker = None

    def _exchange(self, worker: WorkerProcess, request: Request, pretend: bool) -> Answer:
        answer, fence = Answer(), worker.process.fence
        blocks, fence.pretend = fence.blocks, pretend
        with contextlib.suppress(ConnectionError):  # it may have said why before it ended
            worker.channel.send(request)
        while True:
            executions = worker.status.executions
            match worker.channel.receive(SECONDS_TO_START + request.timeout):
                case Ended():
                    break
                case Ran() as ran:
                    answer.ran = ran
                case Leaks(reports):
                    answer.leaks = reports
                case Incident() as incident:
                    answer.incidents.append(incident)
                    if incident.phase == LOADING and incident.exit_code is not None:
                        self._died_starting(worker, incident)
                        return answer
                case None if executions == worker.status.executions:
                    raise worker.failure()
        answer.blocked = fence.blocks > blocks
        worker.process.tell_blocks()
        if any(incident.exit_code in KILLED and not incident.limit for incident in answer.incidents):
            self.stop()  # who knows which of its processes are left
        return answer

    def _died_starting(self, worker: WorkerProcess, incident: Incident) -> None:
        failure = worker.failure(incident)
        self.stop()
        if incident.exit_code in KILLED:
            raise EOFError
        if not incident.is_the_targets:
            raise failure
