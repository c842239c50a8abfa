"""The sure way from a text to its spans: Earley's algorithm, for any grammar, within a budget of steps."""

import heapq
import time
from collections import defaultdict

from fuzzcars.grammar.bnf import Bnf, Span
from fuzzcars.grammar.parsing.scanner import Scanner

MAX_STEPS = 200_000

_Item = tuple[str, tuple[str, ...], int]
"""A rule, the symbols that it still needs, and the position where it began."""
_Cause = tuple[int, _Item, _Item | Span | None] | None
"""Where an item was one step before, as what, and the rule or terminal that it then passed, if any."""


def parse(bnf: Bnf, scanner: Scanner, text: str, deadline: float) -> list[Span] | None:
    """Raises TimeoutError once the steps are spent, or `time.monotonic()` has passed the deadline."""
    return _Chart(bnf, scanner, text).parse(deadline)


class _Chart:
    def __init__(self, bnf: Bnf, scanner: Scanner, text: str) -> None:
        self._bnf = bnf
        self._scanner = scanner
        self._text = text
        self._steps = 0
        # Only an item's first cause is kept, so that causes form one tree and no cycle.
        self._items: dict[int, dict[_Item, _Cause]] = {0: {("", (bnf.start,), 0): None}}
        self._waiting: dict[int, dict[str, list[_Item]]] = {}
        self._positions = [0]

    def parse(self, deadline: float) -> list[Span] | None:
        while self._positions:
            if time.monotonic() > deadline:
                raise TimeoutError
            position = heapq.heappop(self._positions)
            self._close(position)
            if position < len(self._text):
                self._scan(position)
        whole: _Item = ("", (), 0)
        return self._spans(whole) if whole in self._items.get(len(self._text), ()) else None

    def _add(self, position: int, item: _Item, cause: _Cause) -> bool:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TimeoutError
        if position not in self._items:
            self._items[position] = {}
            heapq.heappush(self._positions, position)
        if item in self._items[position]:
            return False
        self._items[position][item] = cause
        return True

    def _close(self, position: int) -> None:
        """Predict and complete rules until nothing new turns up."""
        waiting = self._waiting[position] = defaultdict(list)
        empty: dict[str, _Item] = {}
        agenda = list(self._items[position])
        for item in agenda:
            rule, needs, origin = item
            found: list[tuple[_Item, _Cause]] = []
            if not needs:
                if origin == position:
                    empty.setdefault(rule, item)
                found = [(_advance(parent), (origin, parent, item)) for parent in self._waiting[origin][rule]]
            else:
                if not waiting[needs[0]]:
                    found = [((needs[0], each, position), None) for each in self._bnf.rules.get(needs[0], ())]
                waiting[needs[0]].append(item)
                if needs[0] in empty:
                    found.append((_advance(item), (position, item, empty[needs[0]])))
            agenda += [new for new, cause in found if self._add(position, new, cause)]

    def _scan(self, position: int) -> None:
        waiting = self._waiting[position]
        for terminal, match in dict(self._scanner.candidates(self._text[position], waiting)).items():
            if not (found := match(self._text, position)):
                continue
            for item in waiting.get(terminal, ()):
                self._add(found.end(), _advance(item), (position, item, Span(terminal, *found.span())))
            if terminal in self._bnf.ignored:
                for item in self._items[position]:
                    rule, needs, _ = item
                    if needs[0] in self._bnf.terminals if needs else not rule:
                        self._add(found.end(), item, (position, item, None))

    def _spans(self, whole: _Item) -> list[Span]:
        """Walk the causes from right to left, then give each rule the extent of its terminals."""
        backwards: list[Span | str | None] = []  # a terminal, the end of a rule, or None for its start
        stack = [(len(self._text), whole)]
        while stack:
            position, item = stack.pop()
            cause = self._items[position][item]
            if cause is None:
                backwards.append(None)
                continue
            stack.append(cause[:2])
            if isinstance(passed := cause[2], Span):
                backwards.append(passed)
            elif passed:
                backwards.append(passed[0])
                stack.append((position, passed))
        spans: list[Span] = []
        terminals: list[Span] = []
        opened: list[int] = []
        for event in reversed(backwards):
            if event is None:
                opened.append(len(terminals))
            elif isinstance(event, Span):
                terminals.append(event)
                spans.append(event)
            else:
                first, end = opened.pop(), terminals[-1].end if terminals else 0
                spans.append(Span(event, terminals[first].start if first < len(terminals) else end, end))
        return spans


def _advance(item: _Item) -> _Item:
    return item[0], item[1][1:], item[2]
