"""The sure way from a text to its spans: Earley's algorithm, for any grammar, within a budget of steps.

As Aycock and Horspool showed, all dotted alternatives that began at one place and have read the same symbols
can move as one state. States are made as texts reach them, so a large grammar costs nothing in advance.
"""

import heapq
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from fuzzcars.grammar.bnf import Bnf, Span
from fuzzcars.grammar.neighbours import END, Neighbours

Token = tuple[str, int, int]
Tokens = Callable[[int], list[Token]]
"""All tokens that may be the next after a position. The last one of a text is `END`."""

_STEPS_BETWEEN_LOOKS_AT_THE_CLOCK = 2000

_Item = tuple["_State", int, int, int, Any, str, Any]
"""A state and the position where it began. Then where its text starts and ends, the item that it was one
step before, the symbol that it then passed, and that symbol's own last item, or its start for a terminal."""


class _State:
    __slots__ = ("completes", "dots", "expects", "moves", "predicts")

    def __init__(self) -> None:
        self.dots: dict[str, list[int]] = {}
        """For each symbol that may come next, the dots after it."""
        self.moves: dict[str, _State] = {}
        self.completes: list[tuple[str, int]] = []
        """Rules, each with the terminals that can follow it."""
        self.expects = 0
        self.predicts: _State | None = None


class EarleyParser:
    def __init__(self, bnf: Bnf) -> None:
        self._start = bnf.start
        self._neighbours = Neighbours(bnf)
        # A dot is a number. It stands before a symbol, or else at the end of one of a rule's alternatives.
        self._before: list[str | None] = [bnf.start, END, None]
        self._ends: dict[int, str] = {}
        self._beginnings: dict[str, list[int]] = defaultdict(list)
        for name, alternatives in bnf.rules.items():
            for alternative in alternatives:
                self._beginnings[name].append(len(self._before))
                self._before += (*alternative, None)
                self._ends[len(self._before) - 1] = name
        self._states: dict[frozenset[int], _State] = {}
        self._predictions: dict[frozenset[str], _State] = {}
        self._first = self._state([0])

    def parse(self, tokens: Tokens, max_steps: int, deadline: float = math.inf) -> list[Span] | None:
        """Raises TimeoutError once the steps are spent, or `time.monotonic()` has passed the deadline."""
        arrived: dict[int, list[_Item]] = {0: [(self._first, 0, 0, 0, None, "", None)]}
        charts: dict[int, list[_Item]] = {}
        positions, steps, next_look = [0], 0, 0
        bits = self._neighbours.bits
        while positions:
            position = heapq.heappop(positions)
            ahead = 0
            for terminal, _, _ in (following := tokens(position)):
                ahead |= bits.get(terminal, 0)
            steps += self._close(arrived.pop(position), position, ahead, charts)
            if steps > next_look:
                if steps > max_steps or time.monotonic() > deadline:
                    raise TimeoutError
                next_look = steps + _STEPS_BETWEEN_LOOKS_AT_THE_CLOCK
            for terminal, start, end in following:
                for item in charts[position]:
                    if terminal not in (state := item[0]).dots:
                        continue
                    if terminal == END:
                        return _spans(item) or [Span(self._start, 0, 0)]
                    if end not in arrived:
                        arrived[end] = []
                        heapq.heappush(positions, end)
                    after = state.moves.get(terminal) or self._move(state, terminal)
                    first = item[2] if item[4] else start
                    arrived[end].append((after, item[1], first, end, item, terminal, start))
        return None

    def _close(self, agenda: list[_Item], position: int, ahead: int, charts: dict[int, list[_Item]]) -> int:
        """Complete and predict rules, as far as the next tokens bear them out. Returns the steps taken."""
        chart: list[_Item] = []
        seen: set[tuple[_State | str, int]] = set()
        steps = 0
        for item in agenda:
            state, origin = item[0], item[1]
            if (state, origin) in seen:  # only an item's first cause is kept, so causes form no cycle
                continue
            seen.add((state, origin))
            if state.expects & ahead:
                chart.append(item)
                if (new := state.predicts) and new.expects & ahead and (new, position) not in seen:
                    seen.add((new, position))
                    chart.append((new, position, position, position, None, "", None))
            for rule, followers in state.completes:
                if followers & ahead and (rule, origin) not in seen:
                    seen.add((rule, origin))
                    steps += len(charts[origin])
                    for parent in charts[origin]:
                        if rule in (before := parent[0]).dots:
                            after = before.moves.get(rule) or self._move(before, rule)
                            first = parent[2] if parent[4] else item[2]
                            agenda.append((after, parent[1], first, position, parent, rule, item))
        charts[position] = chart
        return steps // 4 + len(agenda)

    def _move(self, state: _State, symbol: str) -> _State:
        state.moves[symbol] = after = self._state(state.dots[symbol])
        return after

    def _state(self, dots: Iterable[int]) -> _State:
        if (key := frozenset(dots)) not in self._states:
            state = self._states[key] = _State()
            ended = dict.fromkeys(self._place(state, dot) for dot in sorted(key))
            state.completes = [(rule, self._neighbours.follow[rule]) for rule in ended if rule]
            state.predicts = self._prediction(frozenset(state.dots.keys() & self._beginnings.keys()))
        return self._states[key]

    def _prediction(self, rules: frozenset[str]) -> _State | None:
        """It completes nothing, since a dot passes over a rule that can be empty without waiting for it."""
        if rules and rules not in self._predictions:
            state = self._predictions[rules] = _State()
            wanted = set(rules)
            done: set[str] = set()
            while wanted:
                for dot in (dot for rule in wanted for dot in self._beginnings[rule]):
                    self._place(state, dot)
                done |= wanted
                wanted = (state.dots.keys() & self._beginnings.keys()) - done
        return self._predictions.get(rules)

    def _place(self, state: _State, dot: int) -> str | None:
        """Put a dot in the state. Returns its rule if nothing more need be read for it."""
        while (symbol := self._before[dot]) is not None:
            dot += 1
            if symbol not in state.dots:
                state.dots[symbol] = []
                state.expects |= self._neighbours.first[symbol]
            state.dots[symbol].append(dot)
            if symbol not in self._neighbours.nullable:
                return None
        return self._ends.get(dot)


def _spans(whole: _Item) -> list[Span]:
    """Walks the causes from right to left. Rules that matched no text are left out."""
    backwards: list[Span] = []
    stack = [whole]
    while stack:
        _, _, _, end, before, symbol, child = stack.pop()
        if before is None:
            continue
        stack.append(before)
        if type(child) is int:
            backwards.append(Span(symbol, child, end))
        else:
            backwards.append(Span(symbol, child[2], end))
            stack.append(child)
    return backwards[::-1]
