"""The grammar.json that `tree-sitter generate` writes. Precedence and conflicts only choose among parses."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Bnf, Place, Terminal, TokenRule, reachable
from fuzzcars.grammar.patterns import Pattern, Repeat, either, of_text, parse, width
from fuzzcars.grammar.reading.expressions import (
    BnfBuilder,
    Expression,
    OneOf,
    Repeated,
    Sequence,
    looks_like_line_end,
    terminal_of,
)
from fuzzcars.grammar.reading.regexes import python_regex
from fuzzcars.grammar.reading.sources import lines_of_strings

_TOKENS = ("STRING", "PATTERN", "TOKEN", "IMMEDIATE_TOKEN")
_WRAPPERS = ("PREC", "PREC_LEFT", "PREC_RIGHT", "PREC_DYNAMIC", "FIELD", "ALIAS", "RESERVED")


class _Node(msgspec.Struct):
    type: str
    name: str = ""
    value: str | int = ""
    flags: str = ""
    named: bool = True
    content: "_Node | None" = None
    members: "list[_Node]" = []

    @property
    def inner(self) -> "list[_Node]":
        return [self.content] if self.content else self.members

    @property
    def core(self) -> "_Node":
        return self.content.core if self.content and self.type in _WRAPPERS else self

    def walk(self) -> "Iterator[_Node]":
        yield self
        for each in self.inner:
            yield from each.walk()


class _File(msgspec.Struct):
    rules: dict[str, _Node]
    extras: list[_Node] = []
    externals: list[_Node] = []
    word: str | None = None


def is_tree_sitter_grammar(document: Any) -> bool:
    return isinstance(document, dict) and "name" in document and isinstance(document.get("rules"), dict)


def read_tree_sitter(document: dict[str, Any], text: str, file: str, start: str | None) -> Bnf:
    try:
        return _Reader(msgspec.convert(document, _File), text, file).read(start)
    except msgspec.ValidationError as error:
        raise InputError(f"{file} is not a grammar as tree-sitter writes it: {error}") from None


class _Reader:
    def __init__(self, grammar: _File, text: str, file: str) -> None:
        if not grammar.rules:
            raise InputError(f"{file} has no rule.")
        self._grammar, self._file, self._lines = grammar, file, lines_of_strings(text)
        self._builder = BnfBuilder()
        self._externals = [node.name for node in grammar.externals if node.type == "SYMBOL"]
        self._place = self._place_of("extras")

    def read(self, start: str | None) -> Bnf:
        builder, rules = self._builder, self._grammar.rules
        start = start or next(iter(rules))
        for name, node in rules.items():
            self._place = self._place_of(name)
            if node.core.type in _TOKENS and name != start and width(pattern := self._pattern(node))[0]:
                builder.add_terminal(
                    name, terminal_of(pattern, node.core.type == "IMMEDIATE_TOKEN"), self._place
                )
            else:
                builder.add_rule(name, self._expression(node), self._place)
        for name in (name for name in self._externals if name not in rules):
            self._add_external(name)
        ignored = list(filter(None, map(self._extra, self._grammar.extras)))
        used = reachable(builder.rules, builder.choose_start(start))
        return builder.build(start, ignored, list(self._lexer(used, ignored)))

    def _place_of(self, name: str) -> Place:
        return Place(self._file, self._lines.get(name, 1), name)

    def _expression(self, node: _Node) -> Expression:
        if node.type in _TOKENS:
            pattern = self._pattern(node)
            least, most = width(pattern)
            if not most:
                return Sequence()
            name = self._builder.anonymous(terminal_of(pattern, node.type == "IMMEDIATE_TOKEN"), self._place)
            return name if least else Repeated(name, 0, 1)
        if node.type == "SYMBOL":
            if node.name not in self._grammar.rules and node.name not in self._externals:
                raise self._place.error(f"uses {node.name}, which is not defined")
            return node.name
        inner = tuple(map(self._expression, node.inner))
        if node.type in ("REPEAT", "REPEAT1"):
            return Repeated(Sequence(inner), node.type == "REPEAT1")
        return OneOf(inner) if self._known(node).type == "CHOICE" else Sequence(inner)

    def _pattern(self, node: _Node, within: tuple[str, ...] = ()) -> Pattern:
        match node.type:
            case "STRING":
                return of_text(str(node.value))
            case "PATTERN":
                try:
                    return parse(f"(?a{'i' * ('i' in node.flags)}:{python_regex(str(node.value))})")
                except re.error as error:
                    raise self._place.error(f"has a wrong regular expression: {error.msg}") from None
            case "SYMBOL":
                if node.name in within or node.name not in self._grammar.rules:
                    raise self._place.error(f"uses {node.name} inside a token")
                return self._pattern(self._grammar.rules[node.name], (*within, node.name))
            case "CHOICE":
                return either(self._pattern(member, within) for member in node.members)
        body = tuple(part for each in self._known(node).inner for part in self._pattern(each, within))
        return (Repeat(body, int(node.type == "REPEAT1"), None, False),) if "REPEAT" in node.type else body

    def _known(self, node: _Node) -> _Node:
        if node.type not in ("BLANK", "SEQ", "CHOICE", "REPEAT", "REPEAT1", *_TOKENS, *_WRAPPERS):
            raise self._place.error(f"has a part of the unknown type {node.type}")
        return node

    def _add_external(self, name: str) -> None:
        """The grammar often shows what such a token is, by giving it the alias of a string."""
        builder, place, why = self._builder, self._place_of(name), "comes from the external scanner"
        nodes = (node for rule in self._grammar.rules.values() for node in rule.walk())
        aliases = (
            n for n in nodes if n.type == "ALIAS" and not n.named and n.content and n.content.name == name
        )
        if text := next((str(alias.value) for alias in aliases), ""):
            builder.add_terminal(name, terminal_of(of_text(text)), place)
            builder.notes.append((place, f"{why}: it is taken to be its alias, {text!r}"))
        else:
            line_end = (
                builder.anonymous(terminal_of(of_text("\n")), place) if looks_like_line_end(name) else None
            )
            builder.stand_in(name, place, why, line_end)

    def _extra(self, node: _Node) -> str | None:
        if node.name in self._builder.terminals:
            return node.name
        self._place = self._place_of(node.name or "extras")
        try:
            pattern = self._pattern(node)
        except InputError:
            if node.type != "SYMBOL":
                raise
            self._builder.notes.append(
                (self._place, "may stand anywhere, but is no plain token: it is left out")
            )
            return None
        return self._builder.anonymous(terminal_of(pattern), self._place)

    def _lexer(self, used: set[str], ignored: list[str]) -> Iterator[TokenRule]:
        """Its lexer heeds what the parser expects, so every rule yields, and the parser chooses."""
        word = self._builder.terminals.get(self._grammar.word or "", Terminal("(?!)"))
        for name, terminal in self._builder.terminals.items():
            is_keyword = bool(terminal.literal and re.fullmatch(word.regex, terminal.literal))
            rival = self._grammar.word if is_keyword and not terminal.immediate else None
            if name in used or name == self._grammar.word:
                yield TokenRule(
                    name, terminal.regex, yields=True, immediate=terminal.immediate, gives_way_to=rival or ""
                )
            if name in ignored:
                yield TokenRule(name, terminal.regex, skip=True, yields=True)
