"""From what a worker saw to which faults that was."""

import functools
import os
import re
import signal
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fuzzcars.core.records.findings import (
    KILLED_FROM_OUTSIDE,
    MEMORY_LEAK,
    OUT_OF_MEMORY,
    STACK_OVERFLOW,
    TIMEOUT,
    Fault,
    Frame,
)
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.signatures import fault_at, loop_of
from fuzzcars.targets.stacks import Symbolizer, python_stacks
from fuzzcars.worker.protocol import KILLED, LOADING, Incident, Raised

_LINES_BEFORE_REPORT = 5  # they hold the message of a failed assertion
_REPORT_START = re.compile(r"^(?:.*==\d+==ERROR: \w+Sanitizer: |(.*): runtime error: )(.*)$", re.MULTILINE)
_SUMMARY = re.compile(r"^SUMMARY: \w+Sanitizer: ([\w-]+)", re.MULTILINE)
_LEAK = re.compile(r"^(Direct|Indirect) leak of (.*) allocated from:\n(?: +#.*\n)*", re.MULTILINE)
_INTERRUPTED_AT = re.compile(r"#2 0x.*")  # below the handler that prints a sample, and the return from that
_ASSERTION = re.compile(r"Assertion .* failed|terminate called .*")
_COMMON_NAMES = {
    "RecursionError": STACK_OVERFLOW,
    "MemoryError": OUT_OF_MEMORY,
    "allocation-size-too-big": OUT_OF_MEMORY,
    "ABRT": "abort",
}
_LIBRARIES = (sysconfig.get_path("stdlib"), "<frozen ")
_SYSTEM_HEADERS = re.compile(r"/include/c\+\+/|^/usr/include/")


class Sighting(NamedTuple):
    """A fault, and what was run when it showed."""

    fault: Fault
    data: bytes
    earlier: tuple[bytes, ...] = ()
    """What the same process had run before, as far as that is known."""
    is_fatal: bool = True
    """A leak and undefined behaviour are not: the input runs on to its end."""
    hits: int = 1
    behind_a_block: bool = False
    """The process had been refused a write or the network, which may be all that is wrong."""
    at_start: bool = False


