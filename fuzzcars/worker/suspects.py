"""Inputs that may have leaked. A real check takes as long as a thousand inputs, so it is made elsewhere."""

import time
from collections import defaultdict

from fuzzcars.worker.harness import KEPT_BLOCKS_SHIFT
from fuzzcars.worker.protocol import Channel, Status, Suspects

_SECONDS_BETWEEN_BATCHES = 0.25
_MOST_OF_A_KIND = 32


class LeakSuspects:
    """They are sampled by how many blocks they kept, so that a cache or a common leak hides no rare one."""

    def __init__(self, channel: Channel, status: Status, wanted: bool) -> None:
        self._channel, self._status, self._wanted = channel, status, wanted
        self.waiting: defaultdict[int, list[bytes]] = defaultdict(list)
        self._due = 0.0

    def add(self, data: bytes, told: int) -> None:
        if self._wanted:
            if len(alike := self.waiting[told >> KEPT_BLOCKS_SHIFT]) < _MOST_OF_A_KIND:
                alike.append(data)
            self._status.suspects += 1
            self.send_if_due()

    def send_if_due(self) -> None:
        if time.monotonic() >= self._due:
            inputs = [data for alike in self.waiting.values() for data in alike]
            self._channel.send(Suspects(inputs))
            self.waiting.clear()
            self._due = time.monotonic() + _SECONDS_BETWEEN_BATCHES
