"""Where a batch keeps the keys and values of its texts, one slot for each."""

from collections.abc import Callable
from typing import Protocol

from torch import Tensor

from fuzzcars.model.attention import Partial

AttendOwn = Callable[[int, Tensor, Tensor, Tensor, float | None], Partial]
"""As `Attend`. It stores the keys and values, and lets each token read its slot up to itself."""


class Slots(Protocol):
    def copy(self, sources: Tensor, targets: Tensor, length: int) -> None:
        """At least the first `length` tokens. All sources are read before any target is written."""

    def attention(self, slots: Tensor, offsets: Tensor, latest: int) -> AttendOwn:
        """For a pass over the tokens at these places. The last `latest` end slots 0, 1, 2 and so on."""
