"""Starting and ending the processes of `fuzzcars.worker`."""

import contextlib
import ctypes
import fcntl
import os
import sys
from pathlib import Path

import msgspec

from fuzzcars import worker
from fuzzcars.core.errors import BrokenRunError, FuzzcarsError, InputError
from fuzzcars.core.files import cache_folder
from fuzzcars.core.records.fuzzing import LONGEST_INPUT, FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.containment import Contained
from fuzzcars.targets.toolchain import compile_glue, require
from fuzzcars.worker.memory import memory_file
from fuzzcars.worker.protocol import FuzzPlan, Job, Status, map_status

SECONDS_TO_START = 300
_LOG_KEPT = 4000


def sanitizer_environment(settings: FuzzSettings, *extra_options: str) -> dict[str, str]:
    """The user's own sanitizer options come last, so they win."""
    address = (
        "symbolize=0",  # it takes a second, and most reports repeat an earlier one
        *(f"handle_{name}=1" for name in ("abort", "sigill", "sigfpe", "sigtrap")),
        f"max_allocation_size_mb={settings.memory}",
        # Each size of block comes to fill the quarantine once, so a worker's memory is many times this.
        f"quarantine_size_mb={min(10, settings.memory // 8)}",
        "detect_stack_use_after_return=0",
        *extra_options,
    )
    undefined = ("symbolize=0", "halt_on_error=1", "print_stacktrace=1", "report_error_type=1")
    return {
        name: ":".join([*options, os.environ.get(name, "")])
        for name, options in (("ASAN_OPTIONS", address), ("UBSAN_OPTIONS", undefined))
    }


class WorkerProcess:
    def __init__(self, build: Build, settings: FuzzSettings, plan: FuzzPlan | int) -> None:
        """See `Job.plan`."""
        fuzzing = plan if isinstance(plan, FuzzPlan) else None
        glue = compile_glue(Path(worker.__file__).with_name("glue.c")) if build.library else None
        environment = _native_environment(glue, settings, fuzzing) if glue else {}
        status_fd = memory_file(ctypes.sizeof(Status) + LONGEST_INPUT)
        self.status, _ = map_status(status_fd)
        job = Job(
            build=build, settings=settings, glue=str(glue) if glue else None, status_fd=status_fd, plan=plan
        )
        module = f"{worker.__name__}.{'fuzz' if fuzzing else 'rerun'}"
        self._log_fd, log = os.pipe()
        self._cleanup = contextlib.ExitStack()
        self._cleanup.callback(os.close, self._log_fd)
        self._process = self._cleanup.enter_context(
            Contained(
                [sys.executable, "-P", "-m", module, msgspec.json.encode(job).decode()],
                build.target,
                output=log,
                environment=environment,
                writable=[fuzzing.found, fuzzing.suspects, _instrumented_code()] if fuzzing else [],
                pass_fds=[status_fd, plan] if isinstance(plan, int) else [status_fd],
            )
        )
        os.close(status_fd)
        os.close(log)
        os.set_blocking(self._log_fd, False)
        with contextlib.suppress(PermissionError):  # a larger pipe only spares the worker some waiting
            fcntl.fcntl(self._log_fd, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._log = ""

    @property
    def exit_code(self) -> int | None:
        return self._process.exit_code()

    def wait(self) -> int | None:
        return self._process.exit_code(SECONDS_TO_START)

    def read_log(self) -> str:
        """What it wrote since the last call."""
        try:
            text = os.read(self._log_fd, 1 << 20).decode(errors="replace")
        except BlockingIOError:
            return ""
        self._log = (self._log + text)[-_LOG_KEPT:]
        return text

    def failure(self) -> FuzzcarsError:
        """Why it is not working, in its own last words."""
        self.read_log()
        last_words = "\n".join(self._log.strip().splitlines()[-12:])
        if self.exit_code == InputError.exit_code and not self.status.ready:
            return InputError(last_words)
        what = "stopped working" if self.status.ready else "did not start"
        how = f"within {SECONDS_TO_START} s" if self.exit_code is None else f"(exit code {self.exit_code})"
        return BrokenRunError(f"The worker {what} {how}.\n{last_words}")

    def end(self) -> None:
        """All of a worker's results are on disk or in shared memory, so it has nothing to wind up."""
        self._cleanup.close()


def _instrumented_code() -> Path:
    (folder := cache_folder() / "instrumented").mkdir(exist_ok=True)
    return folder


def _native_environment(glue: Path, settings: FuzzSettings, plan: FuzzPlan | None) -> dict[str, str]:
    # Python itself leaks. Recording where each block was allocated slows fuzzing, and a rerun adds it.
    environment = sanitizer_environment(
        settings, "detect_leaks=0", f"malloc_context_size={0 if plan else 30}"
    )
    require("atheris")
    import atheris

    preloads = [Path(atheris.path()) / "asan_with_fuzzer.so", *([glue] if plan and plan.grammar else [])]
    # LD_PRELOAD splits at spaces, so it gets bare names, and their folders go on the search path.
    folders = [*(str(path.parent) for path in preloads), os.environ.get("LD_LIBRARY_PATH")]
    return environment | {
        "LD_PRELOAD": " ".join(path.name for path in preloads),
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders)),
    }
