"""Faults of a target, and what is known about each."""

from typing import Literal

from msgspec import Struct

from fuzzcars.core.records import Document

TIMEOUT = "timeout"
OUT_OF_MEMORY = "out-of-memory"
STACK_OVERFLOW = "stack-overflow"
MEMORY_LEAK = "memory-leak"
KILLED_FROM_OUTSIDE = "killed"

Status = Literal["new", "flaky", "stateful", "unchecked", "baseline", "expected", "fixed"]
STATUSES: dict[Status, str] = {
    "new": "Its input causes it every time.",
    "flaky": "Its input causes it only some of the time.",
    "stateful": "It needs earlier inputs in the same process, which are saved with it.",
    "unchecked": "It could not be checked, so it is not known to be fixed.",
    "baseline": "It is in the baseline.",
    "expected": "It still happens, but --expect or a wider limit now allows it.",
    "fixed": "The code has changed, and its inputs no longer cause it.",
}
FAILING: tuple[Status, ...] = ("new", "flaky", "stateful", "unchecked")


class Frame(Struct, frozen=True):
    function: str
    file: str = ""
    line: int = 0
    """0 where it is not known, as with `column`."""
    column: int = 0
    foreign: bool = False
    """It lies in a standard library, or in an installed package that is not measured."""


class Signature(Struct, frozen=True):
    """What makes two faults one. It holds no folder or line number, so it survives edits and moves."""

    kind: str
    """An exception's name, a sanitizer's name for the error, a signal, or a constant of this module."""
    functions: tuple[str, ...]
    """Those of the deciding frames, innermost first."""
    statement: str = ""
    """The source text of the line that failed."""
    places: tuple[str, ...] | None = None
    """The deciding frames, each as its function and its source text. None in format 1."""

    def names(self, fault: "Fault") -> bool:
        """How many frames decide depends on the code around them, so these are compared with all."""
        if self.places is None or self.kind != fault.signature.kind:
            return False
        return self.places == fault.trail[: len(self.places) or None]


class Fault(Struct, frozen=True, kw_only=True):
    """How one run of one input failed. All of its text may come from the fuzzed input."""

    signature: Signature
    message: str
    stack: list[Frame]
    """Innermost first. That of a hang starts at the function that holds the loop."""
    report: str
    """The whole symbolised report or traceback."""
    trail: tuple[str, ...] = ()
    """The signature's places, and those of the next few callers."""
    callees: tuple[str, ...] = ()
    """The functions that the loop of a hang was seen to call."""

    @property
    def title(self) -> str:
        kind, functions = self.signature.kind, self.signature.functions
        return f"{kind} in {functions[0]}" if functions else kind

    @property
    def own_stack(self) -> list[Frame]:
        return [frame for frame in self.stack if not frame.foreign] or self.stack


class Conditions(Struct, frozen=True):
    """Under which a fault was last seen. Only a change of `code` can fix it."""

    code: str
    """A digest of the target's code."""
    sanitizers: tuple[str, ...]
    timeout: float
    memory: int


class Finding(Document, kw_only=True):
    """One distinct fault: finding.json in its folder, and an entry of run.json."""

    id: str
    """The name of its folder under findings/."""
    fault: Fault
    status: Status = "new"
    origin: str
    """Where the first input came from: a stage, such as `fuzzing`, or the path of a starting input."""
    first_seen: str
    """ISO 8601, UTC."""
    hits: int = 1
    """How often fuzzing ran into it, over all workers and runs."""
    replays: int = 0
    """How often the latest check ran its input. 0 until it is checked."""
    reproduced: int = 0
    """How many of those replays ended in this fault."""
    runs_to_clear: int = 0
    """How many clean runs would show it to be fixed. 0 if it has never been reproduced."""
    seen_under: Conditions | None = None
    """None in format 1."""
    remark: str = ""
    """Why it has its status, where that is not plain."""
    stops_fuzzers: bool = False
    """Its inputs crash or hang by themselves, so they are kept out of queue/."""
    earlier_inputs: int = 0
    """How many are saved to run before its input."""
    size: int
    """Bytes of the first input."""
    minimized_size: int | None = None
    preview: str
    """The start of the smallest input, with control characters and bad bytes spelled out."""
    command: str
    """A shell command that reproduces it."""

    @property
    def fails(self) -> bool:
        return self.status in FAILING

    @property
    def is_open(self) -> bool:
        """It is, or may be, still a fault: whether or not a baseline accepts it."""
        return self.fails or self.status == "baseline"
