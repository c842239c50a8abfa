"""Files that lie in memory, through which processes share state that outlives any one of them."""

import ctypes
import os

_CLOSE_ON_EXEC = 1


def memory_file(size: int = 0) -> int:
    # Some builds of Python lack os.memfd_create.
    fd: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"fuzzcars", _CLOSE_ON_EXEC)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.ftruncate(fd, size)
    return fd
