"""Faults of a target, and what is known about each."""

from typing import Literal

from msgspec import Struct

from fuzzcars.core.records import Document

TIMEOUT = "timeout"
OUT_OF_MEMORY = "out-of-memory"
STACK_OVERFLOW = "stack-overflow"
MEMORY_LEAK = "memory-leak"
KILLED_FROM_OUTSIDE = "killed"
# These strike wherever a loop or a recursion happens to be, so their innermost frames vary.
_SPREAD_OUT = (TIMEOUT, OUT_OF_MEMORY, STACK_OVERFLOW)

Status = Literal["new", "baseline", "fixed"]
"""`new` fails the run, on every run, until it is in the baseline or no longer reproduces (`fixed`)."""


class Frame(Struct, frozen=True):
    function: str
    file: str = ""
    line: int = 0
    """0 where it is not known."""


class Signature(Struct, frozen=True):
    """What makes two faults one. It holds no path or line number, so it survives edits and moves."""

    kind: str
    """An exception's name, a sanitizer's name for the error, a signal, or a constant of this module."""
    functions: tuple[str, ...]
    """The deciding frames, innermost first."""
    statement: str = ""
    """The source text of the line that failed."""

    def matches(self, other: "Signature") -> bool:
        if self.kind == other.kind and self.kind in _SPREAD_OUT and self.functions and other.functions:
            return self.functions[0] in other.functions or other.functions[0] in self.functions
        return self == other


class Fault(Struct, frozen=True, kw_only=True):
    """How one run of one input failed. All of its text may come from the fuzzed input."""

    signature: Signature
    message: str
    stack: list[Frame]
    """The target's frames, innermost first."""
    report: str
    """The whole symbolised report or traceback."""

    @property
    def title(self) -> str:
        kind, functions = self.signature.kind, self.signature.functions
        return f"{kind} in {functions[0]}" if functions else kind


class Finding(Document, kw_only=True):
    """One distinct fault: finding.json in its folder, and an entry of run.json."""

    id: str
    """The name of its folder under findings/."""
    fault: Fault
    status: Status = "new"
    origin: str
    """Where the first input came from: `fuzzing`, `leak check`, or the path of a starting input."""
    first_seen: str
    """ISO 8601, UTC."""
    hits: int = 1
    """How often fuzzing ran into it, over all workers and runs."""
    replays: int = 0
    """How often the latest check ran its input. 0 until it is checked."""
    reproduced: int = 0
    """How many of those replays ended in this fault."""
    size: int
    """Bytes of the first input."""
    minimized_size: int | None = None
    preview: str
    """The start of the smallest input, with control characters and bad bytes spelled out."""
    command: str
    """A shell command that reproduces it."""
