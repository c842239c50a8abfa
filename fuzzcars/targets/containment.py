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

from fuzzcars.core.caveats import Caveats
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
        caveats: Caveats,
        *,
        output: int,
        environment: Mapping[str, str] = {},
        pass_fds: Sequence[int] = (),
        writable: Sequence[str | Path] = (),
    ) -> None:
        self._caveats = caveats
        fence_fd = memory_file(ctypes.sizeof(Fence))
        self.fence = Fence.in_file(fence_fd)
        terms = Terms(
            list(map(str, command)),
            dict(environment),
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

    def tell_blocks(self) -> None:
        fence, add = self.fence, self._caveats.add
        if fence.blocked_path:
            path = fence.blocked_path.decode(errors="backslashreplace")
            add(
                f"The target was kept from changing {path}, and what it would do after that is not checked. "
                "--allow-write DIR lets it change a folder, and it can always write in $TMPDIR.",
                "write",
            )
        if fence.blocked_network:
            add("The target was kept from using the network. --allow-network lets it.")
        if fence.without_seccomp and fence.without_landlock:
            add("This kernel cannot contain the target, so it runs in a scratch folder and is not confined.")
        elif fence.without_seccomp:
            add(
                "Only Landlock contains the target, since seccomp cannot be used here. A blocked write is "
                "not told apart from a fault, and file modes and the network may be open to the target."
            )

    def end(self) -> None:
        assert self._warden.stdin
        if self._warden.stdin.closed:
            return
        self._warden.stdin.close()
        self.exit_code(_SECONDS_TO_CLEAN_UP)
        if (self._warden.returncode or 0) < 0 or self._warden.returncode is None:  # it could not clean up
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._warden.pid, signal.SIGKILL)
            self._warden.wait()
        self.tell_blocks()
