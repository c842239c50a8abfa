"""The ways to change one node of a tree so that the text stays in the grammar."""

import functools
from collections import Counter
from collections.abc import Callable
from random import Random

from fuzzcars.grammar.parsing.tree import Tree
from fuzzcars.mutation.derivation import Deriver, Stock
from fuzzcars.mutation.derivation.productions import Item, Symbols
from fuzzcars.mutation.tokens import TokenEditor

_SIZES = (1, 2, 4, 6, 12)
_REMEMBERED_SHAPES = 4096
_REPEATS = (2, 2, 2, 2, 3, 3, 4, 8, 20, 70, 300)
_MAX_REPEATED_LENGTH = 700


class Editor:
    """Each edit gives a node's new text, or None where it does not apply."""

    def __init__(self, deriver: Deriver, tokens: TokenEditor, stock: Stock, rng: Random) -> None:
        self._tokens = tokens
        self._deriver = deriver
        self._productions = deriver.productions
        self._stock = stock
        self._rng = rng
        self._neighbours = functools.lru_cache(_REMEMBERED_SHAPES)(self._find_neighbours)
        weights: dict[Callable[[Tree, int], str | None], int] = {
            self.derive: 6,
            self.splice: 6,
            self.respell: 12,
            self.reshape: 6,
            self.wrap: 3,
            self.join: 4,
            self.unwrap: 1,
            self.repeat: 1,
        }
        self._edits = list(Counter(weights).elements())

    def edit(self, tree: Tree, number: int) -> str | None:
        return self._edits[int(self._rng.random() * len(self._edits))](tree, number)

    def derive(self, tree: Tree, number: int) -> str:
        return self._deriver.derive(tree.nodes[number][0], self._rng.choice(_SIZES), self._stock)

    def splice(self, tree: Tree, number: int) -> str | None:
        """Take the text from a node of the same symbol in any input."""
        texts = self._stock.get(tree.nodes[number][0])
        return self._rng.choice(texts) if texts else None

    def respell(self, tree: Tree, number: int) -> str | None:
        node = tree.nodes[number]
        is_token = not self._productions.alternatives(node[0])
        return self._tokens.respell(node[0], tree.text_of(node)) if is_token else None

    def reshape(self, tree: Tree, number: int) -> str | None:
        """Move to a similar alternative and keep the children that fit it: insert, delete or swap a part."""
        children = tree.children(number)
        neighbours = self._neighbours(tree.nodes[number][0], tuple(child[0] for child in children))
        if not neighbours:
            return None
        items: list[Item] = []
        for symbol in self._rng.choice(neighbours):
            kept = next((child for child in children if child[0] == symbol), None)
            if kept:
                children.remove(kept)
                items.append(tree.text_of(kept))
            else:
                items += self._productions.body([symbol])
        return self._deriver.write(items, self._rng.choice(_SIZES), self._stock)

    def wrap(self, tree: Tree, number: int) -> str | None:
        """Put the node inside a new one of its own symbol: one more operator, or one more item of a list."""
        node = tree.nodes[number]
        symbol = node[0]
        recursive = [symbols for symbols in self._productions.alternatives(symbol) if symbol in symbols]
        if not recursive:
            return None
        symbols, body = self._rng.choice(recursive), self._productions.body
        hole = symbols.index(symbol)
        items = (*body(symbols[:hole]), tree.text_of(node), *body(symbols[hole + 1 :]))
        return self._deriver.write(items, self._rng.choice(_SIZES), self._stock)

    def join(self, tree: Tree, number: int) -> str | None:
        """Put a list from any input before or after this one."""
        node = tree.nodes[number]
        if not self._is_list(node[0]):
            return None
        other = self.splice(tree, number) if self._rng.random() < 0.6 else None
        parts = [tree.text_of(node), other or self.derive(tree, number)]
        self._rng.shuffle(parts)
        return self._productions.separator.join(parts)

    def unwrap(self, tree: Tree, number: int) -> str | None:
        nested = tree.nested(number)
        return tree.text_of(self._rng.choice(nested)) if nested else None

    def repeat(self, tree: Tree, number: int) -> str | None:
        """Repeat what lies between a node and one of its kind within it: long lists and deep nesting."""
        _, start, end = tree.nodes[number]
        nested = tree.nested(number)
        separator = self._productions.separator
        if nested:
            inner = self._rng.choice(nested)
            head, core, tail = tree.text[start : inner[1]], tree.text_of(inner), tree.text[inner[2] : end]
        elif self._is_list(tree.nodes[number][0]):
            head, core, tail = "", tree.text[start:end], separator + tree.text[start:end]
        else:
            return None
        times = min(self._rng.choice(_REPEATS), _MAX_REPEATED_LENGTH // len(head + tail) + 1)
        return head * times + core + tail * times

    def _is_list(self, rule: str) -> bool:
        """Is this `rule: item | rule item`, so that two of its texts make a third?"""
        alternatives = self._productions.alternatives(rule)
        return bool(alternatives) and all(
            a[:1] == (rule,) or (rule, *a) in alternatives for a in alternatives
        )

    def _find_neighbours(self, rule: str, present: Symbols) -> list[Symbols]:
        """The alternatives that share a symbol with the present one and differ from it least."""
        have = Counter(present)
        distances = {
            symbols: max((have - wanted).total(), (wanted - have).total())
            for symbols in self._productions.alternatives(rule)
            if symbols != present and (wanted := Counter(symbols)) & have
        }
        reach = min(distances.values(), default=0) + 1
        return [symbols for symbols, distance in distances.items() if distance <= reach]
