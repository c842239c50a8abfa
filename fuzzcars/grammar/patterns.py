"""Python's regular expressions as small trees, in which every character class is spelled out.

Other engines read `\\w`, `.` and letter case in their own ways. Ranges of code points mean the same to all.
"""

import functools
import re
import sys
from array import array
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

_UNBOUNDED = 1 << 32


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

    @staticmethod
    def matching(runs: "re.Pattern[str]") -> "Chars":
        """Those that a regular expression for one or more of them finds in all of Unicode."""
        return Chars(tuple((run.start(), run.end() - 1) for run in runs.finditer(_all_of_unicode())))

    def __hash__(self) -> int:
        return hash((len(self.ranges), self.ranges[:8]))  # a class of Unicode has hundreds

    def __bool__(self) -> bool:
        return bool(self.ranges)

    def __contains__(self, character: str) -> bool:
        after = bisect(self.ranges, (ord(character), _UNBOUNDED))
        return after > 0 and ord(character) <= self.ranges[after - 1][1]

    def __and__(self, other: "Chars") -> "Chars":
        return self - ~other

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


ANY = ~Chars()
ANY_TEXT: Pattern = (Repeat((ANY,), 0, None, lazy=False),)
SURROGATES = Chars(((0xD800, 0xDFFF),))
END_OF_TEXT = Look((ANY,), ahead=True, negated=True)
UNFOLLOWED = Look((), ahead=True, negated=False)
"""Stands where a regular expression demands what no tree can say. The tree then matches more texts."""


@functools.cache
def parse(regex: str) -> Pattern:
    parsed = _parser.parse(regex)
    return _convert(parsed, parsed.state.flags, {})


def of_text(text: str, ignore_case: bool = False) -> Pattern:
    return tuple(_chars(_parser.LITERAL, ord(c), re.IGNORECASE if ignore_case else 0) for c in text)


def either(options: Iterable[Pattern]) -> Pattern:
    """As plain a pattern as matches any of these. With none, it matches nothing."""
    distinct = tuple(dict.fromkeys(options))
    singles = [option[0] for option in distinct if len(option) == 1 and isinstance(option[0], Chars)]
    if len(singles) == len(distinct):
        return (Chars.of(pair for chars in singles for pair in chars.ranges),)
    return distinct[0] if len(distinct) == 1 else (Choice(distinct),)


def to_regex(pattern: Pattern) -> str:
    """In Python's syntax. Without lookarounds and surrogates it is llguidance's too."""
    pieces = []
    for part in pattern:
        match part:
            case Chars():
                pieces.append(_class_of(part))
            case Choice(options):
                pieces.append(f"(?:{'|'.join(map(to_regex, options))})")
            case Repeat(body):
                pieces.append(f"(?:{to_regex(body)}){count_of(part)}{'?' * part.lazy}")
            case Look(body):
                pieces.append(f"(?{'<' * (not part.ahead)}{'!' if part.negated else '='}{to_regex(body)})")
    return "".join(pieces)


def count_of(repeat: Repeat) -> str:
    return f"{{{repeat.least},{'' if repeat.most is None else repeat.most}}}"


def _class_of(chars: Chars) -> str:
    def spell(code: int) -> str:
        if code < 0x100:
            return chr(code) if code < 0x80 and chr(code).isalnum() else f"\\x{code:02x}"
        return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"

    # Python compiles a class a character at a time, so a wide one is written by what it lacks.
    is_wide = sum(high - low for low, high in chars.ranges) > 0x100000
    negated = not chars or (is_wide and not SURROGATES - chars)
    members = ("-".join(map(spell, dict.fromkeys(pair))) for pair in (~chars if negated else chars).ranges)
    return "(?s:.)" if chars == ANY else f"[{'^' * negated}{''.join(members)}]"


def rewritten(pattern: Pattern, change: Callable[[Part], Pattern]) -> Pattern:
    """With `change` applied to every part, the inner ones first."""
    parts: list[Part] = []
    for part in pattern:
        if isinstance(part, Choice):
            part = Choice(tuple(rewritten(option, change) for option in part.options))
        elif not isinstance(part, Chars):
            part = replace(part, body=rewritten(part.body, change))
        parts += change(part)
    return tuple(parts)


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


def is_open_ended(pattern: Pattern) -> bool:
    return any(isinstance(part, Repeat) and part.most is None for part in all_parts(pattern))


def size(pattern: Pattern) -> int:
    return sum(1 for _ in all_parts(pattern))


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
        if part.ranges[0][0] in range(0xD800, 0xE000):  # no text holds it
            return None, False
        spellings.append((chr(part.ranges[0][0]), chr(part.ranges[-1][1])))
    text = "".join(first for first, _ in spellings)
    if all(first == last for first, last in spellings):
        return text, False
    if all(first.swapcase() == last for first, last in spellings):
        return text, True
    return None, False


def _convert(items: Any, flags: int, groups: dict[int, Pattern]) -> Pattern:
    parts: list[Part] = []
    for at, (operator, argument) in enumerate(items):
        if argument is _parser.AT_BOUNDARY:
            rest = _convert(items[at + 1 :], flags, groups)
            return (*parts, _word_edge(tuple(parts), rest, flags), *rest)
        parts += _convert_one(operator, argument, flags, groups)
    return tuple(parts)


def _convert_one(operator: Any, argument: Any, flags: int, groups: dict[int, Pattern]) -> Pattern:
    match kind := str(operator):
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return (_chars(operator, tuple(argument) if kind == "IN" else argument, flags),)
        case "SUBPATTERN":
            number, added, removed, body = argument
            groups[number] = _convert(body, (flags | added) & ~removed, groups)
            return groups[number]
        case "BRANCH":
            return (Choice(tuple(_convert(option, flags, groups) for option in argument[1])),)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, body = argument
            limit = None if most == _parser.MAXREPEAT else most
            repeat = Repeat(_convert(body, flags, groups), least, limit, lazy=kind == "MIN_REPEAT")
            return (UNFOLLOWED, repeat) if kind == "POSSESSIVE_REPEAT" else (repeat,)
        case "ASSERT" | "ASSERT_NOT":
            return (Look(_convert(argument[1], flags, groups), argument[0] > 0, kind == "ASSERT_NOT"),)
        case "ATOMIC_GROUP":
            return (UNFOLLOWED, *_convert(argument, flags, groups))
        case "GROUPREF":
            group = groups[argument]
            used = either((part,) for part in all_parts(group) if isinstance(part, Chars))
            return UNFOLLOWED, Repeat(used, min(width(group)[0], 1), None, lazy=False)
        case "GROUPREF_EXISTS":
            return UNFOLLOWED, Choice(tuple(_convert(option or (), flags, groups) for option in argument[1:]))
    return (UNFOLLOWED,)  # an anchor


def _word_edge(before: Pattern, after: Pattern, flags: int) -> Look:
    """Where one side of a `\\b` is sure to be a word, it only says that the other side is none."""
    (word,) = _convert(_parser.parse(r"\w"), flags & re.ASCII, {})
    assert isinstance(word, Chars)
    if width(before)[0] and not last_chars(before) - word:
        return Look((word,), ahead=True, negated=True)
    if width(after)[0] and not first_chars(after) - word:
        return Look((word,), ahead=False, negated=True)
    return UNFOLLOWED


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
    return Chars.matching(regex)


@functools.cache
def _all_of_unicode() -> str:
    return array("I", range(sys.maxunicode + 1)).tobytes().decode("utf-32", "surrogatepass")
