"""A loaded target, whatever its language."""

from collections.abc import Callable
from typing import Protocol

# The bits of what a run can tell. glue.c has the same numbers.
REFUSED, PRINTED, SWAPPED_MEMORY = 1, 2, 4
KEPT_BLOCKS_SHIFT = 3


class Harness(Protocol):
    run: Callable[[bytes], int]
    """Lets out the exceptions that are not expected."""
    refusal: BaseException | None
    """The latest that was expected."""

    def catch_signals(self) -> None:
        """From now on, print the stack to stderr at a crash, at an exit, and at SIGUSR1."""

    def settle(self) -> None:
        """Let what the last input started come to its end."""

    def leaks(self) -> str:
        """Reports of all that inputs have leaked in this process."""
