"""Many patterns as one deterministic automaton, whose states are made as texts reach them.

A lazy repeat stops as soon as its pattern has matched, as in ANTLR. A lookahead of one character is obeyed,
and any other lookaround is passed over, so the automaton may match more than the patterns do.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fuzzcars.grammar.patterns import END_OF_TEXT, Chars, Choice, Look, Part, Pattern, Repeat, width

_LONGEST_COUNTED = 300
"""A counted repeat of more characters than this is taken for one with no count."""


class _Node(NamedTuple):
    pattern: int
    next: list[int]
    """The preferred one first. There is none where the pattern has matched."""
    reads: Chars | None = None
    sees: Look | None = None
    lazy: bool = False


_Thread = tuple[int, bool]
"""A node, and whether the way to it led through a lazy repeat."""
_Reached = list[tuple[_Node, bool]]


class State(dict[str, "State | None"]):
    """From a character to the next state, or to None where no pattern goes on. "" is the end of the text."""

    __slots__ = ("_automaton", "accepts", "alive", "reached", "threads")

    def __init__(self, automaton: "Automaton", threads: tuple[_Thread, ...], reached: _Reached) -> None:
        self._automaton = automaton
        self.threads = threads
        self.reached = reached
        """Whatever the next character is, with the lookaheads on the way."""
        nodes = [node for node, _ in reached if not node.sees]
        self.accepts = tuple(dict.fromkeys(node.pattern for node in nodes if not node.next))
        """The patterns that have matched, by their numbers and in order."""
        self.alive = frozenset(node.pattern for node in nodes)

    def __missing__(self, character: str) -> "State | None":
        self[character] = after = self._automaton.step(self, character)
        return after


class Automaton:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._nodes: list[_Node] = []
        self._states: dict[tuple[_Thread, ...], State] = {}
        self._classes_at: dict[int, list[Chars]] = {}
        self._entries = [
            self._sequence(pattern, number, self._add(_Node(number, [])))
            for number, pattern in enumerate(patterns)
        ]
        self._looks_ahead = any(node.sees for node in self._nodes)
        self.start = self.start_of(range(len(patterns)))

    def start_of(self, patterns: Iterable[int]) -> State:
        return self._state(tuple((self._entries[number], False) for number in patterns))

    @property
    def classes(self) -> set[Chars]:
        """All that it tells characters apart by."""
        seen = (part for node in self._nodes if node.sees for part in node.sees.body)
        return {part for part in (*(node.reads for node in self._nodes), *seen) if isinstance(part, Chars)}

    def classes_at(self, state: State) -> list[Chars]:
        if id(state) not in self._classes_at:
            parts = (node.sees.body[0] if node.sees else node.reads for node, _ in state.reached)
            self._classes_at[id(state)] = [part for part in dict.fromkeys(parts) if isinstance(part, Chars)]
        return self._classes_at[id(state)]

    def step(self, state: State, character: str) -> State | None:
        reached = state.reached
        if self._looks_ahead and any(node.sees for node, _ in reached):
            reached = self._closure(state.threads, character)
        if not character:
            return State(self, (), [(node, lazy) for node, lazy in reached if not node.next])
        threads = [(node.next[0], lazy) for node, lazy in reached if node.reads and character in node.reads]
        return self._state(tuple(dict.fromkeys(threads))) if threads else None

    def _state(self, threads: tuple[_Thread, ...]) -> State:
        if (state := self._states.get(threads)) is None:
            state = self._states[threads] = State(self, threads, self._closure(threads, None))
        return state

    def _closure(self, threads: Sequence[_Thread], ahead: str | None) -> _Reached:
        """The nodes that read, look or accept next, the preferred first. `ahead` is None if unknown."""
        found, seen, matched = [], set(), set()
        stack = list(reversed(threads))
        while stack:
            if (thread := stack.pop()) in seen:
                continue
            seen.add(thread)
            node, lazy = self._nodes[thread[0]], thread[1]
            if not node.next:
                found.append((node, lazy))
                matched.add(node.pattern)
            elif node.reads is not None:
                found += [(node, lazy)] * (not lazy or node.pattern not in matched)
            else:
                found += [(node, lazy)] * bool(node.sees)
                if not node.sees or _passes(node.sees, ahead):
                    stack += [(after, lazy or node.lazy) for after in reversed(node.next)]
        return found

    def _add(self, node: _Node) -> int:
        self._nodes.append(node)
        return len(self._nodes) - 1

    def _sequence(self, pattern: Pattern, number: int, after: int) -> int:
        for part in reversed(pattern):
            after = self._part(part, number, after)
        return after

    def _part(self, part: Part, number: int, after: int) -> int:
        match part:
            case Chars():
                return self._add(_Node(number, [after], reads=part))
            case Choice(options):
                return self._add(_Node(number, [self._sequence(each, number, after) for each in options]))
            case Look((Chars(),), ahead=True):
                return self._add(_Node(number, [after], sees=part))
            case Repeat():
                return self._repeat(part, number, after)
        return after

    def _repeat(self, repeat: Repeat, number: int, after: int) -> int:
        least, most, entry = repeat.least, repeat.most, after
        if (copies := most or least) > 1 and copies * max(width(repeat.body)[0], 1) > _LONGEST_COUNTED:
            least, most = min(least, 1), None
        for _ in range(1 if most is None else most - least):
            fork = self._add(_Node(number, ways := [after], lazy=repeat.lazy))
            body = self._sequence(repeat.body, number, fork if most is None else entry)
            ways.insert(repeat.lazy, body)
            entry = fork
            if most is None and least:  # the loop's body serves as the last of those that must be there
                entry, least = body, least - 1
        for _ in range(least):
            entry = self._sequence(repeat.body, number, entry)
        return entry


def _passes(look: Look, ahead: str | None) -> bool:
    if ahead is None:
        return look != END_OF_TEXT
    (chars,) = look.body
    return (isinstance(chars, Chars) and bool(ahead) and ahead in chars) != look.negated
