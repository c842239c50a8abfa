"""From how a process died to which fault that was."""

import linecache
import re
import signal
from collections import Counter
from itertools import takewhile

from fuzzcars.core.records.findings import (
    KILLED_FROM_OUTSIDE,
    MEMORY_LEAK,
    OUT_OF_MEMORY,
    STACK_OVERFLOW,
    TIMEOUT,
    Fault,
    Frame,
    Signature,
)
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.targets.stacks import Symbolizer, python_stacks
from fuzzcars.worker.protocol import KILLED, Death

# With more, a recursive parser shows one fault under many names. With fewer, all callers of `die()` merge.
_DECIDING_FRAMES = 2
_FRAMES_KEPT = 40
_LINES_BEFORE_REPORT = 5  # they hold the message of a failed assertion
_REPORT_START = re.compile(r"^(?:.*==\d+==ERROR: \w+Sanitizer: |.*: runtime error: )(.*)$", re.MULTILINE)
_SUMMARY = re.compile(r"^SUMMARY: \w+Sanitizer: (?:\d+ byte\(s\) )?([\w-]+)", re.MULTILINE)
_ASSERTION = re.compile(r"Assertion .* failed|terminate called .*")
_COMMON_NAMES = {
    "RecursionError": STACK_OVERFLOW,
    "MemoryError": OUT_OF_MEMORY,
    "allocation-size-too-big": OUT_OF_MEMORY,
    "leaked": MEMORY_LEAK,
    "ABRT": "abort",
}


class FaultReader:
    def __init__(self, program: str | None, settings: FuzzSettings) -> None:
        """`program` is the library or executable that holds a C target's code."""
        self._symbolizer = Symbolizer(program) if program else None
        self._settings = settings

    def read(self, death: Death) -> Fault:
        if raised := death.raised:
            kind = _COMMON_NAMES.get(raised.name, raised.name)
            return _fault(kind, raised.message, raised.stack, raised.traceback)
        if death.limit:
            return self._past_limit(death)
        return self.read_report(death.output) or self._unreported(death)

    def read_report(self, output: str) -> Fault | None:
        """The fault that a sanitizer reported, if one did."""
        starts, kinds = list(_REPORT_START.finditer(output)), _SUMMARY.findall(output)
        if not (starts and kinds and self._symbolizer):
            return None
        before = "".join(output[: starts[-1].start()].splitlines(keepends=True)[-_LINES_BEFORE_REPORT:])[
            -1000:
        ]
        report, stacks = self._symbolizer.read(
            output[starts[-1].start() :].partition("Shadow bytes around")[0]
        )
        assertion = _ASSERTION.search(before)
        message = assertion[0] if assertion else re.sub(r" (at pc|\(pc) .*", "", starts[-1][1])
        kind = _COMMON_NAMES.get(kinds[-1], kinds[-1])
        if kind == MEMORY_LEAK:
            # Blocks are listed by size, which varies with the input. Direct ones come first and own the rest.
            stacks = stacks[: report.count("Direct leak of") or None]
            stacks.sort(key=lambda stack: (len(stack), [frame.line for frame in stack]))
        return _fault(kind, message, stacks[0] if stacks else [], before + report)

    def _past_limit(self, death: Death) -> Fault:
        if death.limit == "time":
            kind, message = TIMEOUT, f"An input ran for more than {self._settings.timeout:g} s."
        else:
            kind, message = OUT_OF_MEMORY, f"An input used more than {self._settings.memory} MiB."
        samples = list(filter(None, self._stacks(death.output)))
        # What all samples share ends at the function that holds the loop.
        paths = [[frame.function for frame in reversed(stack)] for stack in samples]
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))
        stack = samples[0][-shared:] if samples else []
        return _fault(kind, message, stack, _listing(message, samples[0] if samples else []))

    def _unreported(self, death: Death) -> Fault:
        if death.exit_code >= 0:
            kind, message = "exit", f"The target ended the process with exit code {death.exit_code}."
        else:
            name = signal.Signals(-death.exit_code).name
            kind = KILLED_FROM_OUTSIDE if death.exit_code in KILLED else name.removeprefix("SIG")
            message = f"The process died of {name}."
        stack = next(reversed(self._stacks(death.output)), [])
        return _fault(_COMMON_NAMES.get(kind, kind), message, stack, _listing(message, stack))

    def _stacks(self, output: str) -> list[list[Frame]]:
        return self._symbolizer.read(output)[1] if self._symbolizer else python_stacks(output)


def _fault(kind: str, message: str, stack: list[Frame], report: str) -> Fault:
    functions = [frame.function for frame in stack]
    distinct = tuple(dict.fromkeys(functions))  # how deep a recursion has gone is no part of a fault
    if kind == STACK_OVERFLOW:
        counts = Counter(functions).most_common(6)
        signature = Signature(kind, tuple(name for name, count in counts if count > 2))
    elif kind in (TIMEOUT, OUT_OF_MEMORY):
        signature = Signature(kind, distinct[:4])
    else:
        linecache.clearcache()  # the source may have been edited since the last fault
        statement = " ".join(linecache.getline(stack[0].file, stack[0].line).split()) if stack else ""
        signature = Signature(kind, distinct[:_DECIDING_FRAMES], statement[:200])
    return Fault(signature=signature, message=message[:500], stack=stack[:_FRAMES_KEPT], report=report)


def _listing(message: str, stack: list[Frame]) -> str:
    frames = (f"    #{depth} {frame.function} {frame.file}:{frame.line}" for depth, frame in enumerate(stack))
    return "\n".join([message, *frames])
