"""What seeding may ask of a target, without knowing how targets are built or run."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Trace(NamedTuple):
    """One run of one input."""

    features: int
    """A bit set of the branches taken. Bits mean the same for as long as the tracer lives."""
    accepted: bool
    """The target took the input as valid: it neither refused it nor died."""


class SourceLine(NamedTuple):
    file: str
    number: int
    text: str
    covered: bool


class Tracer(Protocol):
    def trace(self, data: bytes) -> Trace: ...

    def source_lines(self) -> Iterator[SourceLine]:
        """Every executable line of the target in order, and whether any input traced so far ran it."""
