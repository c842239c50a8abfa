"""Runs inputs in a forked child, and watches it from outside, where no fault can blind the watcher."""

import ctypes
import faulthandler
import fcntl
import os
import re
import resource
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from fuzzcars.worker.memory import memory_file
from fuzzcars.worker.protocol import IDLE, Death, Job, map_status

_SECONDS_BETWEEN_LOOKS = 0.025
_STACK_SAMPLES = 6
_SECONDS_FOR_A_SAMPLE = 0.2
_SLOW = 0.02
"""The share of the timeout after which an input's stack is compared with those of earlier stalls."""
_BLAMED_GROWTH = 0.1
"""The share of the memory limit that an input must add to be a suspect. Less is a build-up over many."""
_FRAME = re.compile(r"0x[0-9a-f]+ +\(.*|File \".*")
_OUTPUT_KEPT = 1 << 17

_process = ctypes.CDLL(None)


class Guard:
    def __init__(self, job: Job, harness: Callable[[bytes], object]) -> None:
        self.status, self._current = map_status(job.status_fd)
        self._harness = harness
        self._native = job.build.library is not None
        self._output = memory_file()
        fcntl.fcntl(self._output, fcntl.F_SETFL, os.O_APPEND)
        self._child = 0
        self._stalls: dict[frozenset[str], Death] = {}
        """Inputs that passed a limit, by the frames that all samples of their stack had."""
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def fork(self) -> bool:
        """True in the child, which calls `run`. The parent calls `watch`."""
        os.ftruncate(self._output, 0)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # kept pending for sigtimedwait
        self._child = os.fork()
        if self._child:
            return False
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        os.dup2(self._output, 1)
        os.dup2(self._output, 2)
        if self._native:
            _process["__sanitizer_set_report_fd"](2)
            _process.signal(signal.SIGUSR1, _process["__sanitizer_print_stack_trace"])
        else:
            faulthandler.enable(2, all_threads=False)
            faulthandler.register(signal.SIGUSR1, 2, all_threads=False)
        return True

    def run(self, data: bytes) -> None:
        """The hot path of fuzzing. It lets the target's exceptions out."""
        status, size = self.status, len(data)
        self._current[:size] = data
        status.executions += 1
        status.size = size
        try:
            self._harness(data)
        finally:
            status.size = IDLE

    def watch(self, timeout: float, memory: int, cut_repeats: bool = False) -> Death:
        """Wait for the child's end, or end it if an input takes more seconds or MiB than this.

        `status.size` then tells whether an input is to blame. With `cut_repeats`, an input that is stuck
        where an earlier one passed a limit is ended long before it does so too.
        """
        latest = before_input = _mebibytes(os.getpid())
        ceiling = latest + memory
        executions, since, compared = self.status.executions, time.monotonic(), False
        while True:
            signal.sigtimedwait([signal.SIGCHLD], _SECONDS_BETWEEN_LOOKS)
            ended, wait_status = os.waitpid(self._child, os.WNOHANG)
            if ended:
                return self._death(os.waitstatus_to_exitcode(wait_status))
            if executions != self.status.executions or self.status.size == IDLE:
                executions, since, compared = self.status.executions, time.monotonic(), False
                before_input = latest
            latest = self.status.mebibytes = _mebibytes(self._child)
            if latest > ceiling:
                return (
                    self._kill("memory")
                    if latest - before_input > memory * _BLAMED_GROWTH
                    else self._retire()
                )
            if time.monotonic() - since > timeout:
                return self._kill("time")
            if cut_repeats and self._stalls and not compared and time.monotonic() - since > timeout * _SLOW:
                compared = True
                if repeat := self._kill_if_repeat():
                    return repeat
            if os.fstat(self._output).st_size > 16 * _OUTPUT_KEPT:  # a target that prints as it goes
                last = _tail(self._output)
                os.ftruncate(self._output, 0)
                os.write(self._output, last)

    def _kill(self, limit: Literal["time", "memory"]) -> Death:
        # Noted first, since a slow input may yet end and be replaced.
        size, executions, suspect = self.status.size, self.status.executions, self._death(-signal.SIGKILL)
        samples = [self._sample_stack() for _ in range(_STACK_SAMPLES)]
        death = replace(suspect, limit=limit, output="".join(samples))
        self._end_child()
        if size != IDLE and (size, executions) == (self.status.size, self.status.executions):
            self._stalls.setdefault(frozenset.intersection(*map(_frames, samples)), death)
        self.status.size = size
        return death

    def _retire(self) -> Death:
        self._end_child()
        self.status.size = IDLE
        return replace(self._death(-signal.SIGKILL), limit="memory")

    def _kill_if_repeat(self) -> Death | None:
        size, suspect = self.status.size, self._death(-signal.SIGKILL)
        frames = _frames(self._sample_stack())
        for shared_frames, earlier in self._stalls.items():
            if shared_frames <= frames:
                self._end_child()
                self.status.size = size
                return replace(earlier, data=suspect.data)
        return None

    def _sample_stack(self) -> str:
        """Printing has ended when the output has stopped growing."""
        os.ftruncate(self._output, 0)
        os.kill(self._child, signal.SIGUSR1)
        size, deadline = 0, time.monotonic() + _SECONDS_FOR_A_SAMPLE
        while time.monotonic() < deadline:
            time.sleep(0.005)
            size, before = os.fstat(self._output).st_size, size
            if size and size == before:
                break
        return self._text()

    def _end_child(self) -> None:
        os.kill(self._child, signal.SIGKILL)
        os.waitpid(self._child, 0)

    def _death(self, exit_code: int) -> Death:
        data = bytes(self._current[: max(self.status.size, 0)])
        return Death(data=data, exit_code=exit_code, output=self._text())

    def _text(self) -> str:
        return _tail(self._output).decode(errors="backslashreplace")


def _frames(sample: str) -> frozenset[str]:
    return frozenset(_FRAME.findall(sample))


def _tail(fd: int) -> bytes:
    return os.pread(fd, _OUTPUT_KEPT, max(os.fstat(fd).st_size - _OUTPUT_KEPT, 0))


def _mebibytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * resource.getpagesize() >> 20
