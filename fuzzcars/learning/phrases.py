"""Short parts of texts that the target accepted. Texts that are built from them tend to be accepted too."""

import math
import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from random import Random

from fuzzcars.grammar.parsing.tree import Tree

_MAX_LENGTH = 40
_PER_KIND = 30
_LIST = re.compile(r"[\[{][^,]+,[^,]+,[^,]+[\]}]")
"""Code that walks a list does next to nothing with the shortest ones, so longer ones are a kind apart."""


@dataclass
class _Kind:
    texts: list[tuple[int, str]] = field(default_factory=list)
    """Each with its number of tokens, the fewest first."""
    uses: int = 0
    successes: int = 0

    @property
    def odds(self) -> float:
        return (self.successes + 2) / (self.uses + 20) / math.sqrt(self.texts[0][0])


class Phrases:
    """They are kept by symbol and by kind, which is the first token's terminal. Kinds are much like types."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._kinds: dict[str, dict[str, _Kind]] = defaultdict(dict)

    def add(self, tree: Tree) -> None:
        tokens = tree.tokens()
        starts = [start for _, start, _ in tokens]
        for symbol, start, end in tree.nodes:
            if end - start <= _MAX_LENGTH:
                first = bisect_left(starts, start)
                kind = tokens[first][0] + " list" * bool(_LIST.fullmatch(tree.text, start, end))
                texts = self._kinds[symbol].setdefault(kind, _Kind()).texts
                if (entry := (bisect_left(starts, end) - first, tree.text[start:end])) not in texts:
                    insort(texts, entry, key=lambda entry: entry[0])
                    if len(texts) > _PER_KIND:
                        del texts[self._rng.randrange(_PER_KIND // 3, _PER_KIND)]

    def simplest(self, symbol: str, count: int = 1) -> list[str]:
        """The shortest few of each kind."""
        return [text for kind in self._kinds[symbol].values() for _, text in kind.texts[:count]]

    def any(self, symbol: str) -> str | None:
        """More often short than long, and of a kind that has been rewarded."""
        if not (kinds := list(self._kinds[symbol].values())):
            return None
        (kind,) = self._rng.choices(kinds, [kind.odds**2 for kind in kinds])
        kind.uses += 1
        return kind.texts[int(self._rng.random() ** 3 * len(kind.texts))][1]

    def varied(self, symbol: str) -> str:
        """Of any kind and any length alike. Empty if there is none."""
        kinds = list(self._kinds[symbol].values())
        return self._rng.choice(self._rng.choice(kinds).texts)[1] if kinds else ""

    def reward(self, symbol: str, texts: Collection[str]) -> None:
        for kind in self._kinds[symbol].values():
            kind.successes += any(text in texts for _, text in kind.texts)
