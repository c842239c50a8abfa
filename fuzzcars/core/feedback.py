"""What seeding may ask of a target, without knowing how targets are built or run."""

from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Protocol


class Verdict(IntEnum):
    """How an input's run ended, numbered as replay processes report it."""

    DIED = 0
    ACCEPTED = 1
    REFUSED = 2


class Trace(NamedTuple):
    """One run of one input."""

    features: int
    """A bit set of the branches taken. Bits mean the same for as long as the tracer lives."""
    verdict: Verdict

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.ACCEPTED


class SourceLine(NamedTuple):
    file: str
    number: int
    text: str
    covered: bool


class Tracer(Protocol):
    def trace(self, data: bytes) -> Trace: ...

    def sources(self) -> list[Path]:
        """The measured files."""

    def source_lines(self) -> Iterator[SourceLine]:
        """Every executable line of the target in order, and whether any input traced so far ran it."""

    def reset(self) -> None:
        """Forget which lines have run."""
