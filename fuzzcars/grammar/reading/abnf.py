"""ABNF, of RFC 5234 and RFC 7405, in a file of its own or as it is pasted from an RFC."""

import re
from collections.abc import Iterator

from abnf import Node, ParseError
from abnf.parser import ABNFGrammarRule

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Bnf, Place, reachable
from fuzzcars.grammar.patterns import Chars, Pattern, of_text, parse
from fuzzcars.grammar.reading.expressions import (
    BnfBuilder,
    Expression,
    OneOf,
    Repeated,
    Sequence,
    symbol_names,
    terminal_of,
)

_CORE_RULES = """
ALPHA = %x41-5A / %x61-7A
BIT = %x30-31
CHAR = %x01-7F
CR = %x0D
CRLF = CR LF
CTL = %x00-1F / %x7F
DIGIT = %x30-39
DQUOTE = %x22
HEXDIG = %x30-39 / %x41-46 / %x61-66
HTAB = %x09
LF = %x0A
LWSP = *([CRLF] WSP)
OCTET = %x00-FF
SP = %x20
VCHAR = %x21-7E
WSP = SP / HTAB
"""
_NAME = r"[A-Za-z][A-Za-z0-9-]*"
_DEFINITION = re.compile(rf"({_NAME})\s*=(/?)")
_PAGE_MARGIN = re.compile(r"\f.*|\S.*\[Page \d+\]\s*|(?:RFC \d+|Internet-Draft)\s.*\s\d{4}\s*")
_COMMENT = re.compile(r'("[^"]*"|<[^>]*>)|;.*')
_BASES = {"b": 2, "d": 10, "x": 16}


def read_abnf(text: str, file: str, start: str | None) -> Bnf:
    return _Reader(text, file).read(start)


