"""What counts lines in one language."""

from typing import NamedTuple, Protocol

from fuzzcars.core.feedback import Trace
from fuzzcars.core.records.coverage import FileCoverage
from fuzzcars.targets.faults import Sighting


class Reading(NamedTuple):
    trace: Trace
    crash: Sighting | None = None
    """Why it died, unless that was for a limit: a build that counts lines is slower and larger."""


class Meter(Protocol):
    def run(self, data: bytes) -> Reading: ...

    def files(self, with_lines: bool) -> list[FileCoverage]: ...

    def counts(self) -> bytes:
        """All that it has counted, for a later meter of the same build to `resume` from."""

    def resume(self, counts: bytes) -> None: ...

    def forget(self) -> None: ...

    def close(self) -> None: ...