class FaultReader:
    def __init__(self, build: Build, program: str | None = None) -> None:
        """`program` holds a C target's code, where that is not the build's library."""
        program = program or build.library
        self._symbolizer = Symbolizer(program) if program else None
        self._measured = set(map(str, build.python_files().values()))
        module = (build.target.function or "").partition(":")[0].rpartition(".")[2]
        self._entry = module or Path(build.target.harness or "").stem

    def sightings(self, incident: Incident, limits: FuzzSettings, blocked: bool = False) -> list[Sighting]:
        """The fatal one, if there is one, comes last."""
        reported = list(self._reports(incident.output))
        faults = [(fault, False) for fault, is_fatal in reported if not is_fatal]
        if incident.raised:
            faults.append((self.of_exception(incident.raised), True))
        elif incident.limit:
            faults.append((self._past_limit(incident, limits), True))
        elif incident.exit_code is not None:
            fatal = next((fault for fault, is_fatal in reported if is_fatal), None)
            faults = _with_fatal([fault for fault, _ in faults], fatal or self._unreported(incident))
        at_start, earlier = incident.phase == LOADING, tuple(incident.earlier)
        return [
            Sighting(fault, incident.data, earlier, is_fatal, incident.hits, blocked, at_start)
            for fault, is_fatal in faults
        ]

    def of_exception(self, raised: Raised) -> Fault:
        return self._fault(raised.name, raised.message, self._marked(raised.stack), raised.traceback)

    def leaks(self, reports: str) -> list[Fault]:
        """One for each place that lost a block directly, and one for blocks that form a ring."""
        faults: dict[object, Fault] = {}
        for direct in (True, False):
            entries = [leak for leak in _LEAK.finditer(reports) if (leak[1] == "Direct") == direct]
            found = [self._leak(entry) for entry in entries]
            found.sort(key=lambda fault: (len(fault.stack), fault.trail))  # the report's order is by size
            for fault in found if direct else found[:1]:
                faults.setdefault(fault.signature, fault)
        return list(faults.values())

    def _leak(self, entry: re.Match[str]) -> Fault:
        assert self._symbolizer
        report, stacks = self._symbolizer.read(entry[0])
        stack = self._marked(stacks[0]) if stacks else []
        return self._fault(MEMORY_LEAK, f"It leaks {entry[2]}.", stack, f"LeakSanitizer: {report}")

    def _reports(self, output: str) -> Iterator[tuple[Fault, bool]]:
        """Those of sanitizers, each with whether it ends the process."""
        starts = list(_REPORT_START.finditer(output)) if self._symbolizer else []
        for start, following in zip(starts, [*starts[1:], None], strict=False):
            assert self._symbolizer
            text = output[start.start() : following.start() if following else None]
            if summary := _SUMMARY.search(text):
                lines_before = output[max(start.start() - 1000, 0) : start.start()].splitlines(keepends=True)
                before = "".join(lines_before[-_LINES_BEFORE_REPORT:]) if start is starts[0] else ""
                report, stacks = self._symbolizer.read(text[: text.find("\n", summary.end()) + 1 or None])
                assertion = None if start[1] else _ASSERTION.search(output[: start.start()][-1000:])
                message = assertion[0] if assertion else re.sub(r" (at pc|\(pc) .*", "", start[2])
                stack = self._marked(stacks[0]) if stacks else []
                yield self._fault(summary[1], message, stack, before + report), not start[1]

    def _past_limit(self, incident: Incident, limits: FuzzSettings) -> Fault:
        if incident.limit == "time":
            kind, message = TIMEOUT, f"An input ran for more than {limits.timeout:g} s."
        else:
            kind, message = OUT_OF_MEMORY, f"An input used more than {limits.memory} MiB."
        samples = list(filter(None, self._stacks(incident.output)))
        lasting = list(filter(None, map(self._marked, python_stacks(incident.output, "Lasting"))))
        addresses = set(_INTERRUPTED_AT.findall(incident.output))
        is_moving = len(addresses) > 1 or any("/libc.so" not in address for address in addresses)
        stack = loop_of(lasting or samples, is_moving) if samples else []
        below = (frame.function for sample in samples for frame in sample[: max(len(sample) - len(stack), 0)])
        fault = self._fault(kind, message, stack, _listing(message, stack))
        return replace(fault, callees=tuple(sorted(set(below))))

    def _unreported(self, incident: Incident) -> Fault:
        code = incident.exit_code or 0
        if code >= 0:
            kind, message = "exit", f"The target ended the process with exit code {code}."
        else:
            name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
            kind = KILLED_FROM_OUTSIDE if code in KILLED else name.removeprefix("SIG")
            message = f"The process died of {name}."
        stack = [] if code in KILLED else next(filter(None, reversed(self._stacks(incident.output))), [])
        return self._fault(kind, message, stack, _listing(message, stack))

    def _fault(self, kind: str, message: str, stack: list[Frame], report: str) -> Fault:
        return fault_at(_COMMON_NAMES.get(kind, kind), message, stack, report, self._entry)

    def _stacks(self, output: str) -> list[list[Frame]]:
        stacks = self._symbolizer.read(output)[1] if self._symbolizer else python_stacks(output)
        return list(map(self._marked, stacks))

    def _marked(self, stack: list[Frame]) -> list[Frame]:
        return [replace(frame, foreign=self._is_foreign(frame.file)) for frame in stack]

    def _is_foreign(self, file: str) -> bool:
        if self._symbolizer:
            return bool(_SYSTEM_HEADERS.search(file))
        return (file.startswith(_LIBRARIES) or "-packages/" in file) and _resolved(file) not in self._measured


def _with_fatal(survived: list[Fault], fatal: Fault) -> list[tuple[Fault, bool]]:
    """UBSan often reports the very operation that then crashes. That is one fault."""

    def line_of(fault: Fault) -> list[tuple[str, int]]:
        return [(frame.file, frame.line) for frame in fault.stack[:1]]

    same = [fault for fault in survived if line_of(fault) == line_of(fatal)]
    if same and fatal.signature.kind == "exit":  # the few checks that UBSan cannot go on from
        fatal = same[-1]
    elif same:
        fatal = replace(fatal, report="".join(fault.report for fault in [*same, fatal]))
    return [*((fault, False) for fault in survived if fault not in same), (fatal, True)]


@functools.cache
def _resolved(file: str) -> str:
    return os.path.realpath(file)


def _listing(message: str, stack: list[Frame]) -> str:
    frames = (f"    #{depth} {frame.function} {frame.file}:{frame.line}" for depth, frame in enumerate(stack))
    return "\n".join([message, *frames])