def _definitions(text: str, file: str) -> Iterator[tuple[Place, str]]:
    """Each rule on one line. An RFC indents its rules, unevenly, and breaks them across pages."""
    rules: list[tuple[Place, list[str]]] = []
    indent, is_prose = 0, True
    for number, line in enumerate(text.expandtabs().replace("\xa0", " ").split("\n"), 1):
        code = "" if _PAGE_MARGIN.fullmatch(line) else _COMMENT.sub(lambda m: m[1] or "", line).strip()
        depth = len(line) - len(line.lstrip())
        if not code:
            continue
        if (
            rules
            and code.startswith("=")
            and re.fullmatch(_NAME, rules[-1][1][-1])
            and len(rules[-1][1]) == 1
        ):
            rules[-1][1].append(code)  # a long name stands alone on its line
            is_prose = False
        elif found := _DEFINITION.match(code):
            rules.append((Place(file, number, found[1]), [code]))
            indent, is_prose = depth, False
        elif not is_prose and (depth > indent or code[0] in "/)]"):
            rules[-1][1].append(code)
        else:
            indent, is_prose = depth, True
            rules += [(Place(file, number, code), [code])] * bool(re.fullmatch(_NAME, code))
    return ((place, whole) for place, lines in rules if _DEFINITION.match(whole := " ".join(lines)))


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self._builder = BnfBuilder()
        self._own = list(_definitions(text, file))
        if not self._own:
            raise InputError(f"{file} has no rule.", 'ABNF writes one as: name = "a" / "b"')
        self._core = {p.name.lower(): (p, line) for p, line in _definitions(_CORE_RULES, "RFC 5234")}
        # Names are alike in any letter case, and are spelled as in their first definition.
        spelled = {p.name.lower(): p.name for p, _ in [*self._core.values(), *reversed(self._own)]}
        symbols = symbol_names(spelled.values())
        self._names = {key: symbols[name] for key, name in spelled.items()}
        self._used: dict[str, None] = {}
        self._place = self._own[0][0]

    def read(self, start: str | None) -> Bnf:
        builder = self._builder
        bodies: dict[str, tuple[Place, list[Expression]]] = {}
        for place, line in self._own:
            # RFCs repeat their rules in an appendix, and define core rules by a reference in prose.
            if (key := place.name.lower()) not in self._core or not re.fullmatch(r"[^=]*=\s*<.*>", line):
                bodies.setdefault(key, (place, []))[1].append(self._parse(place, line))
        for key, (place, options) in bodies.items():
            builder.add_rule(self._names[key], OneOf(tuple(options)), place)
        first = builder.choose_start(start and self._names.get(start.lower(), start))
        while missing := [key for key in self._used if self._names[key] not in builder.rules]:
            place, line = self._core[missing[0]]
            builder.add_rule(self._names[missing[0]], self._parse(place, line), place, is_own=False)
        return builder.build(first, octets=0x80 <= self._highest(first) <= 0xFF)

    def _parse(self, place: Place, line: str) -> Expression:
        self._place = place
        try:
            rule = ABNFGrammarRule("rule").parse_all(f"{line}\r\n")
        except ParseError:
            hint = "ABNF separates alternatives with /, and puts text in double quotes."
            raise place.error(f"is not ABNF: {line[:200]}", hint) from None
        return self._expression(rule.children[2])

    def _expression(self, node: Node) -> Expression:
        kinds = ("alternation", "concatenation", "repetition", "element", "group", "option")
        inner = [c for c in node.children if c.name in kinds or c.name.endswith(("-val", "rulename"))]
        match node.name:
            case "rulename":
                return self._reference(node.value)
            case "char-val":
                prefix, text, _ = node.value.split('"')
                return self._terminal(of_text(text, ignore_case=prefix.lower() != "%s"))
            case "num-val":
                return self._terminal(self._numbers(node.value))
            case "prose-val":
                return self._prose(node.value)
            case "alternation":
                return OneOf(tuple(map(self._expression, inner)))
            case "option":
                return Repeated(self._expression(inner[0]), 0, 1)
            case "repetition" if node.children[0].name == "repeat":
                least, star, most = node.children[0].value.partition("*")
                limit = int(most) if most else None if star else int(least)
                return (
                    Sequence() if limit == 0 else Repeated(self._expression(inner[0]), int(least or 0), limit)
                )
        return Sequence(tuple(map(self._expression, inner)))

    def _reference(self, name: str) -> str:
        if name.lower() not in self._names:
            raise self._place.error(
                f"uses {name}, which is not defined", "If another RFC defines it, paste its rules in too."
            )
        self._used[name.lower()] = None
        return self._names[name.lower()]

    def _prose(self, prose: str) -> str:
        if prose[1:-1].lower() in self._names and prose[1:-1].lower() != self._place.name.lower():
            return self._reference(prose[1:-1])
        name = f"__prose_{len(self._builder.avoided)}"
        self._builder.stand_in(name, self._place, f"has the prose {prose}")
        return name

    def _numbers(self, value: str) -> Pattern:
        numbers = [int(digits, _BASES[value[1].lower()]) for digits in re.split(r"[-.]", value[2:])]
        is_range = "-" in value
        if (min if is_range else max)(numbers) > 0x10FFFF or (is_range and numbers[0] > numbers[1]):
            raise self._place.error(f"has {value}, which holds no character")
        if is_range:
            return (Chars(((numbers[0], min(numbers[1], 0x10FFFF)),)),)
        return of_text("".join(map(chr, numbers)))

    def _terminal(self, pattern: Pattern) -> Expression:
        return self._builder.anonymous(terminal_of(pattern), self._place) if pattern else Sequence()

    def _highest(self, start: str) -> int:
        """The highest value in use. ABNF does not say whether they are octets, but then none is above 255."""
        terminals = self._builder.terminals
        used = (terminals[name] for name in reachable(self._builder.rules, start) if name in terminals)
        parts = (part for terminal in used for part in parse(terminal.regex) if isinstance(part, Chars))
        return max((part.ranges[-1][1] for part in parts), default=0)
