"""What a target prints, in memory: a sanitizer's reports are among it."""

import fcntl
import os

from fuzzcars.worker.memory import memory_file

_KEPT = 1 << 22


class Output:
    def __init__(self) -> None:
        self.fd = memory_file()
        fcntl.fcntl(self.fd, fcntl.F_SETFL, os.O_APPEND)

    def size(self) -> int:
        return os.fstat(self.fd).st_size

    def clear(self) -> None:
        os.ftruncate(self.fd, 0)

    def since(self, size: int) -> str:
        """What was printed after it had that size."""
        return self._tail(min(max(self.size() - size, 0), _KEPT)).decode(errors="backslashreplace")

    def take(self) -> str:
        text = self.since(0)
        self.clear()
        return text

    def trim(self) -> None:
        """For a target that prints as it goes."""
        if self.size() > 2 * _KEPT:
            last = self._tail(_KEPT // 16)
            self.clear()
            os.write(self.fd, last)

    def _tail(self, length: int) -> bytes:
        size = self.size()
        return os.pread(self.fd, min(length, size), max(size - length, 0))
