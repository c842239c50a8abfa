"""Which ways each input takes through a Python target, by coverage.py."""

import re
import signal
from collections import defaultdict
from types import SimpleNamespace
from typing import Any, NoReturn

import coverage

from fuzzcars.core.target import Build
from fuzzcars.worker.protocol import Arcs


class TimeIsUp(BaseException):
    """Ends an input that hangs, and keeps its arcs. The target's `except Exception` lets it through."""


class ArcRecorder:
    SECONDS_OF_GRACE = 2
    """Past its timeout, after which an input that would not stop is killed from outside."""

    def __init__(self, build: Build) -> None:
        patterns = [re.sub(r"[\[\]*$]", "?", str(path)) for path in build.python_files().values()]
        recording = coverage.Coverage(None, branch=True, include=patterns, config_file=False)
        recording.start()
        # The public way leads through SQLite, and costs many times what a small input does.
        collector: Any = recording._collector
        self._collector = collector
        self._collector.covdata = SimpleNamespace(add_arcs=self._unpacked, add_file_tracers=lambda _: None)
        self._seen: defaultdict[str, set[int]] = defaultdict(set)
        self._new: Arcs = {}
        self.has_interrupted = False
        """The target may have caught `TimeIsUp`, or raised something else in its place."""

    def begin(self, seconds: float) -> None:
        for taken in list(self._collector.data.values()):
            taken.clear()  # what ran in between, such as the import, belongs to no input
        signal.signal(signal.SIGALRM, self._time_is_up)
        signal.setitimer(signal.ITIMER_REAL, seconds)

    def end(self) -> tuple[dict[str, list[int]], Arcs]:
        """All arcs of the input as the C tracer packs them, and those that are new as pairs of lines."""
        signal.setitimer(signal.ITIMER_REAL, 0)
        live = {file: taken for file, taken in self._collector.data.copy().items() if taken}
        packed, self._new = {file: list(taken) for file, taken in live.items()}, {}
        for file, taken in live.items():
            taken -= self._seen[file]
            self._seen[file] |= taken
        if any(live.values()):
            self._collector.flush_data()
        return packed, self._new

    def _unpacked(self, arcs: Arcs) -> None:
        self._new = arcs

    def _time_is_up(self, *_: object) -> NoReturn:
        self.has_interrupted = True
        raise TimeIsUp
