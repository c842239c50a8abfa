"""A first look at a target through its grammar: the shortest texts of every construct."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from fuzzcars.grammar.parsing.tree import Tree
from fuzzcars.learning.language import Language
from fuzzcars.learning.lessons import Lessons
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.learning.words.slots import NONSENSE, Slot, slots_of
from fuzzcars.mutation.derivation import Deriver

_TEXTS_READ = 3000
_TEXTS_RUN = 500
_SIZES = (0, 1, 2, 3, 4, 6)
_MAX_TOKENS = 14
_SLOTS_PER_SETTING = 2


@dataclass(frozen=True, order=True)
class _Entry:
    size: float
    length: int
    slot: Slot = field(compare=False)


class Survey:
    """Runs the simplest text of each shape, and opens the simplest slot of each kind."""

    def __init__(self, language: Language, trials: Trials, lessons: Lessons, rng: Random) -> None:
        self._language = language
        self._trials = trials
        self._lessons = lessons
        self._rng = rng
        self._shapes: dict[tuple[str, ...], str] = {}
        self._settings: dict[tuple[str, str, int], dict[str, _Entry]] = defaultdict(dict)

    def steps(self, on_trial: Callable[[Trial], None]) -> Steps:
        for text in itertools.islice(self._tiny_texts(), _TEXTS_READ):
            self._read(text)
            yield True
        for text in _varied(self._shapes)[:_TEXTS_RUN]:
            on_trial(self._trials.run(text))
            yield True
        entries: list[_Entry] = []
        for rivals in self._settings.values():
            entries += map(self._simplified, sorted(rivals.values())[:_SLOTS_PER_SETTING])
            yield True
        links: dict[tuple[str, bool, int], Slot] = {}
        for entry in sorted(entries):
            self._lessons.places.add_plain(slot := entry.slot, entry.size)
            if slot.carrier and slot.arguments < 2:
                links.setdefault((slot.role, slot.follower == "(", slot.arguments), slot)
        for slot in links.values():
            self._lessons.places.add_link(slot)

    def _tiny_texts(self) -> Iterator[str]:
        deriver = Deriver(self._language.format, self._rng)
        routes = deriver.productions.routes()
        self._rng.shuffle(routes)
        for round_number in itertools.count():
            for route in routes:
                size = self._rng.choice(_SIZES) if round_number else 0
                yield deriver.write(deriver.productions.body(route), size)

    def _read(self, text: str) -> None:
        if not (tree := self._language.tree(text)) or len(tokens := tree.tokens()) > _MAX_TOKENS:
            return
        shape = tuple(token[0] for token in tokens)
        # In a language with no names, one token can be a whole construct, so each spelling counts.
        if shape in self._shapes and len(self._shapes[shape]) <= len(text) and self._language.names:
            return
        self._shapes[shape] = text
        for entry in self._entries(tree):
            # The shortest text may begin in a way that the target refuses, so keep other beginnings too.
            rivals = self._settings[entry.slot.role, entry.slot.follower, entry.slot.arguments]
            rivals[shape[0]] = min(rivals.get(shape[0], entry), entry)

    def _entries(self, tree: Tree) -> Iterator[_Entry]:
        # Any name beside the slot's own may be undefined, and end the run before the word counts.
        size = sum(1.5 if token[0] in self._language.names else 1 for token in tree.tokens())
        for slot in slots_of(tree, self._language):
            yield _Entry(size, len(slot.before + slot.after), slot)

    def _simplified(self, entry: _Entry) -> _Entry:
        """With a plain value, such as a number, for each part around the slot that can be one."""
        slot, gap = entry.slot, self._language.separator
        if not (tree := self._language.tree(slot.before + NONSENSE + slot.after)):
            return entry
        text, position, slot_start = "", 0, len(slot.before)
        for symbol, start, end in tree.nodes:
            is_beside = end <= len(slot.before) or start >= len(slot.before + NONSENSE)
            if start >= position and is_beside and (value := self._plain_value(symbol)):
                text += tree.text[position:start] + value + gap * (tree.text[end : end + 1] == ".")
                position = end
                slot_start = len(text) - end + len(slot.before) if start < len(slot.before) else slot_start
        simpler = self._language.tree(text + tree.text[position:])
        same = (e for e in self._entries(simpler) if len(e.slot.before) == slot_start) if simpler else ()
        return min([entry, *(other for other in same if other.slot.role == slot.role)])

    def _plain_value(self, symbol: str) -> str | None:
        is_rule = symbol in self._language.grammar.rules
        return (
            min(filter(str.isdigit, self._lessons.phrases.simplest(symbol, 5)), default=None)
            if is_rule
            else None
        )


def _varied(shapes: dict[tuple[str, ...], str]) -> list[str]:
    """Shortest first, and first of all those that bring a new pair of neighbouring tokens."""
    seen: set[tuple[str, str]] = set()
    first: list[str] = []
    rest: list[str] = []
    for shape in sorted(shapes, key=len):
        pairs = set(itertools.pairwise(("", *shape)))
        (rest if pairs <= seen else first).append(shapes[shape])
        seen |= pairs
    return first + rest
