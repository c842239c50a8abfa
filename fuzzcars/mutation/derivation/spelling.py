"""Random texts that match a regular expression."""

import re
from collections.abc import Callable, Iterable
from random import Random
from re import _parser as regex_parser  # Lark reads regexes with it too
from typing import Any

_Writer = Callable[[Random], str]

_PLAIN = [chr(code) for code in range(0x20, 0x7F)]
# Controls, the ends of each UTF-8 length, and characters that text handling is known to treat specially.
_UNUSUAL = list("\t\n\r\x01\x7f\x80\x85\xa0\xe9\xff\u0301\u07ff\u0800\u2028\u4e2d\ufffd\U00010000\U0010ffff")
_PLAIN_SHARE = 0.95
_ANOTHER_REPEAT = 0.6
_TRIES = 8
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class Speller:
    """Writes short matches of one regex, mostly in printable ASCII."""

    def __init__(self, regex: str) -> None:
        self._pattern = re.compile(regex)
        self._write = _sequence(regex_parser.parse(regex))

    def spell(self, rng: Random) -> str:
        """A match, with luck: lookarounds and lazy repeats are met by trying again a few times."""
        for _ in range(_TRIES):
            text = self._write(rng)
            match = self._pattern.match(text)
            if match and match.end() == len(text):
                break
        return text


def _sequence(items: Iterable[tuple[Any, Any]]) -> _Writer:
    parts = [_item(operator.name, argument) for operator, argument in items]
    return lambda rng: "".join([part(rng) for part in parts])


def _item(operator: str, argument: Any) -> _Writer:
    match operator:
        case "LITERAL":
            return lambda _: chr(argument)
        case "NOT_LITERAL":
            return _character([(regex_parser.NEGATE, None), (regex_parser.LITERAL, argument)])
        case "ANY":
            return _character([(regex_parser.NEGATE, None), (regex_parser.LITERAL, ord("\n"))])
        case "IN":
            return _character(argument)
        case "BRANCH":
            branches = [_sequence(branch) for branch in argument[1]]
            return lambda rng: rng.choice(branches)(rng)
        case "SUBPATTERN":
            return _sequence(argument[-1])
        case "MAX_REPEAT" | "MIN_REPEAT":
            return _repeat(argument[0], argument[1], _sequence(argument[2]))
    return lambda _: ""  # anchors and lookarounds


def _repeat(least: int, most: int, body: _Writer) -> _Writer:
    def write(rng: Random) -> str:
        count = least
        while count < most and rng.random() < _ANOTHER_REPEAT:
            count += 1
        return "".join([body(rng) for _ in range(count)])

    return write


def _character(members: list[tuple[Any, Any]]) -> _Writer:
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
    every = list(filter(holds, _UNUSUAL + encodable)) or plain or [""]
    usual = plain or every
    return lambda rng: rng.choice(usual if rng.random() < _PLAIN_SHARE else every)
