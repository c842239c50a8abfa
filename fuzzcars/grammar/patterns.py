"""Python's regular expressions as small trees, in which every character class is spelled out.

Other engines read `\\w`, `.` and letter case in their own ways. Ranges of code points mean the same to all.
"""

import functools
import re
import sys
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Place

_UNBOUNDED = 1 << 32


class PatternError(Exception):
    """Says what a regular expression uses that token masks cannot follow."""

    def at(self, place: Place) -> InputError:
        return place.error(f"uses {self}, which token masks cannot follow", "Write the terminal without it.")


@dataclass(frozen=True)
class Chars:
    """One character out of sorted, disjoint, inclusive ranges of code points."""

    ranges: tuple[tuple[int, int], ...] = ()

    @staticmethod
    def of(ranges: Iterable[tuple[int, int]]) -> "Chars":
        merged: list[tuple[int, int]] = []
        for low, high in sorted(ranges):
            if merged and low <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
            else:
                merged.append((low, high))
        return Chars(tuple(merged))

    def __bool__(self) -> bool:
        return bool(self.ranges)

    def __contains__(self, character: str) -> bool:
        return any(low <= ord(character) <= high for low, high in self.ranges)

    def __or__(self, other: "Chars") -> "Chars":
        return Chars.of(self.ranges + other.ranges)

    def __invert__(self) -> "Chars":
        edges = [-1, *(edge for pair in self.ranges for edge in pair), sys.maxunicode + 1]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return Chars(tuple((before + 1, after - 1) for before, after in gaps if after - before > 1))

    def __sub__(self, other: "Chars") -> "Chars":
        return ~(~self | other)


@dataclass(frozen=True)
class Choice:
    options: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    body: "Pattern"
    least: int
    most: int | None
    lazy: bool


@dataclass(frozen=True)
class Look:
    body: "Pattern"
    ahead: bool
    negated: bool


Part = Chars | Choice | Repeat | Look
Pattern = tuple[Part, ...]
"""Its parts match one after the other."""


@functools.cache
def parse(regex: str) -> Pattern:
    parsed = _parser.parse(regex)
    return _convert(parsed, parsed.state.flags)


def first_chars(pattern: Pattern) -> Chars:
    """The characters with which a match may start."""
    found = Chars()
    for part in pattern:
        if isinstance(part, Chars):
            found |= part
        elif not isinstance(part, Look):
            found = functools.reduce(Chars.__or__, map(first_chars, children(part)), found)
        if width((part,))[0]:
            break
    return found


def last_chars(pattern: Pattern) -> Chars:
    return first_chars(_reverse(pattern))


def width(pattern: Pattern) -> tuple[int, int]:
    """The least and the most characters in a match."""
    least = most = 0
    for part in pattern:
        match part:
            case Chars():
                least, most = least + 1, most + 1
            case Choice(options):
                lows, highs = zip(*map(width, options), strict=True)
                least, most = least + min(lows), most + max(highs)
            case Repeat(body):
                low, high = width(body)
                least += low * part.least
                most += high * (_UNBOUNDED if part.most is None else part.most)
    return least, most


def nesting(pattern: Pattern) -> int:
    inner = (child for part in pattern if not isinstance(part, Chars) for child in children(part))
    return 1 + max(map(nesting, inner), default=0)


def children(part: Choice | Repeat | Look) -> tuple[Pattern, ...]:
    return part.options if isinstance(part, Choice) else (part.body,)


def all_parts(pattern: Pattern) -> Iterator[Part]:
    for part in pattern:
        yield part
        if not isinstance(part, Chars):
            for child in children(part):
                yield from all_parts(child)


def split_boundary(pattern: Pattern) -> tuple[Pattern, Chars]:
    """Take off a last `\\b` or `(?![...])`, and give the characters that it forbids next."""
    match pattern:
        case (*body, Look((Chars() as chars,), ahead=True, negated=True)):
            return tuple(body), chars
    return pattern, Chars()


def split_opening(pattern: Pattern) -> tuple[Chars, Pattern]:
    """Take off a first `\\b` or `(?<![...])`, and give the characters that it forbids before."""
    match pattern:
        case (Look((Chars() as chars,), ahead=False, negated=True), *body):
            return chars, tuple(body)
    return Chars(), pattern


