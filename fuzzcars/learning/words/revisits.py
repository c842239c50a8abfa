"""Longer searches for the arguments of words that work, and still have much uncovered code behind them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from fuzzcars.learning.phrases import Phrases
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.learning.words.slots import MOST_ITEMS, ItemList, Items, Slot
from fuzzcars.mutation.tokens import is_quoted

_PLACES_OF_A_WORD = 3
_TRIES = 60
"""Each find earns as many again."""
_MOST_TRIES = 400


@dataclass
class _Call:
    slot: Slot
    shape: ItemList
    standing: tuple[bool, int]
    """Whether it was accepted, and how many edges it took."""
    lists: list[Items]
    """The best one, and those that have reached new code since."""
    visits: int = 0


class Revisits:
    def __init__(
        self, phrases: Phrases, trials: Trials, rng: Random, on_find: Callable[[Trial, Slot, str], None]
    ) -> None:
        self._phrases, self._trials, self._rng, self._on_find = phrases, trials, rng, on_find
        self._calls: dict[str, dict[str, _Call]] = defaultdict(dict)
        """For each word, its best call after each beginning."""
        self._planned: dict[str, Sequence[str]] = {}
        self._failures: dict[str, int] = defaultdict(int)
        self._rests: dict[str, int] = defaultdict(int)

    def know(self, word: str, slot: Slot, shape: ItemList, best: Items, standing: tuple[bool, int]) -> None:
        calls = self._calls[word]
        if slot.before not in calls or standing > calls[slot.before].standing:
            calls[slot.before] = _Call(slot, shape, standing, [best])
        if len(calls) > _PLACES_OF_A_WORD:
            del calls[min(calls, key=lambda before: calls[before].standing)]

    def plan(self, word: str, strings: Sequence[str]) -> None:
        """`strings` are worth trying as its arguments. Each failure doubles the wait for a search."""
        self._rests[word] -= 1
        if self._calls[word] and self._rests[word] < 0:
            self._planned[word] = strings

    def steps(self) -> Steps:
        while True:
            yield bool(self._planned)
            if word := next(iter(self._planned), None):
                earned = self._trials.earned
                for call in list(self._calls[word].values()):
                    yield from self._search(word, call, self._planned[word])
                del self._planned[word]
                self._failures[word] = 0 if self._trials.earned > earned else self._failures[word] + 1
                self._rests[word] = 2 ** self._failures[word]

    def _search(self, word: str, call: _Call, strings: Sequence[str]) -> Steps:
        tried: set[str] = set()
        allowed = _TRIES
        for tries, (slot, items) in enumerate(self._proposals(call, strings)):
            if tries >= min(allowed, _MOST_TRIES):
                break
            if (text := call.shape.after(slot, word, items)) not in tried:
                tried.add(text)
                trial = self._trials.run(text)
                if trial.died:  # its neighbours would too, each at the cost of many trials
                    break
                if trial.gain or (trial.accepted and not call.standing[0]):
                    allowed += _TRIES
                    call.lists += [items] * (3 if trial.accepted else 1)
                    if trial.accepted:
                        call.slot, call.standing = slot, (True, trial.features.bit_count())
                    self._on_find(trial, slot, word)
            yield True
        call.visits += 1

    def _proposals(self, call: _Call, strings: Sequence[str]) -> Iterator[tuple[Slot, Items]]:
        """At first each kind of phrase as the carrier and as the first item, and then any changes."""
        rng, phrases, symbol = self._rng, self._phrases, call.shape.item
        quotes = [text[0] for text in phrases.simplest(symbol) if is_quoted(text)][-1:]
        quoted = [f"{quote}{text}{quote}" for quote in quotes for text in strings]
        if call.visits % 3 == 0:
            for carrier in phrases.simplest(call.slot.carrier[0]) if call.slot.carrier else ():
                yield call.slot.carried_by(carrier), call.lists[-1]
            for item in [*phrases.simplest(symbol), *quoted[:12]]:
                yield call.slot, (item, *call.lists[-1][1:])
        while True:
            slot, items = call.slot, rng.choice(call.lists)
            for _ in range(rng.choice((1, 1, 2))):
                item = rng.choice(quoted) if quoted and rng.random() < 0.4 else phrases.varied(symbol)
                at = int(rng.random() ** 1.5 * (len(items) + 1))
                rest = items[at + 1 :] if rng.random() < 0.7 else ()
                items = (*items[:at], item, *rest)[:MOST_ITEMS]
            if slot.carrier and rng.random() < 0.2:
                slot = slot.carried_by(phrases.varied(slot.carrier[0]))
            yield slot, items
