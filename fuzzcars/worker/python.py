"""A Python target in this process."""

import faulthandler
import functools
import os
import posix
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType
from typing import TYPE_CHECKING, Any, NoReturn

from fuzzcars.core.target import Target
from fuzzcars.worker.harness import REFUSED
from fuzzcars.worker.loading import import_function, refusal_test
from fuzzcars.worker.protocol import RUNNING, Status

if TYPE_CHECKING:
    import asyncio

_LAZY = (CoroutineType, GeneratorType, AsyncGeneratorType)
_SECONDS_FOR_THREADS = 0.25
_WAITING = ("/threading.py", "/concurrent/futures/thread.py")


class PythonHarness:
    def __init__(
        self, target: Target, takes_text: bool, status: Status, on_error: Callable[[BaseException], None]
    ) -> None:
        """`on_error` gets the exceptions that no caller would: those of threads, tasks and finalisers."""
        self.refusal: BaseException | None = None
        self._status, self._on_error, self.takes_text = status, on_error, takes_text
        self._is_refusal: Callable[[BaseException], bool] = lambda _: False
        self._sampled: tuple[int, list[FrameType]] = (-1, [])
        threading.excepthook = lambda event: self._stray(event.exc_value)
        sys.unraisablehook = lambda event: self._stray(event.exc_value)
        self.function = import_function(target)
        self._is_refusal = refusal_test(target)
        self._threads = set(threading.enumerate())
        warnings.filterwarnings("error", "coroutine .* was never awaited", RuntimeWarning)
        self.run: Callable[[bytes], int] = self._run

    def _run(self, data: bytes) -> int:
        try:
            value = data.decode() if self.takes_text else data
        except UnicodeDecodeError:
            return REFUSED
        try:
            if type(result := self.function(value)) in _LAZY:
                self._finish(result)
        except BaseException as error:
            if not self._is_refusal(error):
                raise
            self.refusal = error
            return REFUSED
        return 0

    def _finish(self, result: Any) -> None:
        """Calling a coroutine or a generator function runs none of its code."""
        if type(result) is GeneratorType:
            deque(result, maxlen=0)
        else:
            _event_loop(os.getpid(), self._stray).run_until_complete(_awaited(result))

    def _stray(self, error: BaseException | None) -> None:
        if isinstance(error, RuntimeWarning) and "never awaited" in str(error):
            self._status.unawaited = True
        elif error is not None and self._is_refusal(error):
            self.refusal = error
        elif error is not None and not isinstance(error, SystemExit):  # that is how a thread may leave
            self._on_error(error)

    def catch_signals(self) -> None:
        faulthandler.enable(2, all_threads=False)
        faulthandler.unregister(signal.SIGUSR1)
        signal.signal(signal.SIGUSR1, self._print_lasting_frames)
        # This one also works while native code holds the interpreter.
        faulthandler.register(signal.SIGUSR1, 2, all_threads=False, chain=True)
        os._exit = self._exit

    def _exit(self, status: int) -> NoReturn:
        if self._status.phase == RUNNING:
            faulthandler.dump_traceback(2, all_threads=False)
        posix._exit(status)

    def _print_lasting_frames(self, _: int, frame: FrameType | None) -> None:
        """A call that has not returned since the last sample holds the loop, or leads to it."""
        stack = _outermost_first(frame)
        if frame and frame.f_code.co_filename.endswith(_WAITING):  # so the hang is in the thread it waits for
            others = (f for f in sys._current_frames().values() if f is not sys._getframe())
            busy = (other for other in others if not other.f_code.co_filename.endswith((*_WAITING, __file__)))
            stack += _outermost_first(next(busy, None))
        (execution, before), self._sampled = self._sampled, (self._status.executions, stack)
        if execution == self._status.executions:
            lasting = [now for now, then in zip(stack, before, strict=False) if now is then]
            lines = (
                f'  File "{f.f_code.co_filename}", line {f.f_lineno} in {f.f_code.co_name}\n'
                for f in reversed(lasting)
            )
            os.write(
                2, f"Lasting (most recent call first):\n{''.join(lines)}".encode("ascii", "backslashreplace")
            )

    def settle(self) -> None:
        deadline = time.monotonic() + _SECONDS_FOR_THREADS
        for thread in set(threading.enumerate()) - self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
            self._threads.add(thread)

    def leaks(self) -> str:
        return ""


def _outermost_first(frame: FrameType | None) -> list[FrameType]:
    stack = []
    while frame:
        stack.append(frame)
        frame = frame.f_back
    return stack[::-1]


@functools.cache
def _event_loop(_pid: int, on_error: Callable[[BaseException | None], None]) -> "asyncio.AbstractEventLoop":
    """One for each process, since a fork would share its selector."""
    import asyncio

    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    loop.set_exception_handler(lambda _, context: on_error(context.get("exception")))
    return loop


async def _awaited(result: Any) -> None:
    if type(result) is CoroutineType:
        await result
    else:
        async for _ in result:
            pass
