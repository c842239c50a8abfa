"""Forks a child that runs inputs, and watches it from outside, where no fault can blind the watcher."""

import contextlib
import ctypes
import os
import re
import resource
import signal
import time
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from fuzzcars.worker.output import Output
from fuzzcars.worker.protocol import BETWEEN_INPUTS, LOADING, RUNNING, WAITING, Incident
from fuzzcars.worker.tape import Tape

_SECONDS_BETWEEN_LOOKS = 0.025
_LONGEST_LOOK = 0.25
"""If more time than this passes between two looks, the machine has stood still, and not the input."""
_SECONDS_OF_A_STALL = 10
"""How much longer than an input the work between two inputs may take."""
_SECONDS_FOR_A_REPORT = 3
"""An input that has crashed is no hang, though the limit passes while the crash is reported."""
_STACK_SAMPLES = 80
_SECONDS_FOR_SAMPLES = 0.5
_SLOW = 0.02
"""The share of the timeout after which an input's stack is compared with those of earlier hangs."""
_BLAMED_GROWTH = 0.1
"""The share of the memory limit that an input must add to be a suspect. Less is a build-up over many."""
_DIE_WITH_PARENT = 1  # PR_SET_PDEATHSIG
_RECENT_OUTPUT = 1 << 15
_REPORT = re.compile("AddressSanitizer:|Fatal Python error")
_SAMPLE = re.compile(r"(?:^ +(?:#\d+ 0x|File \").*\n)+", re.MULTILINE)
_FRAME = re.compile(r"0x[0-9a-f]+ +\(.*|File \".*")


