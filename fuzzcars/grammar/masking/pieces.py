"""A terminal as a small automaton of lexemes, for where one lexeme would lose texts or cannot be written.

Each piece is one character, or a whole run of the characters of words. The parser then chooses between
going on with the terminal and ending it, which llguidance's lexer would decide alone and for good.
"""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fuzzcars.grammar.automaton import Automaton, State
from fuzzcars.grammar.patterns import (
    ANY,
    END_OF_TEXT,
    Chars,
    Choice,
    Look,
    Part,
    Pattern,
    Repeat,
    all_parts,
    either,
    last_chars,
    parse,
    rewritten,
    size,
    width,
)

_MOST_STATES = 400
_MOST_THREADS = 20_000
_FEW_PARTS = 12
_MOST_PARTS_IN_A_RUN = 2000
_SHORT = 20
"""Python may take exponential time to match a longer text."""
_CONTROLS = Chars(((0, 32),))

_Graph = dict[int, dict[int, Chars]]


class Pieces(NamedTuple):
    """State 0 is the first."""

    steps: list[tuple[int, Pattern, int]]
    last: frozenset[int]


class Alphabet:
    """The characters in groups that none of some classes tells apart. A set of groups is an integer."""

    def __init__(self, classes: Iterable[Chars]) -> None:
        distinct = list(dict.fromkeys([ANY, *classes]))
        changes: dict[int, int] = defaultdict(int)
        for number, chars in enumerate(distinct):
            for low, high in chars.ranges:
                changes[low] ^= 1 << number
                changes[high + 1] ^= 1 << number
        groups: dict[int, list[tuple[int, int]]] = defaultdict(list)
        inside, edges = 0, sorted(changes)
        for low, after in itertools.pairwise(edges):
            inside ^= changes[low]
            groups[inside].append((low, after - 1))
        self._groups = list(groups.values())
        self.example = functools.cache(self._example)
        self.of = {
            chars: sum(1 << group for group, inside in enumerate(groups) if inside >> number & 1)
            for number, chars in enumerate(distinct)
        }

    def chars(self, groups: int) -> Chars:
        return Chars.of(pair for group in members(groups) for pair in self._groups[group])

    def _example(self, groups: int) -> str:
        return chr(self._groups[next(members(groups))][0][0])

    def divide(self, classes: Iterable[Chars]) -> list[int]:
        """Those of the groups that are in any of the classes, in as few sets as the classes allow."""
        blocks: list[int] = []
        for groups in dict.fromkeys(self.of[chars] for chars in classes):
            halves = [half for block in blocks for half in (block & groups, block & ~groups)]
            blocks = [block for block in (*halves, groups & ~sum(blocks)) if block]
        return blocks


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


@functools.lru_cache(1024)
def pieces_of(pattern: Pattern, word: Chars) -> Pieces:
    """They spell every text that the pattern matches, and may spell more."""
    graph, last = _graph(pattern) or _graph(_outline(pattern)) or ({}, set())
    if not word:
        steps = [(at, (chars,), to) for at in graph for to, chars in graph[at].items()]
        return Pieces(list(steps), frozenset(last))
    # No run follows another, so a state that a run has led to is a second state, with a number below 0.
    runs = {at: {to: chars & word for to, chars in row.items() if chars & word} for at, row in graph.items()}
    others = {
        at: {to: chars - word for to, chars in row.items() if chars - word} for at, row in graph.items()
    }
    stops = last | {at for at, row in others.items() if row}
    found: list[tuple[int, Pattern, int]] = []
    for at in (order := [0]):
        row: dict[int, Pattern] = {to: (chars,) for to, chars in others[max(at, ~at)].items()}
        if at >= 0:
            row |= {~to: run for to, run in _runs_from(at, runs, stops).items()}
        found += [(at, piece, to) for to, piece in row.items()]
        order += [to for to in row if to not in order]
    return Pieces(found, frozenset(at for at in order if max(at, ~at) in last))


@functools.cache
def text_cut_short(regex: str) -> str | None:
    """A text that it describes, but of which Python matches only the start, as `a|ab` does of "ab"."""
    parts = list(all_parts(parse(regex)))
    if not any(isinstance(part, Choice) for part in parts) or any(getattr(p, "lazy", False) for p in parts):
        return None
    graph, last = _graph(parse(regex)) or ({0: {}}, set())
    texts, compiled = {0: ""}, re.compile(regex)
    for at in (order := [0]):
        for to, chars in graph[at].items():
            text = texts[at] + chr((chars - _CONTROLS or chars).ranges[0][0])
            if (
                to in last
                and len(text) < _SHORT
                and compiled.fullmatch(text)
                and (found := compiled.match(text))
                and found[0] != text
            ):
                return text
            order += [to] * (to not in texts)
            texts.setdefault(to, text)
    return None


