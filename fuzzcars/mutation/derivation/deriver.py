"""Expanding symbols at random, within a budget of tokens."""

import functools
import itertools
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random

from fuzzcars.formats import Format
from fuzzcars.grammar.octets import to_bytes, to_text
from fuzzcars.mutation.derivation.productions import Choice, Item, Productions, Symbols, text_cost
from fuzzcars.mutation.names import Names

Stock = Mapping[str, Sequence[str]]
"""Finished texts for some symbols."""

_SIZE = 150
_STEPS_PER_TOKEN = 30
_STOCK_SHARE = 0.5
_SECONDS_TO_MATCH = 3.0


class Deriver:
    """A derivation has at most `size` tokens more than the shortest possible, which bounds its depth too."""

    def __init__(self, format: Format, rng: Random) -> None:
        self._format = format
        self._grammar = format.grammar
        self._rng = rng
        self.productions = Productions(format.grammar, format.hints)

    def derive(self, symbol: str | None = None, size: int = _SIZE, stock: Stock | None = None) -> str:
        """A text of a rule or terminal, the start rule by default. Its names are not bound."""
        return self.write([self.productions.choice(symbol or self._grammar.start)], size, stock)

    def sample(self) -> str | None:
        """One attempt at a whole text. Every second one takes the next of all the grammar's alternatives."""
        if self._instance:  # its rules are those of all JSON, so hardly any derivation would fit
            return self._instance()
        text = self.write(self.productions.body(next(self._plans)))
        text = to_text(data := to_bytes(self._names.rebind(text, "", self._rng)))
        try:
            is_held = self._grammar.matches(data, _SECONDS_TO_MATCH) and self._grammar.check.complete(text)
        except TimeoutError:  # one text with countless parses must not end the run, as shorter ones will do
            return None
        return text if is_held else None

    def write(self, items: Iterable[Item], size: int = _SIZE, stock: Stock | None = None) -> str:
        """Expand the items from left to right. Symbols below them may take a text from the stock."""
        random, separator = self._rng.random, self.productions.separator
        stack = list(items)[::-1]
        written: list[str] = []
        gap = ""
        spare, steps = size + 0.5, 0
        while stack:
            item = stack.pop()
            if type(item) is Choice:
                if steps and stock and item.symbol in stock and random() < _STOCK_SHARE:
                    texts = stock[item.symbol]
                    stack.append(text := texts[int(random() * len(texts))])
                    spare -= text_cost(text) - 1
                    continue
                steps += 1
                affordable = bisect(item.extras, spare if spare > 0.5 else 0.5)
                if steps > _STEPS_PER_TOKEN * (size + 10):  # rules that expand without writing anything
                    affordable = 1
                chosen = bisect(item.odds, random() * item.odds[affordable - 1], 0, affordable - 1)
                spare -= item.extras[chosen]
                stack += item.bodies[chosen]
            elif item is None:
                gap = ""
            else:
                written += gap, item if type(item) is str else item.spell(self._rng)  # type: ignore[union-attr]
                gap = separator
        return "".join(written)

    @functools.cached_property
    def _instance(self) -> Callable[[], str | None] | None:
        if not self._grammar.schema:
            return None
        from fuzzcars.mutation.derivation.instances import Instances  # jsonschema takes a while to import

        return Instances(self._grammar.schema, self.derive, self._rng).sample

    @functools.cached_property
    def _names(self) -> Names:
        return Names(self._format)

    @functools.cached_property
    def _plans(self) -> Iterator[Symbols]:
        routes = self.productions.routes()
        self._rng.shuffle(routes)
        return itertools.cycle(plan for route in routes for plan in ((self._grammar.start,), route))
