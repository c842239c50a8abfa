"""ANTLR's lexer rules as patterns."""

import functools
import re
from collections.abc import Mapping

from fuzzcars.grammar.bnf import Place
from fuzzcars.grammar.patterns import ANY, END_OF_TEXT, Chars, Pattern, Repeat, either, size
from fuzzcars.grammar.reading.antlr.syntax import Node, Rule
from fuzzcars.grammar.reading.limits import MAX_TERMINAL_PARTS
from fuzzcars.grammar.reading.regexes import unicode_class

_CHARACTER = re.compile(r"\\u\{[0-9a-fA-F]+\}|\\u[0-9a-fA-F]{4}|\\[pP]\{[^}]*\}|\\?.", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_DEEPEST_RECURSION = 6
_PARTS_WORTH_A_LEVEL = 1500
NOTHING: Pattern = (Chars(),)


class Patterns:
    def __init__(self, rules: Mapping[str, Rule], ignore_case: bool, predicates_hold: bool) -> None:
        self._predicates_hold = predicates_hold
        self._rules = rules
        self._ignore_case = ignore_case
        self._named = functools.cache(self._of_name)
        self._recursive = functools.cache(self._reaches_itself)

    def of(self, node: Node, rule: Rule) -> tuple[Pattern, int | None]:
        """And, for a rule that recurs, how deep the pattern follows it."""
        ignore_case = rule.options.get("caseInsensitive", str(self._ignore_case)).lower() == "true"
        if not any(map(self._recursive, self.names_below(node))):
            return self._of(node, rule.place, ignore_case, 0), None
        for depth in range(1, _DEEPEST_RECURSION + 1):
            pattern = self._of(node, rule.place, ignore_case, depth * self._cycle_length(node))
            if size(pattern) > _PARTS_WORTH_A_LEVEL:
                break
        return pattern, depth

    def names_below(self, node: Node) -> list[str]:
        found = dict.fromkeys(part.text for part in node.walk() if part.kind == "name")
        for name in (order := list(found)):
            below = self._rules[name].body.walk() if name in self._rules else ()
            new = [part.text for part in below if part.kind == "name" and part.text not in found]
            found |= dict.fromkeys(new)
            order += dict.fromkeys(new)
        return [name for name in found if name in self._rules]

    def _reaches_itself(self, name: str) -> bool:
        return name in self.names_below(self._rules[name].body)

    def _cycle_length(self, node: Node) -> int:
        return min(sum(map(self._recursive, self.names_below(node))), 3)

    def _of_name(self, name: str, ignore_case: bool, depth: int) -> Pattern:
        rule = self._rules[name]
        if self._recursive(name) and (depth := depth - 1) < 0:
            return NOTHING
        ignore_case = rule.options.get("caseInsensitive", str(ignore_case)).lower() == "true"
        pattern = self._of(rule.body, rule.place, ignore_case, depth)
        if size(pattern) > MAX_TERMINAL_PARTS:
            raise rule.place.error(f"has more than {MAX_TERMINAL_PARTS:,} parts", "Make it a parser rule.")
        return pattern

    def _of(self, node: Node, place: Place, ignore_case: bool, depth: int) -> Pattern:
        if node.kind in ("text", "set", "range"):
            return tuple(_in_any_case(chars) if ignore_case else chars for chars in _classes(node, place))
        if node.kind == "name":
            if node.text != "EOF" and node.text not in self._rules:
                raise place.error(f"uses {node.text}, which is not a lexer rule")
            return (END_OF_TEXT,) if node.text == "EOF" else self._named(node.text, ignore_case, depth)
        return self._join(node, [self._of(part, place, ignore_case, depth) for part in node.parts], place)

    def _join(self, node: Node, parts: list[Pattern], place: Place) -> Pattern:
        match node.kind:
            case "choice":
                return either(part for part in parts if part != NOTHING)
            case "repeat" if parts[0] == NOTHING:
                return NOTHING * node.counts[0]
            case "repeat":
                return (Repeat(parts[0], *node.counts, lazy=len(node.text) > 1),)
            case "not":
                if len(parts[0]) != 1 or not isinstance(chars := parts[0][0], Chars):
                    raise place.error("has a ~ before something that is not a set of characters")
                return (~chars,)
            case "predicate" if not self._predicates_hold:
                return NOTHING
            case "any":
                return (ANY,)
        return NOTHING if NOTHING in parts else tuple(part for each in parts for part in each)


def text_of(node: Node, place: Place) -> str:
    text = "".join(_unescape(each, place) for each in _CHARACTER.findall(node.text[1:-1]))
    # Java writes a character beyond 16 bits as two.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _classes(node: Node, place: Place) -> list[Chars]:
    if node.kind == "text":
        return [_between(character, character, place) for character in text_of(node, place)]
    if node.kind == "range":
        return [_between(text_of(node.parts[0], place), text_of(node.parts[1], place), place)]
    found: list[Chars] = []
    members = _CHARACTER.findall(node.text[1:-1])[::-1]
    while members:
        if (low := members.pop()).startswith(("\\p{", "\\P{")):
            try:
                found.append(unicode_class(low))
            except re.error:
                raise place.error(f"has the unknown Unicode property {low}") from None
            continue
        high = members.pop() and members.pop() if len(members) > 1 and members[-1] == "-" else low
        found.append(_between(_unescape(low, place), _unescape(high, place), place))
    return [Chars.of(pair for chars in found for pair in chars.ranges)]


def _between(low: str, high: str, place: Place) -> Chars:
    if len(low) != 1 or len(high) != 1 or low > high:
        raise place.error(f"has the range from {low!r} to {high!r}, which holds no character")
    return Chars(((ord(low), ord(high)),))


def _unescape(written: str, place: Place) -> str:
    if len(written) <= 2:
        return _ESCAPES.get(written[1:], written[-1])
    if written[1] != "u" or (code := int(written[2:].strip("{}"), 16)) > 0x10FFFF:
        raise place.error(f"has {written}, which is no character")
    return chr(code)


@functools.cache
def _in_any_case(chars: Chars) -> Chars:
    """As ANTLR does it: a range gains the other case if its ends are letters that are as far apart there."""
    ranges = list(chars.ranges)
    for low, high in chars.ranges:
        for change in (str.lower, str.upper):
            first, last = change(chr(low)), change(chr(high))
            if len(first) == len(last) == 1 and ord(last) - ord(first) == high - low:
                ranges.append((ord(first), ord(last)))
    for low, high in (chars & Chars(((0x41, 0x5A), (0x61, 0x7A)))).ranges:  # neighbours may have been merged
        ranges.append((low ^ 0x20, high ^ 0x20))
    return Chars.of(ranges)
