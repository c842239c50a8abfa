"""An ANTLR 4 grammar, with its lexer's file and its imports, as BNF."""

from collections.abc import Iterator
from pathlib import Path

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Bnf, Place, Rules, endless_rules, nullable_rules, reachable
from fuzzcars.grammar.reading.antlr.syntax import File, Node, Rule, parse_file
from fuzzcars.grammar.reading.antlr.tokens import Tokens
from fuzzcars.grammar.reading.expressions import (
    BnfBuilder,
    Expression,
    OneOf,
    Repeated,
    Sequence,
    looks_like_line_end,
)
from fuzzcars.grammar.reading.sources import Sources

_EOF = "EOF"


def read_antlr(sources: Sources, start: str | None) -> Bnf:
    return _Reader(sources).read(start)


def _files(sources: Sources, path: Path, text: str, seen: set[Path]) -> Iterator[File]:
    """The file, and then those that it needs. Of two rules of one name, the first counts."""
    yield (file := parse_file(text, path.name))
    needed = list(file.imports)
    if vocabulary := file.options.get("tokenVocab"):
        needed.append(vocabulary)
    elif file.kind == "parser" and path == sources.path:  # the build names the lexer, as a rule this one
        lexer = f"{file.name.removesuffix('Parser')}Lexer"
        needed += [lexer] * (path.with_name(f"{lexer}.g4").is_file() and lexer not in needed)
    for other in (path.parent / f"{name}.g4" for name in needed):
        if other not in seen:
            seen.add(other)
            yield from _files(sources, other, sources.read(other), seen)


class _Reader:
    def __init__(self, sources: Sources) -> None:
        files = list(_files(sources, sources.path, sources.text, {sources.path}))
        rules: dict[str, Rule] = {}
        for file in files:
            own: set[str] = set()
            for rule in file.rules:
                if rule.place.name in own:
                    raise rule.place.error("is defined twice")
                own.add(rule.place.name)
                rules.setdefault(rule.place.name, rule)
        self._rules = {name: rule for name, rule in rules.items() if not rule.is_token}
        if not self._rules:
            fix = "A split grammar is named by its parser's file, which names the lexer's."
            raise InputError(f"{sources.path.name} has no parser rule.", fix)
        self._builder = BnfBuilder()
        used = ((node, rule.place) for rule in self._rules.values() for node in rule.body.walk())
        literals: dict[str, Place] = {}
        for node, place in used:
            if node.kind == "text":
                literals.setdefault(node.text, place)
        cases = (
            f.options["caseInsensitive"]
            for f in files
            if "caseInsensitive" in f.options and f.kind != "parser"
        )
        lexer_rules = {name: rule for name, rule in rules.items() if rule.is_token}
        self._tokens = Tokens(lexer_rules, literals, next(cases, "") == "true", self._builder)
        self._visible = set(self._tokens.visible)
        self._lexer_rules = lexer_rules

    def read(self, start: str | None) -> Bnf:
        builder = self._builder
        for name, rule in self._rules.items():
            builder.add_rule(name, self._expression(rule.body, rule.place), rule.place)
        wholes = [name for name, rule in self._rules.items() if Node("name", _EOF) in rule.body.walk()]
        inner = {
            node.text for rule in self._rules.values() for node in rule.body.walk() if node.kind == "name"
        }
        first = builder.choose_start(start, (name for name in wholes if name not in inner))
        first = self._end_at_eof(first)
        return builder.build(first, self._tokens.ignored, self._tokens.lexer)

    def _expression(self, node: Node, place: Place) -> Expression:
        match node.kind:
            case "name" | "text":
                return self._symbol(self._tokens.named(node, place), place)
            case "any" | "not":
                barred = {self._tokens.named(n, place) for n in node.walk() if n.kind in ("name", "text")}
                return OneOf(tuple(name for name in self._tokens.visible if name not in barred))
            case "choice":
                return OneOf(tuple(self._expression(part, place) for part in node.parts))
            case "repeat":
                return Repeated(self._expression(node.parts[0], place), *node.counts)
            case "predicate":
                self._builder.notes.append((place, "has a predicate, which is not run: it is taken to hold"))
            case "action":
                self._builder.notes.append((place, "has an action, which is not run"))
            case "range" | "command":
                raise place.error(f"is a parser rule, and only a lexer rule can have a {node.kind}")
        return Sequence(tuple(self._expression(part, place) for part in node.parts))

    def _symbol(self, name: str, place: Place) -> Expression:
        if name in self._rules or name in self._visible or name in self._builder.rules or name == _EOF:
            return name
        if not name[0].isupper():
            raise place.error(f"uses {name}, which is not defined")
        # No rule hands the parser this token, so code does, or nothing.
        rule = self._lexer_rules.get(name)
        if rule and not rule.is_fragment:
            self._builder.avoided.append(name)
            self._builder.add_terminal(name, self._tokens.terminal_of(rule), rule.place)
            self._builder.notes.append((rule.place, "is used by a parser rule, but the lexer never sends it"))
            self._visible.add(name)
            return name
        line_end = self._tokens.line_end() if looks_like_line_end(name) else None
        self._builder.stand_in(name, place._replace(name=name), "has no lexer rule", line_end)
        return name

    def _end_at_eof(self, start: str) -> str:
        """Take EOF out. Rules get a twin for the end of the text, and only there can they pass it."""
        rules = self._builder.rules
        used = reachable(rules, start)
        ending = {_EOF}
        while more := {
            n for n in used & rules.keys() - ending if any(ending.intersection(a) for a in rules[n])
        }:
            ending |= more
        vanishing = nullable_rules({**rules, _EOF: ((),)})
        twins = {name: f"__{name}_at_end" for name in rules if name in ending}
        at_end: Rules = {}
        for name, twin in twins.items():
            at_end[twin] = tuple(dict.fromkeys(w for a in rules[name] for w in _last(a, twins, vanishing)))
            self._builder.places[twin] = self._builder.places[name]
        everything = {**rules, _EOF: (), **at_end}
        dead = set(endless_rules(everything)) & {*ending, *at_end} - {twins.get(start)}
        alive = {
            n: tuple(a for a in each if dead.isdisjoint(a)) for n, each in everything.items() if n not in dead
        }
        # A rule that only ever stands at the end keeps its name.
        needed = reachable(alive, twins.get(start, start))
        names = {twin: name for name, twin in twins.items() if name not in needed}
        self._builder.rules = {
            names.get(name, name): tuple(tuple(names.get(s, s) for s in a) for a in alternatives)
            for name, alternatives in alive.items()
            if name in needed
        }
        return names.get(twins.get(start, start), twins.get(start, start))


def _last(symbols: tuple[str, ...], twins: dict[str, str], vanishing: set[str]) -> Iterator[tuple[str, ...]]:
    """The ways to read an alternative if the text ends with it."""
    for at in reversed(range(len(symbols))):
        if symbols[at] != _EOF:
            yield (*symbols[:at], twins.get(symbols[at], symbols[at]))
        if symbols[at] not in vanishing or (symbols[at] != _EOF and not {_EOF, *twins} & {*symbols[:at]}):
            return
    yield ()
