"""A scene is one prompt, with the openers that are tried under it and the seeds that it is to fill."""

import heapq
import itertools
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fuzzcars.core.records.seeding import Prompt
from fuzzcars.mutation.names import Names
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.seeding.openers import Opener
from fuzzcars.seeding.words import words

_LONGEST_SHOWN_EXAMPLE = 300
_CANDIDATE_EXAMPLES = 6


@dataclass(eq=False)
class Scene:
    setup: str
    prompt: Prompt
    openers: Sequence[Opener]
    seeds: int


class ScenePlanner:
    def __init__(
        self, catalogue: Catalogue, example_parts: Sequence[str], names: Names, rng: random.Random
    ) -> None:
        self._catalogue = catalogue
        self._names = names
        self._rng = rng
        self._setups = rng.sample(catalogue.setups, len(catalogue.setups))
        self._examples = {part: words(part) for part in example_parts if len(part) <= _LONGEST_SHOWN_EXAMPLE}
        frequency = Counter(word for found in self._examples.values() for word in found)
        self._rarity = {word: math.log(1 + len(self._examples) / count) for word, count in frequency.items()}

    def plan(self, openers: Sequence[Opener], seeds: int) -> list[Scene]:
        """Share out the openers and the seeds. Neighbouring openers stay together."""
        count = min(seeds, math.ceil(len(openers) / self._catalogue.recipe.openers_per_prompt))
        scenes = []
        for index in range(count):
            first, last = seeds * index // count, seeds * (index + 1) // count
            own = openers[len(openers) * first // seeds : len(openers) * last // seeds]
            self._setups.append(setup := self._setups.pop(0))
            scenes.append(Scene(setup, self._prompt(setup, own), own, last - first))
        return scenes

    def _prompt(self, setup: str, openers: Sequence[Opener]) -> Prompt:
        """A small model writes well only what it has just seen, so show examples like the openers."""
        recipe, check = self._catalogue.recipe, self._catalogue.check_after(setup)
        shown: list[str] = []
        for opener in self._spread(openers, recipe.shown_examples):
            alike = self._most_like(opener.text)
            if setup:
                alike = [self._names.rebind(example, setup, self._rng) for example in alike]
            shown += itertools.islice(
                (text for text in alike if text not in shown and check.complete(text)), 1
            )
        if recipe.lead_in is None:
            return Prompt(recipe.message, examples=tuple(shown))
        return Prompt(recipe.message, lead_in=recipe.lead_in + setup + "".join(f"{part}\n" for part in shown))

    def _spread(self, openers: Sequence[Opener], count: int) -> list[Opener]:
        """One from each of `count` equal stretches."""
        return [openers[int((index + self._rng.random()) * len(openers) / count)] for index in range(count)]

    def _most_like(self, opener: str) -> list[str]:
        wanted = sorted(words(opener))

        def likeness(example: str) -> float:
            shared = sum(self._rarity[word] for word in wanted if word in self._examples[example])
            return (shared + self._rng.random()) / math.sqrt(len(example) + 200)

        return heapq.nlargest(_CANDIDATE_EXAMPLES, self._examples, key=likeness)
