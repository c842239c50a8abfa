"""The fast way from a text to its spans: Lark's LALR table, driven without building a tree.

Conflicts in the table are settled by guessing. A parse that is found is right, but one may be missed.
"""

import time
from typing import Any

import msgspec
from lark.common import ParserConf
from lark.grammar import NonTerminal, Rule, RuleOptions
from lark.grammar import Terminal as LarkTerminal
from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

from fuzzcars.grammar.bnf import Bnf, Span
from fuzzcars.grammar.cache import cached
from fuzzcars.grammar.neighbours import END
from fuzzcars.grammar.parsing.scanner import Candidates, Scanner

# A guess in a cyclic grammar can reduce for ever.
_MAX_SPANS_PER_CHARACTER = 100


class _Table(msgspec.Struct, frozen=True):
    actions: list[dict[str, int]]
    """For each state and symbol: the next state, or ~n to reduce by `reductions[n]`."""
    reductions: list[tuple[str, int]]
    """A rule, and the length of one of its alternatives."""
    first_state: int
    last_state: int


def _build_table(bnf: Bnf) -> _Table:
    rules: list[Rule] = []
    for name, alternatives in bnf.rules.items():
        for alternative in alternatives:
            symbols = [NonTerminal(s) if s in bnf.rules else LarkTerminal(s) for s in alternative]
            # With distinct priorities Lark settles every conflict: by shifting, or for the earlier rule.
            rules.append(Rule(NonTerminal(name), symbols, options=RuleOptions(priority=-len(rules))))
    analyzer = LALR_Analyzer(ParserConf(rules, {}, [bnf.start]))
    analyzer.compute_lalr()
    table: Any = analyzer.parse_table  # its states are numbers, whatever Lark declares
    numbers = {rule: number for number, rule in enumerate(rules)}
    return _Table(
        [
            {str(symbol): to if kind is Shift else ~numbers[to] for symbol, (kind, to) in row.items()}
            for _, row in sorted(table.states.items())
        ],
        [(rule.origin.name, len(rule.expansion)) for rule in rules],
        table.start_states[bnf.start],
        table.end_states[bnf.start],
    )


class LalrParser:
    def __init__(self, bnf: Bnf, scanner: Scanner) -> None:
        self._table = cached((bnf.start, bnf.rules), _Table, lambda: _build_table(bnf))
        self._scanner = scanner
        self._candidates: list[dict[str, Candidates]] = [{} for _ in self._table.actions]

    def parse(self, text: str, deadline: float) -> list[Span] | None:
        """Raises TimeoutError once `time.monotonic()` has passed the deadline."""
        actions, reductions = self._table.actions, self._table.reductions
        states, starts = [self._table.first_state], [0]
        spans: list[Span] = []
        max_spans = _MAX_SPANS_PER_CHARACTER * (len(text) + 1)
        done = 0
        while token := self._next_token(text, done, states[-1]):
            if time.monotonic() > deadline:
                raise TimeoutError
            terminal, start, _ = token
            if terminal not in actions[states[-1]]:
                return None
            while (action := actions[states[-1]].get(terminal)) is not None and action < 0:
                rule, length = reductions[~action]
                if length == 0:
                    starts.append(start)
                elif length > 1:
                    del starts[1 - length :]
                del states[len(states) - length :]
                states.append(actions[states[-1]][rule])
                spans.append(Span(rule, min(starts[-1], done), done))
                if terminal == END and states[-1] == self._table.last_state:
                    return spans
                if len(spans) > max_spans:
                    return None
            if action is None:
                continue  # LALR merges states, so it expected too much. The reductions have narrowed that.
            states.append(action)
            starts.append(start)
            spans.append(token)
            done = token.end
        return None

    def _next_token(self, text: str, start: int, state: int) -> Span | None:
        """The longest of the terminals that the state expects, after any ignored text."""
        expected, known = self._table.actions[state], self._candidates[state]
        while start < len(text):
            character = text[start]
            if character not in known:
                known[character] = self._scanner.candidates(character, expected)
            longest, end = "", start
            for terminal, match in known[character]:
                if (found := match(text, start)) and found.end() > end:
                    longest, end = terminal, found.end()
            if not longest:
                return None
            if longest in expected:
                return Span(longest, start, end)
            start = end
        return Span(END, start, start)