def as_literal(pattern: Pattern) -> tuple[str | None, bool]:
    """The one text that the pattern matches, if there is one, and whether it does so in any letter case."""
    spellings = []
    for part in split_boundary(split_opening(pattern)[1])[0]:
        if not isinstance(part, Chars) or sum(high - low + 1 for low, high in part.ranges) not in (1, 2):
            return None, False
        spellings.append((chr(part.ranges[0][0]), chr(part.ranges[-1][1])))
    text = "".join(first for first, _ in spellings)
    if all(first == last for first, last in spellings):
        return text, False
    if all(first.swapcase() == last for first, last in spellings):
        return text, True
    return None, False


def _convert(items: Any, flags: int) -> Pattern:
    parts: list[Part] = []
    for at, (operator, argument) in enumerate(items):
        match kind := str(operator):
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                parts.append(_chars(operator, tuple(argument) if kind == "IN" else argument, flags))
            case "SUBPATTERN":
                _, added, removed, body = argument
                parts += _convert(body, (flags | added) & ~removed)
            case "BRANCH":
                parts.append(Choice(tuple(_convert(option, flags) for option in argument[1])))
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, body = argument
                limit = None if most == _parser.MAXREPEAT else most
                parts.append(Repeat(_convert(body, flags), least, limit, lazy=kind == "MIN_REPEAT"))
            case "ASSERT" | "ASSERT_NOT":
                parts.append(Look(_convert(argument[1], flags), argument[0] > 0, kind == "ASSERT_NOT"))
            case "AT":
                if str(argument) != "AT_BOUNDARY":
                    raise PatternError("an anchor such as ^ or $")
                rest = _convert(items[at + 1 :], flags)
                return (*parts, _word_edge(tuple(parts), rest, flags), *rest)
            case _:
                raise PatternError(
                    "a backreference" if "GROUPREF" in kind else "an atomic or possessive group"
                )
    return tuple(parts)


def _word_edge(before: Pattern, after: Pattern, flags: int) -> Look:
    """Where one side of a `\\b` is sure to be a word, it only says that the other side is none."""
    (word,) = _convert(_parser.parse(r"\w"), flags & re.ASCII)
    assert isinstance(word, Chars)
    if width(before)[0] and not last_chars(before) - word:
        return Look((word,), ahead=True, negated=True)
    if width(after)[0] and not first_chars(after) - word:
        return Look((word,), ahead=False, negated=True)
    raise PatternError("a \\b that neither starts nor ends a word")


def _reverse(pattern: Pattern) -> Pattern:
    parts: list[Part] = []
    for part in reversed(pattern):
        if isinstance(part, Choice):
            part = Choice(tuple(map(_reverse, part.options)))
        elif isinstance(part, Repeat):
            part = Repeat(_reverse(part.body), part.least, part.most, part.lazy)
        parts.append(part)
    return tuple(parts)


@functools.cache
def _chars(operator: Any, argument: Any, flags: int) -> Chars:
    kind = str(operator)
    if kind == "LITERAL":
        letter = chr(argument)
        cases = {letter, letter.lower(), letter.upper()} if flags & re.IGNORECASE else {letter}
        return Chars.of((ord(case), ord(case)) for case in cases if len(case) == 1)
    if kind == "ANY":
        return ~Chars(() if flags & re.DOTALL else ((10, 10),))
    members: list[tuple[str, Any]] = (
        [(str(k), value) for k, value in argument] if kind == "IN" else [("NEGATE", 0), ("", argument)]
    )
    if flags & re.IGNORECASE or any(k == "CATEGORY" for k, _ in members):
        return _ask_python(operator, argument, flags)
    listed = Chars.of(value if k == "RANGE" else (value, value) for k, value in members if k != "NEGATE")
    return ~listed if members[0][0] == "NEGATE" else listed


def _ask_python(operator: Any, argument: Any, flags: int) -> Chars:
    """Run one character class over all of Unicode."""
    state = _parser.State()
    one = _parser.SubPattern(state, [(operator, argument)])
    runs = _parser.SubPattern(state, [(_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, one))])
    regex = _compiler.compile(
        runs, flags & (re.IGNORECASE | re.ASCII) | (0 if flags & re.ASCII else re.UNICODE)
    )
    return Chars(tuple((run.start(), run.end() - 1) for run in regex.finditer(_all_of_unicode())))


@functools.cache
def _all_of_unicode() -> str:
    return array("I", range(sys.maxunicode + 1)).tobytes().decode("utf-32", "surrogatepass")
