"""Random texts that match a regular expression."""

import functools
import re
from collections.abc import Callable, Iterable
from random import Random
from re import _parser as regex_parser  # Lark reads regexes with it too
from typing import Any

from fuzzcars.grammar.octets import from_latin1

_PLAIN = [chr(code) for code in range(0x20, 0x7F)]
# Controls, the ends of each UTF-8 length, and characters that text handling is known to treat specially.
_UNUSUAL = list("\t\n\r\x01\x7f\x80\x85\xa0\xe9\xff\u0301\u07ff\u0800\u2028\u4e2d\ufffd\U00010000\U0010ffff")
_OCTETS = [chr(code) for code in range(0x100)]
_PLAIN_SHARE = 0.95
_PLAIN_SHARE_OF_OCTETS = 0.5
_ANOTHER_REPEAT = 0.6
_TRIES = 8
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class _Spelling:
    """What one attempt at a text carries along."""

    __slots__ = ("another", "groups", "rng")

    def __init__(self, rng: Random, another: float) -> None:
        self.rng = rng
        self.another = another
        self.groups: dict[int, str] = {}


_Writer = Callable[[_Spelling], str]


class Speller:
    """Writes short matches of one regex, mostly in printable ASCII."""

    def __init__(
        self, source: str, accepts: Callable[[str], bool] | None = None, octets: bool = False
    ) -> None:
        """`accepts` has the last word on a text. By default the regex must match all of it."""
        self._source = source
        self._accepts = accepts or (lambda text: bool(re.fullmatch(source, text)))
        self._octets = octets

    def spell(self, rng: Random, another_repeat: float | None = None) -> str:
        """A match, with luck: lookarounds, lazy repeats and keywords are met by trying again a few times."""
        write = _writer(self._source, self._octets)
        for _ in range(_TRIES):
            text = write(_Spelling(rng, another_repeat or _ANOTHER_REPEAT))
            if self._accepts(text := from_latin1(text) if self._octets else text):
                break
        return text


@functools.lru_cache(4096)
def _writer(source: str, octets: bool) -> _Writer:
    return _sequence(regex_parser.parse(source), octets)


def _sequence(items: Iterable[tuple[Any, Any]], octets: bool) -> _Writer:
    parts = [_item(operator.name, argument, octets) for operator, argument in items]
    return parts[0] if len(parts) == 1 else lambda spelling: "".join([part(spelling) for part in parts])


def _item(operator: str, argument: Any, octets: bool) -> _Writer:
    match operator:
        case "LITERAL":
            return _character(((regex_parser.LITERAL, argument),), octets)
        case "NOT_LITERAL" | "ANY":
            barred = ord("\n") if argument is None else argument
            return _character(((regex_parser.NEGATE, None), (regex_parser.LITERAL, barred)), octets)
        case "IN":
            return _character(tuple(argument), octets)
        case "BRANCH":
            branches = [_sequence(branch, octets) for branch in argument[1]]
            return lambda spelling: spelling.rng.choice(branches)(spelling)
        case "SUBPATTERN":
            return _group(argument[0], _sequence(argument[-1], octets))
        case "ATOMIC_GROUP":
            return _sequence(argument, octets)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            return _repeat(argument[0], argument[1], _sequence(argument[2], octets))
        case "GROUPREF":
            return lambda spelling: spelling.groups.get(argument, "")
        case "GROUPREF_EXISTS":
            given, otherwise = (_sequence(branch or (), octets) for branch in argument[1:])
            return lambda spelling: (given if argument[0] in spelling.groups else otherwise)(spelling)
    return lambda _: ""  # anchors and lookarounds


def _group(number: int | None, body: _Writer) -> _Writer:
    def write(spelling: _Spelling) -> str:
        spelling.groups[number or 0] = text = body(spelling)
        return text

    return write if number else body


def _repeat(least: int, most: int, body: _Writer) -> _Writer:
    def write(spelling: _Spelling) -> str:
        count, another = least, spelling.another
        while count < most and spelling.rng.random() < another:
            count += 1
        spelling.another = min(another, _ANOTHER_REPEAT)  # long repeats of long repeats would explode
        text = "".join([body(spelling) for _ in range(count)])
        spelling.another = another
        return text

    return write


@functools.lru_cache(4096)
def _character(members: tuple[tuple[Any, Any], ...], octets: bool) -> _Writer:
    """One character of a class such as [^a-z\\d]."""
    source, edges = "", set()
    for operator, argument in members:
        if operator.name == "NEGATE":
            source += "^"
        elif operator.name == "CATEGORY":
            escape = _CATEGORIES[argument.name.rpartition("_")[2]]
            source += escape.upper() if "NOT" in argument.name else escape
        else:
            low, high = argument if operator.name == "RANGE" else (argument, argument)
            source += f"\\U{low:08x}-\\U{high:08x}"
            edges |= {low - 1, low, high, high + 1}
    holds = re.compile(f"[{source}]").match
    encodable = [chr(code) for code in sorted(edges) if 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF]
    plain = list(filter(holds, _PLAIN))
    every = list(filter(holds, _OCTETS if octets else _UNUSUAL + encodable)) or plain or [""]
    if len(set(every + plain)) == 1:
        return lambda _: every[0]
    usual, share = plain or every, _PLAIN_SHARE_OF_OCTETS if octets else _PLAIN_SHARE
    return lambda spelling: spelling.rng.choice(usual if spelling.rng.random() < share else every)
