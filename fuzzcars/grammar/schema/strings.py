"""A schema's `pattern` may match anywhere in a string, unless it is anchored."""

from re import _parser
from typing import Any

from fuzzcars.grammar.parsing.scanner import stoppable
from fuzzcars.grammar.patterns import ANY_TEXT, Pattern, Repeat, of_text, parse, size

_MOST_PARTS = 300


def is_found(regex: str, text: str) -> bool:
    """A search that would take too long finds nothing."""
    try:
        return bool(stoppable(regex, "search")(text, 0))
    except TimeoutError:
        return False


def whole_string_pattern(regex: str) -> Pattern:
    """One that matches all of each string in which the regex is found, and perhaps of others."""
    if size(pattern := parse(regex)) > _MOST_PARTS:
        return ANY_TEXT
    items = list(_parser.parse(regex))
    is_multiline = "(?m" in regex
    before = () if _is_anchored(items, 0, "AT_BEGINNING") and not is_multiline else ANY_TEXT
    last_line_end = (Repeat(of_text("\n"), 0, 1, lazy=False),)  # which Python's `$` lets pass
    return (
        before
        + pattern
        + (last_line_end if _is_anchored(items, -1, "AT_END") and not is_multiline else ANY_TEXT)
    )


def _is_anchored(items: Any, at: int, anchor: str) -> bool:
    if not len(items):
        return False
    operator, argument = items[at]
    match str(operator):
        case "AT":
            return str(argument) in (anchor, f"{anchor}_STRING")
        case "SUBPATTERN":
            return _is_anchored(argument[-1], at, anchor)
        case "BRANCH":
            return all(_is_anchored(branch, at, anchor) for branch in argument[1])
    return False
