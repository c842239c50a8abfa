"""Child processes that never outlive fuzzcars."""

import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

Command = Sequence[str | Path]


class ProcessGroup:
    """Everything started here, and all that it starts, ends with the `with` block or with this process."""

    def __init__(self) -> None:
        # The pipe closes however this process dies, SIGKILL included. The leader then kills its group.
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        self._started: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self._leader.pid, signal.SIGKILL)
        self._leader.communicate()
        for process in self._started:
            process.wait()

    def start(self, command: Command, **options: Any) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, process_group=self._leader.pid, **options
        )
        self._started.append(process)
        return process

    def run(self, command: Command, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            process_group=self._leader.pid,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            **options,
        )


def run(command: Command, **options: Any) -> subprocess.CompletedProcess[str]:
    with ProcessGroup() as group:
        return group.run(command, **options)
