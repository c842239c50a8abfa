"""Refuses the system calls with which a target would change a file or use the network, and notes them.

seccomp hands only these calls to the warden, so a target that makes none pays nothing. Landlock, behind it,
is what cannot be tricked. But Landlock is silent, and does not see chmod, utime or UDP.
"""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyseccomp as seccomp

from fuzzcars.worker.fence import DEVICES, NETWORK_ERROR, WRITE_ERROR, Fence

_WORKING_FOLDER = -100  # AT_FDCWD
_LET_THROUGH = 1  # SECCOMP_USER_NOTIF_FLAG_CONTINUE
_ADD_FD = 0x40182103  # SECCOMP_IOCTL_NOTIF_ADDFD, which libseccomp does not wrap
_LONGEST_PATH = 4096
# These name the caller's own descriptors, and would mean the warden's here. Landlock judges them.
_OWN_DESCRIPTORS = ("/dev/std", "/dev/fd/", "/proc/self/", "/proc/thread-self/")
_SEMAPHORES = "/dev/shm/sem."  # every lock of `multiprocessing` is one


class _Operand(NamedTuple):
    """A file that a call changes, by the numbers of the arguments that name it."""

    folder: int | None = None
    path: int | None = None
    follows_link: bool = False
    must_exist: bool | None = True
    """The kernel refuses the call by itself if this is not so. None where either will do."""


_FILE, _FILE_AT = _Operand(None, 0, True), _Operand(0, 1, True)
_NAME, _NAME_AT = _Operand(None, 0), _Operand(0, 1)
_OPENS = ("open", "openat", "creat")
_FLAGS_OF_OPEN = {"open": 1, "openat": 2}
_OPERANDS: dict[str, tuple[_Operand, ...]] = {
    **dict.fromkeys(("open", "creat"), (_Operand(None, 0, True, None),)),
    "openat": (_Operand(0, 1, True, None),),
    **dict.fromkeys(("truncate", "chmod", "chown", "utime", "utimes", "setxattr", "removexattr"), (_FILE,)),
    **dict.fromkeys(("fchmodat", "fchmodat2", "fchownat", "futimesat", "utimensat"), (_FILE_AT,)),
    **dict.fromkeys(("fchmod", "fchown", "fsetxattr", "fremovexattr"), (_Operand(0, None, True),)),
    **dict.fromkeys(("unlink", "rmdir", "lchown", "lsetxattr", "lremovexattr"), (_NAME,)),
    "unlinkat": (_NAME_AT,),
    **dict.fromkeys(("mkdir", "mknod"), (_Operand(None, 0, must_exist=False),)),
    **dict.fromkeys(("mkdirat", "mknodat"), (_Operand(0, 1, must_exist=False),)),
    "symlink": (_Operand(None, 1, must_exist=False),),
    "symlinkat": (_Operand(1, 2, must_exist=False),),
    **dict.fromkeys(("rename", "link"), (_NAME, _Operand(None, 1, must_exist=None))),
    **dict.fromkeys(("renameat", "renameat2", "linkat"), (_NAME_AT, _Operand(2, 3, must_exist=None))),
}
_EMPTY_PATH = 0x1000  # AT_EMPTY_PATH
_FLAGS_OF_AT = {"fchmodat2": 3, "utimensat": 3, "fchownat": 4, "linkat": 4}
_ADDRESS_OF = {"connect": 1, "sendto": 4}  # a socket file leads to a server just as a port does


