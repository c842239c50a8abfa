"""ANTLR's lexer rules as a lexer, and as terminals from which texts can be derived."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from fuzzcars.grammar.bnf import Place, Terminal, TokenRule
from fuzzcars.grammar.parsing.lexer import Lexer
from fuzzcars.grammar.patterns import Chars, Pattern, Repeat, as_literal, either, to_regex
from fuzzcars.grammar.reading.antlr.characters import NOTHING, Patterns, text_of
from fuzzcars.grammar.reading.antlr.syntax import Node, Rule, mode_name
from fuzzcars.grammar.reading.expressions import BnfBuilder, terminal_of

_MOVES = ("pushMode", "popMode", "mode")
_PLAIN_CALL = re.compile(r"\{\s*(?:\w+(?:\.|->))?(\w+)\(\s*(?:\w+\.)?(\w*)\s*\)\s*;?\s*\}")
_COMMAND_OF_CALL = {
    **{name.lower(): name for name in (*_MOVES, "skip", "more")},
    **{f"set{name}": name for name in ("type", "channel", "mode")},
}
_REST_OF_LINE = Repeat((~Chars(((10, 10), (13, 13))),), 0, None, lazy=False)


class Tokens:
    """Adds the terminals to the builder."""

    def __init__(
        self, rules: Mapping[str, Rule], literals: Mapping[str, Place], ignore_case: bool, builder: BnfBuilder
    ) -> None:
        """`literals` are the strings in parser rules, as they are written."""
        self._rules, self._builder = rules, builder
        self._patterns = Patterns(rules, ignore_case, predicates_hold=True)
        self._unconditional = Patterns(rules, ignore_case, predicates_hold=False)
        self._by_text: dict[str, str] = {}
        tokens = [rule for rule in rules.values() if not rule.is_fragment]
        for rule in reversed(tokens):
            if (text := _only_text(rule)) is not None:
                self._by_text[text] = rule.place.name
        implicit: list[tuple[str, Rule]] = []
        for written, place in literals.items():
            if (text := text_of(node := Node("text", written), place)) not in self._by_text:
                name = self._by_text[text] = f"__T_{len(implicit)}"
                implicit.append((name, Rule(place, Node("choice", parts=(node,)), False, "", {})))
        named = [*implicit, *((rule.place.name, rule) for rule in tokens)]
        self._places = {name: rule.place for name, rule in named}
        self._made = {
            each: pattern for name, rule in named for each, pattern in self._token_rules(name, rule)
        }
        self.lexer = tuple(self._made)
        self._continued = [rule for rule in self.lexer if rule.more]
        self.visible = list(dict.fromkeys(r.terminal for r in self.lexer if not (r.skip or r.more)))
        self.ignored = list(dict.fromkeys(rule.terminal for rule in self.lexer if rule.skip))
        self._lexer = Lexer(self.lexer)
        self._add_terminals()

    def named(self, node: Node, place: Place) -> str:
        return self._by_text[text_of(node, place)] if node.kind == "text" else node.text

    def terminal_of(self, rule: Rule) -> Terminal:
        return terminal_of(self._patterns.of(rule.body, rule)[0])

    def line_end(self) -> str | None:
        """The token that a line end is, unless it is skipped."""
        return next(
            (r.terminal for r in self._lexer.rivals("", "\n")[:1] if r.terminal in self.visible), None
        )

    def _token_rules(self, name: str, rule: Rule) -> Iterator[tuple[TokenRule, Pattern]]:
        """Alternatives with the same commands stay together, so that a lazy repeat sees them all."""
        alike: dict[TokenRule, list[Node]] = defaultdict(list)
        for option in rule.body.parts:
            alike[self._effect(name, rule, option)].append(option)
        for effect, options in alike.items():
            pattern, depth = self._patterns.of(body := Node("choice", parts=tuple(options)), rule)
            if depth:
                self._builder.notes.append((rule.place, f"recurs: it is followed {depth} levels deep"))
            last_code = [part for part in options[-1].parts if part.kind != "command"][-1:]
            if effect.skip and as_literal(pattern)[0] and any(map(_is_unread_code, last_code)):
                self._builder.notes.append(
                    (rule.place, "is a mark and then code: it is taken to end with its line")
                )
                pattern = (*pattern, _REST_OF_LINE)
            yield replace(effect, regex=to_regex(pattern)), pattern
            if effect.yields and (sure := self._unconditional.of(body, rule)[0]) != NOTHING:
                yield replace(effect, regex=to_regex(sure), yields=False), sure

    def _effect(self, name: str, rule: Rule, option: Node) -> TokenRule:
        effect = TokenRule(name, "", rule.mode)
        inner = (self._rules[each].body for each in self._patterns.names_below(option))
        if any(part.kind == "predicate" for body in (option, *inner) for part in body.walk()):
            self._builder.notes.append((rule.place, "has a predicate, which is not run: it may hold or not"))
            effect = replace(effect, yields=True)
        if any(map(_is_unread_code, option.walk())):
            self._builder.notes.append((rule.place, "has an action, which is not run"))
        for command, argument in filter(None, map(_command, option.parts)):
            if command in _MOVES:
                effect = replace(effect, moves=(*effect.moves, (command, mode_name(argument))))
            elif command == "type":
                effect = replace(effect, terminal=argument)
                self._places.setdefault(argument, rule.place)
            elif command == "more":
                effect = replace(effect, more=True)
            elif command in ("skip", "channel"):
                effect = replace(effect, skip=argument not in ("DEFAULT_TOKEN_CHANNEL", "0"))
            else:
                raise rule.place.error(f"has the unknown lexer command {command}")
        if effect.more:  # it makes no token, so there is none to hide
            return replace(effect, skip=False)
        if effect.skip:  # apart, since the parser may also get a token of this type
            self._places[f"__{name}_skipped"] = rule.place
            return replace(effect, terminal=f"__{name}_skipped")
        return effect

    def _add_terminals(self) -> None:
        lexer = self._lexer
        makers: dict[str, list[TokenRule]] = defaultdict(list)
        for rule in (rule for rule in self.lexer if not rule.more):
            makers[rule.terminal].append(rule)
        reserved: dict[str, dict[str, None]] = defaultdict(dict)
        order = {rule: number for number, rule in enumerate(self.lexer)}
        hidden = set()
        for rule, pattern in self._made.items():
            text, ignore_case = as_literal(pattern)
            rivals = [each for each in lexer.rivals(rule.mode, text or "") if not each.yields]
            if (
                text
                and rivals
                and not rule.yields
                and rivals[0].terminal != rule.terminal
                and not ignore_case
            ):
                hidden.add(rule)
            for loser in rivals[1:] if text and rivals[:1] == [rule] else ():
                if all(
                    each.mode == rule.mode and order[each] > order[rule] for each in makers[loser.terminal]
                ):
                    reserved[loser.terminal][rule.regex] = None
        spaced = {mode for mode in {r.mode for r in self.lexer} if _skips(lexer, mode)}
        for name, rules in makers.items():
            pattern = either(self._lead(rule.mode, ()) + self._made[rule] for rule in rules)
            terminal = terminal_of(
                pattern, immediate=not any(self._modes_before(r.mode) & spaced for r in rules)
            )
            if hidden.issuperset(rules):
                self._builder.avoided.append(name)
                self._builder.notes.append(
                    (self._places[name], "is never a token: an earlier rule takes its text")
                )
            elif terminal.literal is None and not self._lead(rules[0].mode, ()):
                terminal = replace(terminal, reserved=tuple(reserved[name]))
            self._builder.add_terminal(name, terminal, self._places[name])

    def _entering(self, mode: str) -> list[TokenRule]:
        moves = (("pushMode", mode), ("mode", mode))
        return [
            rule for rule in self._continued if rule.mode != mode and rule.moves and rule.moves[-1] in moves
        ]

    def _modes_before(self, mode: str) -> set[str]:
        return {mode, *(rule.mode for rule in self._entering(mode))}

    def _lead(self, mode: str, passed: tuple[str, ...]) -> Pattern:
        """What rules with the command `more` have matched when a token ends in this mode."""
        staying = [self._made[rule] for rule in self._continued if rule.mode == mode and not rule.moves]
        loop: Pattern = (Repeat(either(staying), 0, None, lazy=False),) if staying else ()
        entering = [rule for rule in self._entering(mode) if rule.mode not in passed]
        ways = [self._lead(rule.mode, (*passed, mode)) + self._made[rule] for rule in entering]
        if not ways:
            return loop
        is_entered_otherwise = not mode or any(
            not rule.more and mode in (to for _, to in rule.moves) for rule in self.lexer
        )
        return either([*ways, *[()] * is_entered_otherwise]) + loop


def _skips(lexer: Lexer, mode: str) -> bool:
    return any(rule.skip for space in " \n\t" for rule in lexer.rivals(mode, space)[:1])


def _only_text(rule: Rule) -> str | None:
    """The string by which a parser rule may name this token."""
    parts: Iterable[Node] = (part for part in rule.body.walk() if part.kind not in ("choice", "sequence"))
    matched = [part for part in parts if part.kind not in ("action", "predicate", "command", "argument")]
    return text_of(matched[0], rule.place) if [part.kind for part in matched] == ["text"] else None


def _command(node: Node) -> tuple[str, str] | None:
    """Older grammars write a command as an action that makes one call."""
    if node.kind == "command":
        return node.text[0].lower() + node.text[1:], node.parts[0].text
    call = _PLAIN_CALL.fullmatch(node.text) if node.kind == "action" else None
    return (
        (_COMMAND_OF_CALL[call[1].lower()], call[2]) if call and call[1].lower() in _COMMAND_OF_CALL else None
    )


def _is_unread_code(node: Node) -> bool:
    return node.kind == "action" and not _command(node)
