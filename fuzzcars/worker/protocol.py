"""What passes between a worker and the process that started it."""

import ctypes
import mmap
import signal
from typing import Literal

from msgspec import Struct

from fuzzcars.core.records.findings import Frame
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build

IDLE = -1
KILLED = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP)
"""The exit codes of a process that another one ended."""


class FuzzPlan(Struct, frozen=True, kw_only=True):
    grammar: str | None
    """What the mutator loads. None leaves mutation to libFuzzer."""
    random_seed: int
    queue: str
    found: str
    """Where libFuzzer writes, and reads what other workers wrote."""
    suspects: str
    dictionary: str | None


class Job(Struct, frozen=True, kw_only=True):
    build: Build
    settings: FuzzSettings
    glue: str | None
    """The compiled glue.c, for a C target."""
    status_fd: int
    plan: FuzzPlan | int
    """For `worker.fuzz`, or else the socket on which `worker.rerun` gets its requests."""


class Rerun(Struct, frozen=True):
    data: bytes
    timeout: float
    memory: int


class Raised(Struct, frozen=True):
    """An exception that a Python target let out."""

    name: str
    message: str
    stack: list[Frame]
    traceback: str


class Death(Struct, frozen=True, kw_only=True):
    """An input, and how its run ended."""

    data: bytes
    exit_code: int
    """Negative for a signal."""
    limit: Literal["time", "memory"] | None = None
    """The limit for which it was killed. `output` then holds several samples of its stack."""
    output: str = ""
    raised: Raised | None = None
    hits: int = 1
    """How many inputs it stands for."""


class Status(ctypes.Structure):
    """Shared memory, so it outlives a process that dies. The current input lies behind it."""

    _fields_ = (
        ("ready", ctypes.c_bool),  # the handshake: the target is loaded, so a death is no failure to start
        ("branched", ctypes.c_bool),  # a Python target has taken a condition both ways
        ("size", ctypes.c_int64),  # of the input that is running, or IDLE
        ("executions", ctypes.c_int64),
        ("mutations", ctypes.c_int64),
        ("mutator_seconds", ctypes.c_double),
        ("mebibytes", ctypes.c_int64),
    )


def map_status(fd: int) -> tuple[Status, memoryview]:
    """The status in a memory file, and the room for the current input."""
    memory = mmap.mmap(fd, 0)
    return Status.from_buffer(memory), memoryview(memory)[ctypes.sizeof(Status) :]
