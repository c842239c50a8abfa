"""What a warden is told, and what it tells. It imports little, since every target's start waits for it."""

import ctypes
import errno
import mmap
from typing import NamedTuple, Self

WRITE_ERROR, NETWORK_ERROR = errno.EROFS, errno.ENETDOWN
"""What a blocked call fails with."""
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
"""Writing to these changes nothing."""


class Terms(NamedTuple):
    """A command, and what it may do."""

    command: list[str]
    environment: dict[str, str]
    """Added for the command alone."""
    pass_fds: list[int]
    writable: list[str]
    network: bool
    fence_fd: int


class Fence(ctypes.Structure):
    """Shared memory between a warden and those who run inputs behind it."""

    _fields_ = (
        ("without_seccomp", ctypes.c_bool),
        ("without_landlock", ctypes.c_bool),
        ("pretend", ctypes.c_bool),  # blocked calls seem to succeed, though they still do nothing
        ("blocks", ctypes.c_int64),
        ("blocked_network", ctypes.c_bool),
        ("blocked_path", ctypes.c_char * 1024),  # the first
    )

    @classmethod
    def in_file(cls, fd: int) -> Self:
        return cls.from_buffer(mmap.mmap(fd, 0))
