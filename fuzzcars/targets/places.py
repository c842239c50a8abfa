"""A frame as source text, which outlasts edits that move lines. Indentation tells blocks in any language."""

import functools
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fuzzcars.core.records.findings import Frame

_LONGEST_FUNCTION = 20_000
_LONGEST_TEXT = 200
_DECISION = re.compile(r"\b(?:if|elif|for|while|switch|case|match|except|catch)\b")
_LOOP = re.compile(r"(?:\w+: *)?(?:async )?(?:for|while|do)\b")
_OPEN_ENDED_LOOP = re.compile(r"(?:\w+: *)?(?:while\b|do\b|for *\( *;)")
_NO_CODE = re.compile(r"[\s{}]*(?:$|#|//|/\*|\*(?:\s|/|$))")
_ELSE = re.compile(r"^(?:\} ?)?(?:else (?=if\b)|el(?=if\b))")
_COMMENT = re.compile(r" +(?:# |//|/\*)[^\"']*$")
_PASSES_ON = re.compile(r"err|fail|die|fatal|abort|panic|raise|throw|assert|check|expect|alloc|dup", re.I)


class Place(NamedTuple):
    text: str
    is_thin: bool
    """Its function decides next to nothing, as `die()` or `xmalloc()`, so the fault may be its caller's."""


def statement_at(frame: Frame) -> str:
    lines = _lines(frame.file)
    return " ".join(lines[frame.line - 1].split())[:_LONGEST_TEXT] if 0 < frame.line <= len(lines) else ""


def place_of(frame: Frame) -> Place:
    """Its function, the line that opens its block, and its own line with a mark at the failing column."""
    lines, at = _lines(frame.file), frame.line - 1
    if not 0 <= at < len(lines):
        return Place(frame.function, True)
    start = _function_start(lines, at, frame.function)
    owner = _opener(lines, start, -1)
    class_name = owner is not None and re.match(r"\s*class (\w+)", lines[owner])
    name = f"{class_name[1]}.{frame.function}" if class_name else frame.function

    def context(number: int) -> tuple[str, str]:
        opener = _opener(lines, number, start)
        return "" if opener is None else _plain(lines[opener]), _plain(lines[number])

    heading, own = context(at)
    twins = sum(_plain(lines[n]) == own and context(n)[0] == heading for n in range(start, at))
    line = lines[at].encode()
    before = line[: max(frame.column - 1, 0)]
    marked = _plain((before + b"^" + line[len(before) :]).decode(errors="ignore")) if before.strip() else own
    text = f"{name}: {' / '.join(filter(None, [heading, marked]))}" + (f" ({twins + 1})" if twins else "")
    decisions = sum(
        len(_DECISION.findall(line)) for line in lines[start : at + 1] if not _NO_CODE.match(line)
    )
    return Place(text, decisions <= 1 or bool(_PASSES_ON.search(frame.function)))


def loop_around(frame: Frame, numbers: Collection[int]) -> Frame | None:
    """The head of the loop that holds all these lines of the frame's function."""
    lines = _lines(frame.file)
    sampled = [number - 1 for number in numbers if 0 < number <= len(lines)]
    if not sampled:
        return None
    start, loops = _function_start(lines, min(sampled), frame.function), []
    head: int | None = min(sampled)
    while head is not None:
        body = (n for n in range(head + 1, max(sampled) + 1) if not _NO_CODE.match(lines[n]))
        inside = (_indent(lines[n]) > _indent(lines[head]) or lines[n].lstrip().startswith("}") for n in body)
        if _LOOP.match(lines[head].lstrip()) and all(inside):
            loops.append(head)
        head = _opener(lines, head, start)
    # A loop that counts is seldom the endless one, though most samples may fall in it.
    open_ended = [head for head in loops if _OPEN_ENDED_LOOP.match(lines[head].lstrip())]
    return replace(frame, line=(open_ended or loops)[0] + 1, column=0) if loops else None


def _function_start(lines: tuple[str, ...], at: int, function: str) -> int:
    """The line itself where there is no definition, as for a lambda."""
    name = re.search(r"(\w+)(?:<.*>)?(?:\(|$)", function.replace("(anonymous namespace)", ""))
    if name:
        definition = re.compile(rf"^\s*(?:async )?def {name[1]}\b|^(?:\S.*\W)?{name[1]}\)?\s*\(")
        method = re.compile(rf"^\s+[\w:<>*&~ ]+[ *&]{name[1]}\([^;]*$")
        for number in range(at, max(at - _LONGEST_FUNCTION, -1), -1):
            line = lines[number]
            if name[1] in line and (definition.match(line) or ("::" in function and method.match(line))):
                return number
    return at


def _opener(lines: tuple[str, ...], at: int, start: int) -> int | None:
    """The nearest line above, and below `start`, that is indented less."""
    depth = _indent(lines[at])
    above = range(at - 1, start, -1) if depth else ()
    return next((n for n in above if _indent(lines[n]) < depth and not _NO_CODE.match(lines[n])), None)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _plain(line: str) -> str:
    """Alike whether or not it has a comment, or a branch was added before it."""
    return _ELSE.sub("", _COMMENT.sub("", " ".join(line.split())))[:_LONGEST_TEXT]


def _lines(file: str) -> tuple[str, ...]:
    try:
        status = Path(file).stat()
        return _read(file, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError):  # generated code has no file
        return ()


@functools.lru_cache(maxsize=64)
def _read(file: str, *_version: int) -> tuple[str, ...]:
    # Split as bytes: str.splitlines() also breaks at form feeds, which compilers do not count as lines.
    return tuple(line.decode("utf-8-sig", "replace") for line in Path(file).read_bytes().splitlines())
