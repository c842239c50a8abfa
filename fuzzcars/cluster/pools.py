"""A pool of workers that run tasks, and the one that needs no cluster."""

import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import TypeVar

from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.progress import Progress

Label = TypeVar("Label")
Value = TypeVar("Value")


class Pool:
    def __init__(self, executor: Executor) -> None:
        self.submit = executor.submit

    def as_they_end(
        self,
        running: Mapping[Future[Value], Label],
        progress: Progress,
        stage: str,
        seconds: float | None = None,
        detail: str = "",
    ) -> Iterator[tuple[Label, Value]]:
        """Each task's label and result, once. `seconds` is how long they should take."""
        return filter(None, self.watch(running, progress, stage, seconds, detail))

    def watch(
        self,
        running: Mapping[Future[Value], Label],
        progress: Progress,
        stage: str,
        seconds: float | None,
        detail: str,
    ) -> Iterator[tuple[Label, Value] | None]:
        """As `as_they_end`, with a None after each short wait in which no task has ended."""
        started, waiting = time.monotonic(), set(running)
        while waiting:
            progress.update(stage, time.monotonic() - started, seconds, detail)
            done, waiting = wait(waiting, timeout=0.25, return_when=FIRST_COMPLETED)
            yield from ((running[future], future.result()) for future in done)
            if not done:
                self._check_workers(progress)
                yield None

    def _check_workers(self, progress: Progress) -> None:
        """Raises if the tasks wait in vain. A local executor fails them itself."""


@contextmanager
def local_pool(jobs: int) -> Iterator[Pool]:
    """Processes on this machine. They end at once with the block, or if this process is killed."""
    context = multiprocessing.get_context("spawn")  # a fork would copy the model and its threads
    lifeline, held_end = context.Pipe(duplex=False)
    with (
        lifeline,
        held_end,
        tempfile.TemporaryDirectory(prefix="fuzzcars-", ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(jobs, context, _start_process, (lifeline, scratch)) as executor,
    ):
        try:
            yield Pool(executor)
        except BrokenExecutor as error:
            fix = "If memory ran out, use fewer --jobs. The same command continues."
            raise BrokenRunError("The process that ran a trial was killed.", fix) from error
        finally:
            held_end.close()


def _start_process(lifeline: Connection, scratch: str) -> None:
    def end_with_parent() -> None:
        lifeline.poll(None)  # nothing is ever sent, so this returns when the other end closes
        os._exit(1)

    tempfile.tempdir = scratch  # what an abrupt end leaves there, the parent removes
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with_parent, daemon=True).start()
