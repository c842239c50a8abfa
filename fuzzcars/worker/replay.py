"""replay BUILD_FILE DATA_FILE SOCKET SECONDS MEGABYTES: runs inputs on a Python target under coverage.py.

It speaks like replay.c: an empty message once the target is loaded, then one answer for each input.
"""

import re
import resource
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

import coverage
import msgspec

from fuzzcars.core.feedback import Verdict
from fuzzcars.core.target import Build
from fuzzcars.worker.loading import load_python_target

Arcs = dict[str, list[int]]
"""For each file, the jumps from line to line that were made, as coverage.py's C tracer packs them."""


class _Recorder:
    """Tells the arcs of each input apart, and keeps all of them in coverage.py's data file."""

    def __init__(self, build: Build, data_file: str) -> None:
        patterns = [re.sub(r"[\[\]*$]", "?", str(path)) for path in build.python_files().values()]
        self.coverage = coverage.Coverage(data_file, branch=True, include=patterns, config_file=False)
        self.coverage.load()  # an earlier process may have died on an input
        self._saved: dict[str, set[int]] = {}

    def take_arcs(self) -> Arcs:
        # The public way leads through SQLite, and costs many times what a small input does.
        live: dict[str, Any] = self.coverage._collector.data  # type: ignore[union-attr]
        arcs = {file: list(taken) for file, taken in live.items() if taken}
        for file, taken in live.items():
            saved = self._saved.setdefault(file, set())
            taken -= saved
            saved |= taken
        if any(live.values()):
            self.coverage.save()
        return arcs


def _time_is_up(*_: object) -> NoReturn:
    raise KeyboardInterrupt  # which the target's `except Exception` lets through


def _judge(run: Callable[[bytes], bool], data: bytes, seconds: float) -> Verdict:
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            return Verdict.ACCEPTED if run(data) else Verdict.REFUSED
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException:
        return Verdict.DIED


def _serve(build: Build, data_file: str, connection: Connection, seconds: float, megabytes: int) -> None:
    recorder = _Recorder(build, data_file)
    with recorder.coverage.collect():
        run = load_python_target(build.target)
    recorder.take_arcs()  # the lines of the import count, but belong to no input
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, _time_is_up)
    connection.send_bytes(b"")
    while True:
        data = connection.recv_bytes()
        with recorder.coverage.collect():
            verdict = _judge(run, data, seconds)
        connection.send_bytes(bytes([verdict]) + msgspec.msgpack.encode(recorder.take_arcs()))


if __name__ == "__main__":
    build_file, data_file, socket, seconds, megabytes = sys.argv[1:]
    del sys.argv[1:]
    build = msgspec.json.decode(Path(build_file).read_bytes(), type=Build)
    _serve(build, data_file, Connection(int(socket)), float(seconds), int(megabytes))
