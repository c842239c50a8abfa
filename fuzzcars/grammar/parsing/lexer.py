"""Tokens as ANTLR's and tree-sitter's lexers make them: by the longest match, whatever the parser expects."""

from collections import defaultdict

from fuzzcars.grammar.automaton import Automaton, State
from fuzzcars.grammar.bnf import TokenRule
from fuzzcars.grammar.neighbours import END
from fuzzcars.grammar.parsing.earley import Token, Tokens
from fuzzcars.grammar.patterns import parse

_Modes = tuple[str, ...]
"""A stack, whose top is the present mode."""
_MOST_STACKS = 16
"""At one position. Only guesses give more than one, and they could double the number at every token."""
_MOST_EMPTY_MATCHES = 50


class Lexer:
    def __init__(self, rules: tuple[TokenRule, ...]) -> None:
        self._rules = rules
        automaton = Automaton([parse(rule.regex) for rule in rules])
        numbers: dict[str, list[int]] = defaultdict(list)
        self._modes_of: dict[str, dict[str, None]] = defaultdict(dict)
        for number, rule in enumerate(rules):
            numbers[rule.mode].append(number)
            self._modes_of[rule.terminal][rule.mode] = None
        self._starts = {mode: automaton.start_of(each) for mode, each in numbers.items()}
        self._continued_from = [rule.mode for rule in rules if rule.more]

    def tokens(self, text: str) -> Tokens:
        stacks: dict[int, dict[_Modes, None]] = defaultdict(dict, {0: {("",): None}})
        return lambda position: self._next(text, position, stacks)

    def spells(self, terminal: str, text: str) -> bool:
        modes = dict.fromkeys([*self._modes_of.get(terminal, ()), *self._continued_from])
        stacks: dict[int, dict[_Modes, None]] = defaultdict(dict, {0: {(mode,): None for mode in modes}})
        return (terminal, 0, len(text)) in self._next(text, 0, stacks, with_skipped=True)

    def rivals(self, mode: str, text: str) -> list[TokenRule]:
        """The rules that match all of the text, the one that wins first."""
        found = self._accepting(mode, text, 0)
        return [
            self._rules[number] for state, end in found[-1:] if end == len(text) for number in state.accepts
        ]

    def _next(
        self, text: str, position: int, stacks: dict[int, dict[_Modes, None]], with_skipped: bool = False
    ) -> list[Token]:
        found: list[Token] = []
        pending = [(position, position, modes) for modes in stacks.pop(position, ())][:_MOST_STACKS]
        seen, empty_matches = set(pending), 0
        for start, at, modes in pending:
            if start == len(text):
                found.append((END, start, start))
                continue
            for rule, end in self._matches(modes[-1], text, at):
                if rule.immediate and start > position:
                    continue
                after = _moved(modes, rule) if rule.moves else modes
                if end > start and not rule.more and (with_skipped or not rule.skip):
                    found.append((rule.terminal, start, end))
                    stacks[end][after] = None
                elif (step := (start if rule.more else end, end, after)) not in seen:
                    seen.add(step)
                    empty_matches += end == at
                    pending += [step] * (empty_matches < _MOST_EMPTY_MATCHES)
        return found

    def _matches(self, mode: str, text: str, start: int) -> list[tuple[TokenRule, int]]:
        """The best match, and after one that yields the next best of another rule."""
        found: dict[int, tuple[TokenRule, int]] = {}
        longest: dict[str, int] = {}
        for state, end in reversed(self._accepting(mode, text, start)):
            for number in state.accepts:
                rule = self._rules[number]
                if not rule.yields:
                    return [*found.values(), (rule, end)]
                longest.setdefault(rule.terminal, end)
                if longest.get(rule.gives_way_to, end) == end:
                    found.setdefault(number, (rule, end))
        return list(found.values())

    def _accepting(self, mode: str, text: str, start: int) -> list[tuple[State, int]]:
        """The states in which a rule has matched, each with the end of its match."""
        if (state := self._starts.get(mode)) is None:
            return []
        found = [(state, start)] if state.accepts else []
        for at in range(start, len(text)):
            if (state := state[text[at]]) is None:
                return found
            if state.accepts:
                found.append((state, at + 1))
        if (last := state[""]) is not None and last.accepts:
            found.append((last, len(text)))
        return found


def _moved(modes: _Modes, rule: TokenRule) -> _Modes:
    for move, mode in rule.moves:
        if move == "popMode":
            modes = modes[:-1] or ("",)
        else:
            modes = (*modes, mode) if move == "pushMode" else (*modes[:-1], mode)
    return modes
