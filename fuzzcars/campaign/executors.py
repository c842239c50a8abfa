"""Where trials run."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection

from fuzzcars.core.errors import BrokenRunError


@contextmanager
def local_executor(jobs: int) -> Iterator[Executor]:
    """Processes on this machine. They end at once if the block fails or this process is killed."""
    context = multiprocessing.get_context("spawn")  # a fork would copy the model and its threads
    lifeline, held_end = context.Pipe(duplex=False)
    with (
        lifeline,
        held_end,
        tempfile.TemporaryDirectory(prefix="fuzzcars-", ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(jobs, context, _start_process, (lifeline, scratch)) as executor,
    ):
        try:
            yield executor
        except BrokenExecutor as error:
            fix = "If memory ran out, use fewer --jobs. The same command continues."
            raise BrokenRunError("The process that ran a trial was killed.", fix) from error
        except BaseException:
            held_end.close()
            raise


def _start_process(lifeline: Connection, scratch: str) -> None:
    def end_with_parent() -> None:
        lifeline.poll(None)  # nothing is ever sent, so this returns when the other end closes
        os._exit(1)

    tempfile.tempdir = scratch  # what an abrupt end leaves there, the parent removes
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with_parent, daemon=True).start()