class Inspector:
    """Once it exists, the calls of this process and all its descendants wait for `serve`."""

    def __init__(self, fence: Fence, writable: list[str], network: bool) -> None:
        self._fence = fence
        # Plain prefixes, since libFuzzer waits for this check each time that it saves an input.
        self._allowed = (_SEMAPHORES, *(f"{str(Path(path)).rstrip('/')}/" for path in writable))
        self._nothing = os.open(os.devnull, os.O_RDWR)
        self._filter = seccomp.SyscallFilter(seccomp.ALLOW)
        self._names: dict[int, str] = {}
        for name in _OPERANDS.keys() - _FLAGS_OF_OPEN:
            self._watch(name)
        for name, flags in _FLAGS_OF_OPEN.items():
            for flag in (os.O_WRONLY, os.O_RDWR, os.O_CREAT, os.O_TRUNC):
                self._watch(name, seccomp.Arg(flags, seccomp.MASKED_EQ, flag, flag))
        if not network:
            self._watch("socket", seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
            for name, address in _ADDRESS_OF.items():
                self._watch(name, seccomp.Arg(address, seccomp.NE, 0))
        self._filter.load()

    def serve(self) -> None:
        while True:
            with contextlib.suppress(OSError):  # the caller was killed while it waited
                call = self._filter.receive_notify()
                self._filter.respond_notify(self._answer(call))

    def _watch(self, name: str, *conditions: seccomp.Arg) -> None:
        if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
            self._names[number] = name
            self._filter.add_rule(seccomp.NOTIFY, number, *conditions)

    def _answer(self, call: seccomp.Notification) -> seccomp.NotificationResponse:
        name, fence = self._names[call.syscall], self._fence
        try:
            paths = self._paths(name, call)
            path = next((path for path in paths if self._is_forbidden(name, path)), None)
        except (OSError, OverflowError):  # a bad pointer or descriptor, which the kernel will name
            path = None
        if path is None and name != "socket":
            return seccomp.NotificationResponse(0, _LET_THROUGH, call.id, 0)
        fence.blocks += 1
        if name in _OPERANDS:
            fence.blocked_path = fence.blocked_path or os.fsencode(path or "")[:1000]
        else:
            fence.blocked_network = True
        if not fence.pretend:
            error = WRITE_ERROR if name in _OPERANDS else NETWORK_ERROR
            return seccomp.NotificationResponse(-error, 0, call.id, 0)
        opens = name in (*_OPENS, "socket")
        return seccomp.NotificationResponse(0, 0, call.id, self._give_nothing(call) if opens else 0)

    def _paths(self, name: str, call: seccomp.Notification) -> Iterator[str]:
        if name in _ADDRESS_OF:
            address = _text(call.pid, call.syscall_args[_ADDRESS_OF[name]] + 2)  # behind the family
            if address and Path(path := os.path.realpath(Path(f"/proc/{call.pid}/cwd", address))).exists():
                yield path
        for operand in _OPERANDS.get(name, ()):
            text = _text(call.pid, call.syscall_args[operand.path]) if operand.path is not None else ""
            if not text and not _names_a_descriptor(name, operand, call):
                continue  # the kernel refuses an empty path by itself
            fd = _WORKING_FOLDER if operand.folder is None else _signed(call.syscall_args[operand.folder])
            named = Path(f"/proc/{call.pid}", "cwd" if fd == _WORKING_FOLDER else f"fd/{fd}", text)
            if operand.follows_link or not text:
                path = os.path.realpath(named)
            else:
                path = os.path.normpath(Path(os.path.realpath(named.parent), named.name))
            if not text.startswith(_OWN_DESCRIPTORS) and operand.must_exist in (None, os.path.lexists(path)):
                yield path

    def _is_forbidden(self, name: str, path: str) -> bool:
        if name in _OPENS and path in DEVICES:
            return False
        return not f"{path}/".startswith(self._allowed)

    def _give_nothing(self, call: seccomp.Notification) -> int:
        """A descriptor of /dev/null in the caller."""
        listener = seccomp._libseccomp.seccomp_notify_fd(self._filter._filter)
        request = bytearray(struct.pack("QIIII", call.id, 0, self._nothing, 0, 0))
        try:
            return int(fcntl.ioctl(listener, _ADD_FD, request))
        except OSError:  # before Linux 5.9
            return -WRITE_ERROR


def _names_a_descriptor(name: str, operand: _Operand, call: seccomp.Notification) -> bool:
    """Whether this call, when it has no path, changes the file of its descriptor."""
    if operand.path is None or (name in ("utimensat", "futimesat") and not call.syscall_args[operand.path]):
        return True
    return name in _FLAGS_OF_AT and bool(call.syscall_args[_FLAGS_OF_AT[name]] & _EMPTY_PATH)


def _text(pid: int, address: int) -> str:
    if not address:
        return ""
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        return os.fsdecode(os.pread(memory.fileno(), _LONGEST_PATH, address).partition(b"\0")[0])


def _signed(argument: int) -> int:
    return ctypes.c_int(argument).value
