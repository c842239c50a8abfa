"""A first look at a target through its grammar: the shortest texts of every construct."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from fuzzcars.learning.language import Language
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.learning.words.places import Places
from fuzzcars.learning.words.slots import Slot, slots_of
from fuzzcars.mutation.derivation import Deriver

_TEXTS_READ = 4000
_TEXTS_RUN = 500
_SIZES = (0, 1, 2, 3, 4, 6)
_MAX_TOKENS = 14
_SLOTS_PER_SETTING = 2


@dataclass(frozen=True, order=True)
class _Entry:
    size: float
    length: int
    slot: Slot = field(compare=False)


def survey(
    language: Language, trials: Trials, places: Places, rng: Random, on_trial: Callable[[Trial], None]
) -> Steps:
    """Open the simplest slot of each kind, and run the simplest text of each shape."""
    shapes: dict[tuple[str, ...], str] = {}
    settings: dict[tuple[str, str, int], dict[str, _Entry]] = defaultdict(dict)
    for text in itertools.islice(_tiny_texts(language, rng), _TEXTS_READ):
        yield True
        if not (tree := language.tree(text)) or len(tokens := tree.tokens()) > _MAX_TOKENS:
            continue
        shape = tuple(token[0] for token in tokens)
        if shape in shapes and len(shapes[shape]) <= len(text) and language.names:
            continue
        shapes[shape] = text
        # Any name beside the slot's own may be undefined, and end the run before the word counts.
        size = len(shape) + sum(terminal in language.names for terminal in shape) / 2
        for slot in slots_of(tree, language):
            entry = _Entry(size, len(slot.before + slot.after), slot)
            # The shortest text may begin in a way that the target refuses, so keep other beginnings too.
            rivals = settings[slot.role, slot.follower, slot.arguments]
            rivals[shape[0]] = min(rivals.get(shape[0], entry), entry)

    links: dict[tuple[str, bool, int], Slot] = {}
    for entry in sorted(
        e for rivals in settings.values() for e in sorted(rivals.values())[:_SLOTS_PER_SETTING]
    ):
        places.add_plain(slot := entry.slot, entry.size)
        if slot.carrier and slot.arguments < 2:
            links.setdefault((slot.role, slot.follower == "(", slot.arguments), slot)
    for slot in links.values():
        places.add_link(slot)

    for text in _varied(shapes)[:_TEXTS_RUN]:
        on_trial(trials.run(text))
        yield True


def _tiny_texts(language: Language, rng: Random) -> Iterator[str]:
    deriver = Deriver(language.format, rng)
    routes = deriver.productions.routes()
    rng.shuffle(routes)
    for round_number in itertools.count():
        for route in routes:
            yield deriver.write(deriver.productions.body(route), rng.choice(_SIZES) if round_number else 0)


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
