"""warden TERMS_JSON: runs a command contained, and leaves nothing of it behind.

The command can read what the user can. It can write only to a scratch folder, which is its TMPDIR, and to
what the terms name. When it ends, or stdin closes, all its descendants are killed and that folder is removed.
"""

import contextlib
import ctypes
import functools
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from fuzzcars.worker.fence import DEVICES, Fence, Terms

_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER
_FIXED_ADDRESSES = 0x40000  # ADDR_NO_RANDOMIZE
_READING = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
_WRITING = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)

_libc = ctypes.CDLL(None)


def _start(terms: Terms, scratch: str) -> subprocess.Popen[bytes]:
    fence = Fence.in_file(terms.fence_fd)
    writable = [os.path.realpath(folder) for folder in (scratch, *terms.writable) if Path(folder).is_dir()]
    try:
        get_abi_version()
    except (LandlockError, OSError):
        fence.without_landlock = True
    try:
        from fuzzcars.worker.syscalls import Inspector

        inspector = Inspector(fence, writable, terms.network)
    except (OSError, RuntimeError):  # no libseccomp, an old kernel, or a container that listens itself
        fence.without_seccomp = True
    process = subprocess.Popen(
        terms.command,
        stdin=os.open(os.devnull, os.O_RDONLY),
        env=os.environ | {"TMPDIR": scratch, "PYTHONDONTWRITEBYTECODE": "1"} | terms.environment,
        pass_fds=terms.pass_fds,
        cwd=scratch if fence.without_landlock and fence.without_seccomp else None,
        preexec_fn=None if fence.without_landlock else functools.partial(_lock, writable, terms.network),
    )
    for fd in terms.pass_fds:
        os.close(fd)
    if not fence.without_seccomp:
        threading.Thread(target=inspector.serve, daemon=True).start()
    return process


def _lock(writable: list[str], network: bool) -> None:
    """This also keeps the command from sending signals to any process but its own."""
    rules = Landlock(strict=False).add_path_rule("/", access=_READING)
    rules.add_path_rule(*filter(os.path.exists, DEVICES), access=AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
    rules.add_path_rule(*filter(os.path.exists, [*writable, "/dev/shm"]), access=_WRITING)
    (rules.allow_all_network() if network else rules).apply()


def _wait(process: subprocess.Popen[bytes]) -> int:
    """Its exit code as a shell gives it. Orphans are reaped on the way."""

    def end_with_parent() -> None:
        os.read(0, 1)  # nothing is ever sent, so this returns when the parent closes the pipe or dies
        os.kill(process.pid, signal.SIGKILL)

    threading.Thread(target=end_with_parent, daemon=True).start()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: os.kill(process.pid, signal.SIGKILL))
    while (ended := os.wait())[0] != process.pid:
        pass
    code = process.returncode = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _end_descendants() -> None:
    """Whatever session or group they have joined, they become this process's children in the end."""
    import psutil

    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        with contextlib.suppress(ChildProcessError):
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _run(terms: Terms) -> int:
    _libc.prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    _libc.personality(_FIXED_ADDRESSES)  # Atheris's ASan crashes in the wider random layout of newer kernels
    with tempfile.TemporaryDirectory(prefix="fuzzcars-target-", ignore_cleanup_errors=True) as scratch:
        try:
            return _wait(_start(terms, scratch))
        finally:
            _end_descendants()


if __name__ == "__main__":
    os._exit(_run(Terms(*json.loads(sys.argv[1]))))
