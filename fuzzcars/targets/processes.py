"""Starting and ending the processes of `fuzzcars.worker`."""

import contextlib
import fcntl
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from fuzzcars import worker
from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import BrokenRunError, FuzzcarsError, InputError
from fuzzcars.core.files import cache_folder
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.containment import Contained
from fuzzcars.targets.toolchain import compile_glue, require
from fuzzcars.worker.memory import memory_file
from fuzzcars.worker.protocol import LOADING, Channel, FuzzPlan, Incident, Job, Message
from fuzzcars.worker.tape import SHARED_SIZE, Tape

SECONDS_TO_START = 300
_LOG_KEPT = 4000
_TRIES_TO_START = 12
_SECONDS_TO_COME_ALIVE = 30


def sanitizer_environment(settings: FuzzSettings, *extra_options: str) -> dict[str, str]:
    """The user's own sanitizer options come last, so they win."""
    common = (
        "symbolize=0",  # it takes a second, and most reports repeat an earlier one
        *(f"handle_{name}=1" for name in ("abort", "sigill", "sigfpe", "sigtrap")),
    )
    options = {
        "ASAN_OPTIONS": (
            *common,
            f"max_allocation_size_mb={settings.memory}",
            # Each size of block comes to fill the quarantine once, so a worker's memory is many times this.
            f"quarantine_size_mb={min(10, settings.memory // 8)}",
            "detect_stack_use_after_return=0",
            *extra_options,
        ),
        "UBSAN_OPTIONS": (*common, "print_stacktrace=1", "report_error_type=1"),
        "LSAN_OPTIONS": ("report_objects=1",),
    }
    return {name: ":".join([*ours, os.environ.get(name, "")]) for name, ours in options.items()}


class WorkerProcess:
    def __init__(
        self,
        build: Build,
        settings: FuzzSettings,
        caveats: Caveats,
        plan: FuzzPlan | None = None,
        trace: bool = False,
    ) -> None:
        """It fuzzes if it has a plan, and else answers requests."""
        glue = compile_glue(Path(worker.__file__).with_name("glue.c")) if build.library else None
        self._cleanup = contextlib.ExitStack()
        status_fd = memory_file(SHARED_SIZE)
        self._cleanup.callback(os.close, status_fd)
        self.status = Tape(status_fd).status
        self._job = Job(
            build=build,
            settings=settings,
            glue=str(glue) if glue else None,
            status_fd=status_fd,
            plan=plan,
            trace=trace,
        )
        self._environment = _native_environment(glue, settings, plan) if glue else {}
        if trace:
            self._environment |= {"COVERAGE_CORE": "ctrace", "PYTHONHASHSEED": "0"}
        self._log = ""
        self.last_incident: Incident | None = None
        try:
            for _ in range(_TRIES_TO_START):
                self._start(caveats)
                if not glue or self._comes_alive():
                    break
                self.process.end()
        except BaseException:
            self.end()
            raise

    def read_log(self) -> str:
        """What it wrote since the last call."""
        try:
            text = os.read(self._log_fd, 1 << 20).decode(errors="replace")
        except BlockingIOError:
            return ""
        self._log = (self._log + text)[-_LOG_KEPT:]
        return text

    def messages(self) -> Iterator[Message]:
        """Those that are waiting."""
        with contextlib.suppress(EOFError):
            while message := self.channel.receive(0):
                if isinstance(message, Incident):
                    self.last_incident = message
                yield message

    def failure(self, incident: Incident | None = None) -> FuzzcarsError:
        """Why it is not working, in its own last words."""
        self.read_log()
        code = incident.exit_code if incident else self.process.exit_code(1)
        words = incident.output if incident and incident.output else self._log
        last_words = "\n".join(words.strip().splitlines()[-12:])
        if code == InputError.exit_code and incident and incident.phase == LOADING:
            return InputError(last_words)
        what = "stopped working" if self.status.ready else "did not start"
        how = f"within {SECONDS_TO_START} s" if code is None else f"(exit code {code})"
        return BrokenRunError(f"The worker {what} {how}.\n{last_words}")

    def end(self) -> None:
        """All of a worker's results are sent or in shared memory, so it has nothing to wind up."""
        self._cleanup.close()

    def _start(self, caveats: Caveats) -> None:
        job = self._job
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.channel = Channel(self._cleanup.enter_context(ours))
        self.channel.send(job)
        self._log_fd, log = os.pipe()
        self._cleanup.callback(os.close, self._log_fd)
        os.set_blocking(self._log_fd, False)
        with contextlib.suppress(PermissionError):  # a larger pipe only spares the worker some waiting
            fcntl.fcntl(self._log_fd, fcntl.F_SETPIPE_SZ, 1 << 20)
        module = f"{worker.__name__}.{'fuzz' if job.plan else 'execute'}"
        with theirs, os.fdopen(log, "wb"):
            self.process = Contained(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                job.build.target,
                caveats,
                output=log,
                environment=self._environment,
                pass_fds=[job.status_fd, theirs.fileno()],
                writable=[job.plan.found, *_own_cache(job.build)] if job.plan else [],
            )
        self._cleanup.enter_context(self.process)

    def _comes_alive(self) -> bool:
        """Where a container forbids fixed addresses, Atheris's ASan may crash before Python has begun."""
        deadline = time.monotonic() + _SECONDS_TO_COME_ALIVE
        while not self.status.alive and time.monotonic() < deadline:
            if (code := self.process.exit_code(0.01)) is not None:
                return code != -signal.SIGSEGV and "DEADLYSIGNAL" not in self.read_log()
            if "DEADLYSIGNAL" in self.read_log():  # it may print that for ever
                return False
        return True


def _own_cache(build: Build) -> list[Path]:
    """Where the worker keeps a Python target's instrumented code."""
    if build.library:
        return []
    (folder := cache_folder() / "instrumented").mkdir(exist_ok=True)
    return [folder]


def _native_environment(glue: Path, settings: FuzzSettings, plan: FuzzPlan | None) -> dict[str, str]:
    # Recording where each block was allocated slows fuzzing, and only the check for leaks needs it.
    options = (
        ("detect_leaks=0", "malloc_context_size=0") if plan else ("detect_leaks=1", "leak_check_at_exit=0")
    )
    environment = sanitizer_environment(settings, *options)
    require("atheris")
    import atheris

    preloads = [Path(atheris.path()) / "asan_with_fuzzer.so", *([glue] if not plan or plan.grammar else [])]
    # LD_PRELOAD splits at spaces, so it gets bare names, and their folders go on the search path.
    folders = [*(str(path.parent) for path in preloads), os.environ.get("LD_LIBRARY_PATH")]
    return environment | {
        "LD_PRELOAD": " ".join(path.name for path in preloads),
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders)),
    }