@functools.lru_cache(1024)
def _graph(pattern: Pattern) -> tuple[_Graph, set[int]] | None:
    """The automaton's steps that can lead to a match, and where it has one. None if it is too large."""
    # A match that a lookaround would have refused must not stop a lazy repeat.
    if any(isinstance(part, Look) and part != END_OF_TEXT for part in all_parts(pattern)):
        pattern = rewritten(pattern, _greedy)
    automaton = Automaton([pattern])
    alphabet = Alphabet(automaton.classes)
    states: list[State] = [automaton.start]
    numbers = {id(automaton.start): 0}
    graph: dict[int, dict[int, int]] = {}
    threads = 0
    for at, state in enumerate(states):
        graph[at] = defaultdict(int)
        for block in alphabet.divide(automaton.classes_at(state)):
            if (after := state[alphabet.example(block)]) is not None:
                states += [after] * (id(after) not in numbers)
                graph[at][numbers.setdefault(id(after), len(numbers))] |= block
        threads += len(state.threads)
        if len(states) > _MOST_STATES or threads > _MOST_THREADS:
            return None
    last = {at for at, state in enumerate(states) if state.accepts or getattr(state[""], "accepts", ())}
    useful = set(last)
    while more := {at for at, row in graph.items() if at not in useful and useful & row.keys()}:
        useful |= more
    same = _representatives(graph, last)
    merged: dict[int, dict[int, int]] = {at: defaultdict(int) for at in same.values()}
    for at, row in merged.items():
        for to in graph[at].keys() & useful:
            row[same[to]] |= graph[at][to]
    spelled = {at: {to: alphabet.chars(row[to]) for to in sorted(row)} for at, row in merged.items()}
    return spelled, last & merged.keys()


def _representatives(graph: dict[int, dict[int, int]], last: set[int]) -> dict[int, int]:
    """For each state, the first that has the same future."""
    same = {at: -1 - (at in last) for at in graph}
    while True:
        firsts: dict[object, int] = {}
        refined = {}
        for at, row in graph.items():
            future: dict[int, int] = defaultdict(int)
            for to, groups in row.items():
                future[same[to]] |= groups
            refined[at] = firsts.setdefault((same[at], frozenset(future.items())), at)
        if refined == same:
            return same
        same = refined


def _greedy(part: Part) -> Pattern:
    return (replace(part, lazy=False) if isinstance(part, Repeat) else part,)


def is_too_large(pattern: Pattern) -> bool:
    return size(pattern) > _FEW_PARTS and _graph(pattern) is None


def _any_of_its_characters(pattern: Pattern) -> Pattern:
    used = either((part,) for part in all_parts(pattern) if isinstance(part, Chars))
    return (Repeat(used, 1, None, lazy=False),)


def _outline(pattern: Pattern) -> Pattern:
    """How it starts and ends, with any of its characters between."""
    fixed = tuple(itertools.takewhile(lambda part: isinstance(part, Chars), pattern[:_FEW_PARTS]))
    rest = pattern[len(fixed) :]
    ending = (Repeat(_any_of_its_characters(rest), 0, 1, lazy=False), last_chars(rest))
    return fixed + (ending if width(rest)[0] else (Repeat(ending, 0, 1, lazy=False),))


def _runs_from(start: int, graph: _Graph, stops: set[int]) -> dict[int, Pattern]:
    """For each stop, the texts that lead there. The states between are taken out one by one."""
    inner = list(graph[start])
    for at in inner:
        inner += [to for to in graph[at] if to not in inner]
    # The way in is the state -1, and the way out at a stop is its number less 2, negated.
    ways: dict[int, dict[int, Pattern]] = {-1: {to: (chars,) for to, chars in graph[start].items()}}
    for at in inner:
        ways[at] = {to: (chars,) for to, chars in graph[at].items()} | ({-2 - at: ()} if at in stops else {})
    for gone in reversed(inner):
        onwards = ways.pop(gone)
        loop = (Repeat(onwards.pop(gone), 0, None, lazy=False),) if gone in onwards else ()
        for row in (row for row in ways.values() if gone in row):
            lead = row.pop(gone) + loop
            for to, rest in onwards.items():
                row[to] = either([row[to], lead + rest]) if to in row else lead + rest
                if size(row[to]) > _MOST_PARTS_IN_A_RUN:
                    used = tuple(chars for at in (start, *inner) for chars in graph[at].values())
                    return {at: _any_of_its_characters(used) for at in inner if at in stops}
    return {-2 - out: pattern for out, pattern in ways[-1].items()}
