"""Every process that runs a target is started here, behind a warden."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from fuzzcars.core.target import Target
from fuzzcars.worker.fence import Fence, Terms
from fuzzcars.worker.memory import memory_file

_SECONDS_TO_CLEAN_UP = 30


class Contained:
    """A process that can write only to scratch folders, has no network, and leaves no child behind."""

    def __init__(
        self,
        command: Sequence[str | Path],
        target: Target,
        *,
        output: int,
        environment: Mapping[str, str] = {},
        pass_fds: Sequence[int] = (),
        writable: Sequence[str | Path] = (),
    ) -> None:
        """It inherits the fence's descriptor too, whose number is in FUZZCARS_FENCE."""
        fence_fd = memory_file(ctypes.sizeof(Fence))
        self.fence = Fence.in_file(fence_fd)
        terms = Terms(
            list(map(str, command)),
            {**environment, "FUZZCARS_FENCE": str(fence_fd)},
            list(pass_fds),
            [*map(str, writable), *target.allow_write],
            target.allow_network,
            fence_fd,
        )
        self._warden = subprocess.Popen(
            [sys.executable, "-P", "-B", "-m", "fuzzcars.worker.warden", json.dumps(terms)],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[*pass_fds, fence_fd],
            start_new_session=True,
        )
        os.close(fence_fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def exit_code(self, seconds: float = 0) -> int | None:
        """None if it still runs after that long. Negative for a signal."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = self._warden.wait(seconds)
            return 128 - code if code > 128 else code
        return None

    def end(self) -> None:
        assert self._warden.stdin
        self._warden.stdin.close()
        self.exit_code(_SECONDS_TO_CLEAN_UP)
        if (self._warden.returncode or 0) < 0 or self._warden.returncode is None:  # it could not clean up
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._warden.pid, signal.SIGKILL)
            self._warden.wait()
