"""What passes between a worker and the process that started it."""

import ctypes
import os
import re
import signal
import socket
from typing import Literal

import msgspec
from msgspec import Struct

from fuzzcars.core.records.findings import Frame
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.worker.memory import memory_file

KILLED = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP)
"""The exit codes of a process that another one ended."""

LOADING, WAITING, BETWEEN_INPUTS, RUNNING = range(4)
"""The phases of the process that holds the target. No limit of time applies to the first two."""

_CRASH_REPORT = re.compile(r"ERROR: AddressSanitizer: |: runtime error: |^Fatal Python error: ", re.MULTILINE)

Arcs = dict[str, list[tuple[int, int]]]
"""For each Python file, the jumps from line to line that were made."""


class FuzzPlan(Struct, frozen=True, kw_only=True):
    grammar: str | None
    """What the mutator loads. None leaves mutation to libFuzzer."""
    learned: str
    favourites: str
    """Two files that the mutator reads whenever they change. Neither need exist."""
    random_seed: int
    queue: str
    found: str
    """Where libFuzzer writes, and reads what others wrote."""
    dictionary: str | None


class Job(Struct, frozen=True, kw_only=True, tag=True):
    """The first message to a worker."""

    build: Build
    settings: FuzzSettings
    glue: str | None
    """The compiled glue.c, for a C target."""
    status_fd: int
    plan: FuzzPlan | None = None
    """For `worker.fuzz`."""
    trace: bool = False
    """For `worker.execute`: one process runs all requests, and records the arcs of each."""


class Request(Struct, frozen=True, kw_only=True, tag=True):
    """Inputs to run one after another."""

    inputs: list[bytes]
    timeout: float
    memory: int
    stop_at_fault: bool = False
    deeper_stack: int = 0
    """Frames that Python's recursion limit is raised by."""


class Raised(Struct, frozen=True):
    """An exception that a Python target let out."""

    name: str
    message: str
    stack: list[Frame]
    traceback: str


class Incident(Struct, frozen=True, kw_only=True, tag=True):
    """Something went wrong while an input ran. Only `targets.faults` says what."""

    data: bytes
    earlier: list[bytes] = []
    """What the same process ran before. Left out where this incident is like an earlier one."""
    exit_code: int | None = None
    """Negative for a signal. None if the process lives on."""
    limit: Literal["time", "memory"] | None = None
    """The limit for which it was killed. `output` then holds many samples of its stack."""
    output: str = ""
    raised: Raised | None = None
    phase: int = RUNNING
    cut_short: bool = False
    """It was stuck where an earlier input passed a limit, and is taken for a repeat of that."""
    hits: int = 1
    """How many inputs it stands for."""

    @property
    def is_the_targets(self) -> bool:
        """Between inputs it is the worker that ends, unless a thread of the target has crashed."""
        if self.phase == LOADING and re.search("ABRT|Fatal Python error", self.output):
            return False  # that is how a target says that it cannot start
        return self.phase == RUNNING or bool(_CRASH_REPORT.search(self.output))


class Suspects(Struct, frozen=True, tag=True):
    """Inputs that left memory allocated: a leak, or only a cache."""

    inputs: list[bytes]


class Ran(Struct, frozen=True, kw_only=True, tag=True):
    """The process outlived a request."""

    count: int
    refused: bool
    """Of the last input, as are the next two."""
    refusal: Raised | None = None
    seconds: float = 0.0
    packed_arcs: dict[str, list[int]] = {}
    """For each file, a number for each arc of this input."""
    new_arcs: Arcs = {}
    """Those that this process had not taken before."""
    was_interrupted: bool = False
    """Its time ran out as it was traced. How it ended then says nothing about the target."""


class Leaks(Struct, frozen=True, tag=True):
    """It follows `Ran`, unless LeakSanitizer cannot work and ends the process."""

    reports: str


class Ended(Struct, frozen=True, tag=True):
    """Nothing more comes for this request."""


Message = Job | Request | Incident | Suspects | Ran | Leaks | Ended


class Channel:
    """Each message travels as a file in memory, so it arrives whole or not at all, whoever is killed."""

    _DECODER = msgspec.msgpack.Decoder(Message)

    def __init__(self, end: socket.socket) -> None:
        self.socket = end

    def send(self, message: Message) -> None:
        with os.fdopen(memory_file(), "wb") as file:
            file.write(msgspec.msgpack.encode(message))
            file.flush()
            socket.send_fds(self.socket, [b"."], [file.fileno()])

    def receive(self, seconds: float | None = None) -> Message | None:
        """None if nothing comes in that time. Raises EOFError once the other side is gone."""
        self.socket.settimeout(seconds)
        try:
            _, fds, _, _ = socket.recv_fds(self.socket, 1, 1)
        except (TimeoutError, BlockingIOError):
            return None
        except ConnectionResetError:  # it left a message unread, but its own last ones are still there
            return self.receive(seconds)
        finally:
            self.socket.settimeout(None)
        if not fds:
            raise EOFError
        with os.fdopen(fds[0], "rb") as file:
            file.seek(0)
            message: Message = self._DECODER.decode(file.read())
        return message


class Status(ctypes.Structure):
    """Shared memory, so it outlives a process that dies. The tape lies behind it."""

    _fields_ = (
        ("alive", ctypes.c_bool),  # Python has started, so a death is not ASan's own
        ("ready", ctypes.c_bool),  # the target is loaded
        ("branched", ctypes.c_bool),  # a Python target has taken a condition both ways
        ("unawaited", ctypes.c_bool),  # it has made a coroutine and dropped it
        ("paused", ctypes.c_bool),  # other work has its core for now
        ("phase", ctypes.c_int64),
        ("runner", ctypes.c_int64),  # the id of the process that the phase and the limits are about
        ("timeout", ctypes.c_double),
        ("memory", ctypes.c_int64),  # MiB beyond `loaded_mebibytes`
        ("loaded_mebibytes", ctypes.c_int64),
        ("mebibytes", ctypes.c_int64),
        ("taped", ctypes.c_int64),
        ("executions", ctypes.c_int64),
        ("repeats", ctypes.c_int64),  # executions that only brought a spare process up to date
        ("mutations", ctypes.c_int64),
        ("mutator_seconds", ctypes.c_double),
        ("suspects", ctypes.c_int64),  # inputs that left memory allocated
        ("stalls", ctypes.c_int64),  # how often a process was stuck between two inputs
    )
