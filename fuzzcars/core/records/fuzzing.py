"""How fuzzing was asked for, and what one sitting of it did."""

from typing import Literal

from msgspec import Struct

from fuzzcars.core.records.findings import Finding

MutatorName = Literal["grammar", "bytes"]
Origin = Literal["examples", "user", "harvested", "learned", "seeds", "fuzzing"]
LONGEST_INPUT = 1 << 20
"""Bytes. Fuzzing sees only this much of a longer input."""


class FuzzSettings(Struct, frozen=True, kw_only=True):
    time: float = 60.0
    """Seconds, counted once the target is loaded."""
    jobs: int = 1
    timeout: float = 5.0
    """Seconds for one input."""
    memory: int = 2048
    """MiB for the process that runs an input."""
    max_len: int | None = None
    """Bytes of one input. None fits the longest starting input."""
    mutator: MutatorName = "grammar"


class MemoryPoint(Struct, frozen=True):
    seconds: float
    mebibytes: int


class Effort(Struct):
    """What one source of inputs has cost and brought."""

    seconds: float = 0.0
    """Of one core."""
    edges: int = 0
    """Of the coverage build, which it reached before any other source did."""


class Fuzzing(Struct, kw_only=True):
    """One sitting. A campaign that was continued has several."""

    settings: FuzzSettings
    """As they took effect: `max_len` is set, and `mutator` is `bytes` where there is no grammar."""
    random_seed: int
    started: str
    """ISO 8601, UTC."""
    seconds: float = 0.0
    """Less than `settings.time` if it was interrupted."""
    executions: int = 0
    edges: int = 0
    """Control-flow edges reached, as libFuzzer counts them."""
    mutator_share: float = 0.0
    """The part of the workers' time spent in the grammar mutator, from 0 to 1."""
    memory: list[MemoryPoint] = []
    """The resident memory of the largest worker, at up to a few hundred moments."""
    found_at: dict[str, float] = {}
    """For each file that joined queue/ while it fuzzed, the seconds into it."""
    efforts: dict[Origin, Effort] = {}
    """The learning before the sitting is included."""
    findings: list[Finding] = []
    """Those hit in this sitting, as the workers saw them. `RunRecord.findings` has the checked ones."""
