"""The inputs that a process has run, kept where its death cannot take them."""

import ctypes
import itertools
import mmap

from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.worker.protocol import Status

_MOST_INPUTS = 1 << 18
_MOST_BYTES = 16 * LONGEST_INPUT
_ENDS_AT = ctypes.sizeof(Status)
_BYTES_AT = _ENDS_AT + 4 * (_MOST_INPUTS + 1)
SHARED_SIZE = _BYTES_AT + _MOST_BYTES


class Tape:
    """When it is full it drops its middle: the first inputs set a process up, and the last bring it down."""

    def __init__(self, fd: int) -> None:
        memory = mmap.mmap(fd, 0)
        self.status = Status.from_buffer(memory)
        self._ends = memoryview(memory)[_ENDS_AT:_BYTES_AT].cast("I")
        self._bytes = memoryview(memory)[_BYTES_AT:]

    def append(self, data: bytes) -> None:
        """The hot path of fuzzing."""
        count = self.status.taped
        start = self._ends[count]
        end = start + len(data)
        if end > _MOST_BYTES or count == _MOST_INPUTS:
            self._drop_middle()
            self.append(data[:LONGEST_INPUT])  # only `cover` takes longer ones
        else:
            self._bytes[start:end] = data
            self._ends[count + 1] = end
            self.status.taped = count + 1

    def latest(self) -> bytes:
        count = self.status.taped
        return bytes(self._bytes[self._ends[count - 1] : self._ends[count]]) if count else b""

    def earlier(self) -> list[bytes]:
        """All but the latest."""
        ends = self._ends[: self.status.taped].tolist()
        whole = bytes(self._bytes[: ends[-1]]) if ends else b""
        return [whole[start:end] for start, end in itertools.pairwise(ends)]

    def _drop_middle(self) -> None:
        count, ends = self.status.taped, self._ends
        first, last = count // 4, count - count // 4
        start, stop, shift = ends[last], ends[count], ends[last] - ends[first]
        self._bytes[start - shift : stop - shift] = self._bytes[start:stop]
        for number in range(last, count + 1):
            ends[number - last + first] = ends[number] - shift
        self.status.taped = count - last + first
