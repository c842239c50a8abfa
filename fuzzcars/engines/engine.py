"""What a campaign asks of whatever does the fuzzing. An engine only reports: it stores and judges nothing."""

from dataclasses import dataclass, field
from typing import Protocol

from fuzzcars.targets.faults import Sighting


@dataclass
class News:
    found: dict[bytes, float] = field(default_factory=dict)
    """Inputs that reached new code, with the seconds into the sitting."""
    sightings: list[Sighting] = field(default_factory=list)
    suspects: list[bytes] = field(default_factory=list)
    """Inputs that left memory allocated."""

    def extend(self, other: "News") -> None:
        self.found |= other.found
        self.sightings += other.sightings
        self.suspects += other.suspects


@dataclass
class Tally:
    """Of the whole sitting so far."""

    seconds: float = 0.0
    executions: int = 0
    edges: int = 0
    mebibytes: int = 0
    """Of the largest worker, just now."""
    mutator_share: float = 0.0
    mutating_since: float | None = None
    """When a worker had first run all of the corpus."""
    mutants: int = 0
    mutations: int = 0
    """By the grammar mutator."""
    branched: bool = False
    """Inputs have taken a condition both ways."""
    unawaited: bool = False
    suspects: int = 0
    deaths: int = 0
    """Of processes, by an input."""
    cut_short: int = 0
    stalls: int = 0


class Engine(Protocol):
    tally: Tally

    @property
    def is_done(self) -> bool:
        """The sitting's time is used."""

    def start(self) -> None: ...

    def offer(self, data: bytes) -> None:
        """Take in an input that has joined the corpus from elsewhere."""

    def spare(self, cores: int) -> None:
        """Leave this many of the jobs' cores to other work, until the next call."""

    def restart(self) -> News:
        """Go on from the corpus as it now is, and forget the inputs that have left it."""

    def poll(self) -> News:
        """Wait a little, and tell what has happened."""

    def stop(self, at_once: bool) -> News:
        """Unless `at_once`, an input that is running gets its time: it may be a hang."""
