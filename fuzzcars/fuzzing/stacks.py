"""Stacks, from what sanitizers and Python's faulthandler print."""

import json
import re
from pathlib import Path

from fuzzcars import worker
from fuzzcars.core.records.findings import Frame
from fuzzcars.fuzzing.process_group import run

_ENTRY = "LLVMFuzzerTestOneInput"
_NATIVE_FRAME = re.compile(r"^ *#(\d+) 0x[0-9a-f]+ +\((.+)\+(0x[0-9a-f]+)\).*$", re.MULTILINE)
_PYTHON_STACK = re.compile(r"\(most recent call first\):\n((?:  .*\n)+)")
_PYTHON_FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')


def python_stacks(output: str) -> list[list[Frame]]:
    own_folder = str(Path(worker.__file__).parent)
    # faulthandler writes ASCII, with escapes for the rest.
    dumps = (dump.encode().decode("unicode_escape", "replace") for dump in _PYTHON_STACK.findall(output))
    stacks = []
    for dump in dumps:
        stack = []
        for file, line, function in _PYTHON_FRAME.findall(dump):
            if file.startswith(own_folder):
                break
            stack.append(Frame(function, file, int(line)))
        stacks.append(stack)
    return stacks


class Symbolizer:
    """Names the addresses in a sanitizer's report. Each is looked up once."""

    def __init__(self, program: str) -> None:
        self._program = Path(program).name
        self._known: dict[tuple[str, str], list[Frame]] = {}

    def read(self, report: str) -> tuple[str, list[list[Frame]]]:
        """The report with names, and each of its stacks with only the target's own frames."""
        self._look_up({(module, offset) for _, module, offset in _NATIVE_FRAME.findall(report)})
        lines: list[str] = []
        stacks: list[list[Frame]] = []
        depth, below_entry = 0, False
        for line in report.splitlines():
            match = _NATIVE_FRAME.match(line)
            if not match:
                lines.append(line)
                continue
            number, module, offset = match.groups()
            if number == "0" or not stacks:
                stacks.append([])
                depth, below_entry = 0, False
            for frame in [] if below_entry else self._known[module, offset]:
                place = f"{frame.file}:{frame.line}" if frame.file else f"({Path(module).name}+{offset})"
                lines.append(f"    #{depth} {frame.function} {place}")
                depth += 1
                below_entry = frame.function == _ENTRY
                if frame.file and Path(module).name == self._program and "compiler-rt/" not in frame.file:
                    stacks[-1].append(frame)
        return "\n".join(lines), stacks

    def _look_up(self, addresses: set[tuple[str, str]]) -> None:
        new = sorted(addresses - self._known.keys())
        for module in {module for module, _ in new}:
            offsets = [offset for other, offset in new if other == module]
            self._known |= {(module, offset): [Frame("??")] for offset in offsets}
            answer = run(["llvm-symbolizer", "--output-style=JSON", f"--obj={module}", *offsets])
            entries = json.loads(answer.stdout) if answer.returncode == 0 else []
            for offset, entry in zip(offsets, entries, strict=False):
                if symbols := entry.get("Symbol"):  # several where functions were inlined
                    self._known[module, offset] = [
                        Frame(symbol["FunctionName"] or "??", symbol["FileName"], symbol["Line"])
                        for symbol in symbols
                    ]