class Guard:
    """Guards nest. Each holds its child to the limits only while `status.runner` names that child."""

    def __init__(self, tape: Tape, output: Output, cut_repeats: bool = False) -> None:
        """With `cut_repeats`, an input that is stuck just where another passed a limit is ended early."""
        self._tape, self._status, self._output = tape, tape.status, output
        self._cut_repeats = cut_repeats
        self._child = 0
        self._stuck: dict[str, Incident] = {}
        """Inputs that passed a limit, by each sample of their stack."""
        self._seen: set[tuple[str, ...]] = set()

    def fork(self) -> bool:
        """True in the child. The parent calls `watch`."""
        self._output.clear()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # kept pending for sigtimedwait
        self._child = os.fork()
        if self._child:
            return False
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        ctypes.CDLL(None).prctl(_DIE_WITH_PARENT, signal.SIGKILL)
        return True

    def watch(self) -> Incident:
        """Wait for the child's end, or bring it about. The incident's phase says if an input is to blame."""
        status, clock = self._status, _Clock(self._child)
        executions, latest, before_input, compared = -1, 0, 0, False
        while True:
            signal.sigtimedwait([signal.SIGCHLD], _SECONDS_BETWEEN_LOOKS)
            ended, wait_status = os.waitpid(self._child, os.WNOHANG)
            if ended:
                return self._with_history(self._incident(os.waitstatus_to_exitcode(wait_status)))
            if status.runner != self._child or status.phase in (LOADING, WAITING):
                executions, latest = -1, 0
                continue
            self._output.trim()
            if executions != status.executions:
                executions, compared = status.executions, False
                before_input = latest or status.loaded_mebibytes
                clock.restart()
            seconds = clock.seconds()
            latest = status.mebibytes = mebibytes(self._child)
            if latest > status.loaded_mebibytes + status.memory:
                is_blamed = status.phase == RUNNING and latest - before_input > status.memory * _BLAMED_GROWTH
                return self._kill("memory") if is_blamed else self._retire("memory")
            overdue = seconds - status.timeout if status.phase == RUNNING else 0
            if overdue > _SECONDS_FOR_A_REPORT or (overdue > 0 and not self._is_reporting()):
                return self._kill("time")
            if seconds > status.timeout + _SECONDS_OF_A_STALL:
                status.stalls += 1
                return self._retire("time")
            if self._stuck and not compared and status.phase == RUNNING and seconds > status.timeout * _SLOW:
                compared = True
                if repeat := self._kill_if_repeat():
                    return repeat

    def _kill(self, limit: Literal["time", "memory"]) -> Incident:
        # Noted first, since a slow input may yet end and be replaced.
        executions, suspect = self._status.executions, self._incident(-signal.SIGKILL)
        suspect = replace(suspect, earlier=self._tape.earlier(), phase=RUNNING)
        incident = replace(suspect, limit=limit, output=self._sample_stack(_STACK_SAMPLES))
        if self._cut_repeats and self._is_still_running(executions):
            self._stuck |= dict.fromkeys(_SAMPLE.findall(incident.output), replace(incident, earlier=[]))
        self._end_child()
        return incident

    def _retire(self, limit: Literal["time", "memory"]) -> Incident:
        self._end_child()
        earlier = [] if self._cut_repeats else self._tape.earlier()
        return Incident(
            data=b"", earlier=earlier, exit_code=-signal.SIGKILL, limit=limit, phase=BETWEEN_INPUTS
        )

    def _kill_if_repeat(self) -> Incident | None:
        executions, data = self._status.executions, self._tape.latest()
        samples = _SAMPLE.findall(self._sample_stack(3))
        known = [self._stuck[sample] for sample in samples if sample in self._stuck]
        if 2 * len(known) <= len(samples) or not self._is_still_running(executions):
            return None
        self._end_child()
        return replace(known[0], data=data, cut_short=True)

    def _is_still_running(self, executions: int) -> bool:
        return (executions, RUNNING) == (self._status.executions, self._status.phase)

    def _is_reporting(self) -> bool:
        return bool(_REPORT.search(self._output.since(self._output.size() - _RECENT_OUTPUT)))

    def _sample_stack(self, count: int) -> str:
        """A sanitizer's report that is under way is neither disturbed nor used up."""
        output, clock = self._output, _Clock(self._child)
        start = size = output.size()
        for _ in range(count):
            if clock.seconds() > _SECONDS_FOR_SAMPLES or self._is_reporting():
                break
            before = size
            os.kill(self._child, signal.SIGUSR1)
            # Until printing has ended. A signal that came sooner would find the target where this one did.
            while (size == before or size != output.size()) and clock.seconds() < _SECONDS_FOR_SAMPLES:
                size = output.size()
                time.sleep(0.001)
        time.sleep(0.005)
        return output.since(start)

    def _end_child(self) -> None:
        os.kill(self._child, signal.SIGKILL)
        os.waitpid(self._child, 0)

    def _incident(self, exit_code: int) -> Incident:
        output, phase = self._output.take(), self._status.phase
        return Incident(data=self._tape.latest(), exit_code=exit_code, output=output, phase=phase)

    def _with_history(self, incident: Incident) -> Incident:
        """A crash that fuzzing hits again and again needs it only once."""
        frames = tuple(_FRAME.findall(incident.output)[:8])
        if not incident.is_the_targets or (self._cut_repeats and frames in self._seen):
            return incident
        self._seen.add(frames)
        return replace(incident, earlier=self._tape.earlier())


class _Clock:
    """The time that a process has had. What it spent waiting for a processor is the machine's fault."""

    def __init__(self, pid: int) -> None:
        self._schedule = Path(f"/proc/{pid}/schedstat")
        self.restart()

    def restart(self) -> None:
        self._seconds, self._looked, self._waited = 0.0, time.monotonic(), self._waiting()

    def seconds(self) -> float:
        now = time.monotonic()
        self._seconds += min(now - self._looked, _LONGEST_LOOK)
        self._looked = now
        return self._seconds - (self._waiting() - self._waited)

    def _waiting(self) -> float:
        with contextlib.suppress(OSError):  # a kernel that does not count it
            return int(self._schedule.read_bytes().split()[1]) / 1e9
        return 0


def mebibytes(pid: int) -> int:
    """Resident, less what is shared: the tape is no memory of the target's."""
    _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_bytes().split())
    return (resident - shared) * resource.getpagesize() >> 20
