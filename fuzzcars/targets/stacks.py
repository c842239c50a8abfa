"""Stacks, from what sanitizers and Python's faulthandler print."""

import json
import re
from pathlib import Path

from fuzzcars import worker
from fuzzcars.core.records.findings import Frame
from fuzzcars.targets.process_group import run

_ENTRY = "LLVMFuzzerTestOneInput"
_FOREIGN_FRAMES = 4
_NATIVE_STACK = re.compile(r"^ *#0 0x.*\n(?: *#[1-9]\d* 0x.*\n)*", re.MULTILINE)
_NATIVE_FRAME = re.compile(r"#\d+ 0x[0-9a-f]+ +\((.+)\+(0x[0-9a-f]+)\)")
# Not "Current thread's C stack trace", which Python 3.14 adds.
_PYTHON_STACK = re.compile(r"^(Stack|Lasting) \(most recent call first\):\n((?:  .*\n)+)", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')


def python_stacks(output: str, heading: str = "Stack") -> list[list[Frame]]:
    own_folder = str(Path(worker.__file__).parent)
    # faulthandler writes ASCII, with escapes for the rest.
    found = (dump for title, dump in _PYTHON_STACK.findall(output) if title == heading)
    dumps = (dump.encode().decode("unicode_escape", "replace") for dump in found)
    stacks = []
    for dump in dumps:
        stack = []
        for file, line, function in _PYTHON_FRAME.findall(dump):
            if not file.startswith(own_folder):
                stack.append(Frame(function, file, int(line)))
            elif stack:
                break
        stacks.append(stack)
    return stacks


class Symbolizer:
    """Names the addresses in a sanitizer's report. Each is looked up once."""

    def __init__(self, program: str) -> None:
        self._program = Path(program).name
        self._known: dict[tuple[str, str], list[Frame]] = {}

    def read(self, report: str) -> tuple[str, list[list[Frame]]]:
        """The report with names, and each of its stacks with only the target's own frames."""
        stacks: list[list[Frame]] = []

        def name_frames(match: re.Match[str]) -> str:
            addresses = _NATIVE_FRAME.findall(match[0])
            # Below the target lie Python and Atheris, which are slow to look up and say nothing.
            own = [depth for depth, (module, _) in enumerate(addresses) if Path(module).name == self._program]
            addresses = addresses[: own[-1] + 1 if own else _FOREIGN_FRAMES]
            self._look_up(set(addresses))
            lines: list[str] = []
            stacks.append([])
            for module, offset in addresses:
                for frame in self._known[module, offset]:
                    place = f"{frame.file}:{frame.line}" if frame.file else f"({Path(module).name}+{offset})"
                    lines.append(f"    #{len(lines)} {frame.function} {place}\n")
                    if frame.file and Path(module).name == self._program and "compiler-rt/" not in frame.file:
                        stacks[-1].append(frame)
                    if frame.function == _ENTRY:
                        return "".join(lines)
            return "".join(lines)

        return _NATIVE_STACK.sub(name_frames, report), stacks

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
                        Frame(
                            symbol["FunctionName"] or "??",
                            symbol["FileName"],
                            symbol["Line"],
                            symbol["Column"],
                        )
                        for symbol in symbols
                    ]
