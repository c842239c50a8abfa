"""Finding what must follow a word for the target to accept it, such as the arguments of a function."""

import re
from collections import deque
from collections.abc import Callable, Container, Iterator
from itertools import product
from random import Random
from typing import NamedTuple

from fuzzcars.learning.language import Language
from fuzzcars.learning.phrases import Phrases
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.learning.words.slots import MOST_ITEMS, ItemList, Items, Slot
from fuzzcars.mutation.tokens import is_quoted

_TRIES_BY_VISIT = (5, 10, 20, 30)
"""Every word gets a few tries before any gets many."""
_TRIES_EARNED = 4
_MOST_TRIES = 120
_REMEMBERED_LISTS = 200
_BRACKETS = re.compile(r"\s*\(((?:[^()]|\([^()]*\))*)\)")


class _Call(NamedTuple):
    slot: Slot
    word: str
    visit: int = 0
    best: Items = ()
    is_guess: bool = False


class Arguments:
    """Tries lists of phrases after a word. A list that served one word is tried early for the next."""

    def __init__(
        self,
        language: Language,
        phrases: Phrases,
        placed: Container[str],
        trials: Trials,
        rng: Random,
        on_find: Callable[[Trial, Slot, str], None],
        on_searched: Callable[[str, Slot, ItemList, Items, tuple[bool, int]], None],
    ) -> None:
        self._language = language
        self._phrases = phrases
        self._placed = placed
        self._trials = trials
        self._rng = rng
        self._on_find = on_find
        self._on_searched = on_searched
        self._fresh: deque[_Call] = deque()
        self._again: deque[_Call] = deque()
        self._known: set[tuple[str, str, bool]] = set()
        self._lists: dict[tuple[str, str], ItemList | None] = {}
        self._served: dict[str, deque[Items]] = {}

    def add(self, slot: Slot, word: str) -> None:
        self._queue(_Call(slot, word), self._fresh)

    def add_guess(self, slot: Slot, word: str) -> None:
        """A word that has shown nothing here, perhaps only for want of the right arguments."""
        self._queue(_Call(slot, word, is_guess=True), self._again)

    def _queue(self, call: _Call, calls: deque[_Call]) -> None:
        key = call.slot.before, call.word, call.is_guess
        is_name = not any(call.slot.token_parts) and call.slot.filled(call.word, self._language)
        if is_name and key not in self._known:
            self._known.add(key)
            calls.append(call)

    def steps(self) -> Steps:
        while True:
            calls = self._fresh or self._again
            yield bool(calls)
            if calls:
                yield from self._search(calls.popleft())

    def _search(self, call: _Call) -> Steps:
        slot, word, visit, best, is_guess = call
        if is_guess and word in self._placed:
            return
        if (slot.role, slot.after) not in self._lists:
            self._lists[slot.role, slot.after] = next(self._find_lists(slot, word), None)
        if not (shape := self._lists[slot.role, slot.after]):
            return
        served = self._served.setdefault(shape.item, deque(maxlen=_REMEMBERED_LISTS))
        has_paid = False
        tried: set[Items] = set()
        outcomes: set[tuple[bool, bool]] = set()
        tries, record = _TRIES_BY_VISIT[visit], (False, 0)
        plain = iter(self._plain_lists(shape, are_mixed=visit == 1))
        while len(tried) < min(tries, _MOST_TRIES) and (
            items := next(plain, None) or self._propose(shape, best, tried)
        ):
            tried.add(items)
            trial = self._trials.run(shape.after(slot, word, items))
            # The first string that is accepted is a slot for words, though it shows nothing itself.
            outcome = trial.accepted, any(map(is_quoted, items))
            if trial.novelty or (trial.accepted and outcome not in outcomes):
                self._on_find(trial, slot, word)
            outcomes.add(outcome)
            if trial.novelty:
                has_paid = True
                tries = max(tries, len(tried) + _TRIES_EARNED)
                served.extend([items] * trial.accepted)
                self._phrases.reward(shape.item, items)
            # Where nothing is accepted yet, the list that runs more code has probably got further.
            standing = trial.accepted, trial.features.bit_count()
            if standing > record or (trial.novelty and trial.accepted):
                best, record = items, standing
            yield True
        self._on_searched(word, slot, shape, best, record)
        if visit + 1 < len(_TRIES_BY_VISIT) and (not visit or has_paid or not (record[0] or is_guess)):
            self._again.append(_Call(slot, word, visit + 1, best, is_guess))

    def _plain_lists(self, shape: ItemList, are_mixed: bool) -> list[Items]:
        """A string is a slot for more words, so one is always tried. Chance seldom adds just a number."""
        texts = self._phrases.simplest(shape.item)
        strings, numbers = list(filter(is_quoted, texts))[:1], list(filter(str.isdigit, texts))[:1]
        mixed = [*product(strings, numbers), *product(numbers, strings)] if are_mixed else []
        return [*product(strings), *mixed]

    def _propose(self, shape: ItemList, best: Items, tried: set[Items]) -> Items | None:
        for _ in range(20):
            if (item := self._phrases.any(shape.item)) is None:
                return None
            choice, served = self._rng.random(), self._served[shape.item]
            if choice < 0.35 and served:
                items = self._rng.choice(served)
            elif choice < 0.55 or not best:
                items = (item,) * self._rng.choice((1, 2, 3))
            else:
                at = self._rng.randrange(len(best) + 1)
                items = (*best[:at], item, *best[at + 1 :])[:MOST_ITEMS]
            if items not in tried:
                return items
        return None

    def _find_lists(self, slot: Slot, word: str) -> Iterator[ItemList]:
        """The grammar's lists that fit right after the word, or within a bracket that opens there."""
        grammar = self._language.grammar
        repeated = dict.fromkeys(
            (symbols[-1], grammar.terminals[symbols[1]].literal if len(symbols) == 3 else " ")
            for rule, alternatives in grammar.rules.items()
            for symbols in alternatives
            if symbols[:1] == (rule,)
            and (len(symbols) == 2 or (len(symbols) == 3 and symbols[1] in grammar.terminals))
        )
        # The kind of item that takes the most kinds of phrase is the most general.
        ranked = sorted(repeated, key=lambda pair: (pair[1] != ",", -len(self._phrases.simplest(pair[0]))))
        brackets = _BRACKETS.match(slot.after)
        span = brackets.span(1) if brackets else (0, 0)
        for item, mark in ranked:
            samples = self._phrases.simplest(item)[:3]
            shape = ItemList(span, item, mark or " ", self._language.separator)
            texts = [shape.after(slot, word, (sample, sample)) for sample in samples]
            if texts and all(map(self._language.tree, texts)) and (brackets or mark == " "):
                unit = self._language.unit
                if not unit or item != unit.rule:
                    yield shape
