"""Runs inputs in the process that holds the target, and reports the faults that this process outlives."""

import os
import resource
import socket
import sys
import sysconfig
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from fuzzcars.core.errors import FuzzcarsError
from fuzzcars.core.inputs import input_name
from fuzzcars.core.records.findings import Frame
from fuzzcars.worker.guard import mebibytes
from fuzzcars.worker.harness import PRINTED, Harness
from fuzzcars.worker.native import NativeHarness
from fuzzcars.worker.output import Output
from fuzzcars.worker.protocol import BETWEEN_INPUTS, LOADING, RUNNING, WAITING, Channel, Incident, Job, Raised
from fuzzcars.worker.python import PythonHarness
from fuzzcars.worker.tape import Tape

FAILED = -1
"""What a run tells in place of the harness's bits, where it has ended in an exception."""

_TEXT_KEPT = 1 << 14
_SECONDS_BETWEEN_REPORTS = 0.25
_CALLS_OF_A_PLACE = 8
_OWN_FOLDER = str(Path(__file__).parent)
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Runner:
    def __init__(self) -> None:
        """Take the job from the socket that the command line names."""
        self.channel = Channel(socket.socket(fileno=int(sys.argv.pop(1))))
        job = self.channel.receive()
        assert isinstance(job, Job)
        self.job, self.tape, self.output = job, Tape(job.status_fd), Output()
        self.status = self.tape.status
        self.status.alive = True
        self.log = os.dup(2)
        self.faults = 0
        self.harness: Harness
        self._unreported: Counter[object] = Counter()
        self._due: dict[object, float] = {}
        self._threads = 0
        os.environ.pop("LD_PRELOAD", None)  # it would break any program that the target starts
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def load(self) -> None:
        build, status = self.job.build, self.status
        status.phase, status.runner, status.taped = LOADING, 0, 0
        os.dup2(self.output.fd, 1)
        os.dup2(self.output.fd, 2)
        self._threads = _thread_count()
        if self.job.glue:
            self.harness = NativeHarness(build, self.job.glue, self.output)
        else:
            self.harness = PythonHarness(build.target, build.takes_text, status, self._report)
        self._report_output()
        status.phase = WAITING

    def started_threads(self) -> bool:
        """A fork has none of its parent's threads, so a target that counts on them would hang in it."""
        return _thread_count() > self._threads

    def excuse_threads(self, work: Callable[[], None]) -> None:
        """Do work of our own, whose threads are not the target's."""
        before = _thread_count()
        work()
        self._threads += _thread_count() - before

    def take_over(self, timeout: float, memory: int) -> None:
        """From now on this process runs the inputs, under these limits."""
        os.dup2(self.output.fd, 1)
        os.dup2(self.output.fd, 2)
        self.harness.catch_signals()
        status, pid = self.status, os.getpid()
        status.timeout, status.memory, status.loaded_mebibytes = timeout, memory, mebibytes(pid)
        status.runner = pid

    def run(self, data: bytes) -> int:
        """The hot path of fuzzing."""
        status = self.status
        self.tape.append(data)
        status.executions += 1
        status.phase = RUNNING
        try:
            told = self.harness.run(data)
        except BaseException as error:
            status.phase = BETWEEN_INPUTS
            self._report(error)
            return FAILED
        status.phase = BETWEEN_INPUTS
        if told & PRINTED:
            self._report_output()
        return told

    def in_child(self, work: Callable[[], None]) -> NoReturn:
        """Do the work of a forked process, and end it."""
        try:
            work()
        except FuzzcarsError as error:
            self.output.clear()
            os.write(self.output.fd, str(error).encode(errors="backslashreplace"))
            os._exit(error.exit_code)
        except EOFError:
            pass
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def _report_output(self) -> None:
        if ": runtime error: " in (output := self.output.take()):
            self.faults += 1
            data, earlier = self.tape.latest(), self.tape.earlier()
            phase = LOADING if self.status.phase == LOADING else RUNNING
            self.channel.send(Incident(data=data, earlier=earlier, output=output, phase=phase))

    def _report(self, error: BaseException) -> None:
        """At once if it is new. Repeats are counted, and reported a few times a second."""
        self.faults += 1
        place, data, plan = _place(error), self.tape.latest(), self.job.plan
        self._unreported[place] += 1
        is_due = time.monotonic() >= self._due.get(place, 0)
        if is_due or self.job.trace or (plan and os.access(f"{plan.queue}/{input_name(data)}", os.F_OK)):
            earlier = [] if place in self._due else self.tape.earlier()
            hits = self._unreported.pop(place, 1)
            self.channel.send(Incident(data=data, earlier=earlier, raised=describe(error), hits=hits))
            self._due[place] = time.monotonic() + _SECONDS_BETWEEN_REPORTS


def _place(error: BaseException) -> object:
    """It tells apart at least all that signatures do, at a fraction of their cost."""
    calls, entry = [], error.__traceback__
    while entry:
        file = entry.tb_frame.f_code.co_filename
        if not entry.tb_next or not file.startswith(_STANDARD_LIBRARY) or "-packages/" in file:
            calls.append((file, entry.tb_lineno, entry.tb_lasti))
        entry = entry.tb_next
    return type(error), *list(dict.fromkeys(reversed(calls)))[:_CALLS_OF_A_PLACE]


def describe(error: BaseException) -> Raised:
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(_OWN_FOLDER)]
    stack = [
        Frame(frame.name, _clean(frame.filename), frame.lineno or 0, (frame.colno or 0) + 1)
        for frame in summary.stack[::-1]
    ]
    text = _clean("".join(summary.format()))
    if len(text) > 2 * _TEXT_KEPT:
        text = f"{text[:_TEXT_KEPT]}\n[...]\n{text[-_TEXT_KEPT:]}"
    return Raised(type(error).__name__, _clean(str(summary))[:_TEXT_KEPT], stack, text)


def _clean(text: str) -> str:
    """Without lone surrogates, which no record can hold."""
    return text.encode(errors="backslashreplace").decode()


def _thread_count() -> int:
    return len(os.listdir("/proc/self/task"))  # noqa: PTH208 - only their number matters
