"""What a mutator remembers of the inputs it has met, in bounded space and within a budget for parsing."""

import re
import time
from collections import OrderedDict, deque
from collections.abc import Container
from dataclasses import dataclass
from random import Random

from fuzzcars.formats.hints import MAX_UNIT_LENGTH
from fuzzcars.grammar.grammar import Grammar
from fuzzcars.grammar.parsing.tree import Node, Tree

MAX_WEIGHT = 300_000
"""What all remembered pieces may weigh together. A node weighs 1, which is about 100 bytes."""
STOCK_PER_SYMBOL = 400

_PIECE_WEIGHT = 8
_INTACT_PIECES = 1024
_MAX_FRAGMENT_LENGTH = 200
_FIRST_PARSING_SECONDS = 0.3
_PARSING_SECONDS_PER_MUTATION = 40e-6
_RECOGNITION_TRIES = 4
_INSIDE_A_WORD = re.compile(r"\w\w")


@dataclass(slots=True)
class Piece:
    """One unit of an input. Many inputs share it, so it is parsed once for all of them."""

    text: str
    mutations: int = 0
    tree: Tree | None = None
    is_broken: bool = False
    sites: tuple[tuple[int, ...], ...] = ()
    """For each symbol that may be edited, the numbers of its nodes."""
    units: list[str] | None = None
    """Its parts, if it has been cut as a whole input."""

    @property
    def wear(self) -> float:
        """About how much work it will have taken after one more mutation. Long pieces take more."""
        return (self.mutations + 1) * (1 + len(self.text) / 100)

    @property
    def weight(self) -> int:
        return _PIECE_WEIGHT + len(self.text) // 50 + (len(self.tree.nodes) if self.tree else 0)


class Memory:
    def __init__(self, grammar: Grammar, rng: Random) -> None:
        self._grammar = grammar
        self.editable: Container[str] = ()
        """The symbols whose nodes are sites for edits."""
        self._rng = rng
        self._pieces: OrderedDict[str, Piece] = OrderedDict()
        self._parsing_seconds = _FIRST_PARSING_SECONDS
        self.weight = 0
        self.stock: dict[str, list[str]] = {}
        """For each symbol, a sample of the texts that it has had."""
        self.intact: deque[str] = deque(maxlen=_INTACT_PIECES)
        """The latest pieces that parsed."""

    def piece(self, text: str) -> Piece:
        piece = self._pieces.get(text)
        if piece is None:
            piece = self._pieces[text] = Piece(text)
            self.weight += piece.weight
            while self.weight > MAX_WEIGHT and len(self._pieces) > 1:
                self.weight -= self._pieces.popitem(last=False)[1].weight
        else:
            self._pieces.move_to_end(text)
        return piece

    def earn_parsing_time(self) -> None:
        self._parsing_seconds = min(
            self._parsing_seconds + _PARSING_SECONDS_PER_MUTATION, _FIRST_PARSING_SECONDS
        )

    def parsed(self, text: str) -> Piece:
        """The piece, with a tree unless the time for parsing is spent for now."""
        piece = self.piece(text)
        if piece.tree is None and self._parsing_seconds > 0:
            started = time.process_time()
            self.weight -= piece.weight
            self._analyse(piece)
            self.weight += piece.weight
            self._parsing_seconds -= time.process_time() - started
        return piece

    def _analyse(self, piece: Piece) -> None:
        spans = self._grammar.spans(piece.text) if len(piece.text) <= MAX_UNIT_LENGTH else None
        tree = piece.tree = Tree(piece.text, spans or self._recognise(piece.text))
        piece.is_broken = spans is None
        sites: dict[str, list[int]] = {}
        for number, node in enumerate(tree.nodes):
            if node[0] in self.editable:
                sites.setdefault(node[0], []).append(number)
        piece.sites = tuple(map(tuple, sites.values()))
        if spans:
            self.intact.append(piece.text)
            for symbol, numbers in sites.items():
                self._keep(symbol, tree.text_of(tree.nodes[numbers[int(self._rng.random() * len(numbers))]]))

    def _keep(self, symbol: str, fragment: str) -> None:
        if len(fragment) > _MAX_FRAGMENT_LENGTH or fragment in self.stock.get(symbol, ()):
            return
        texts = self.stock.setdefault(symbol, [])
        if len(texts) < STOCK_PER_SYMBOL:
            texts.append(fragment)
        else:
            texts[self._rng.randrange(STOCK_PER_SYMBOL)] = fragment

    def _recognise(self, text: str) -> list[Node]:
        """Spans for a text that does not parse: where fragments of texts that did parse stand in it."""
        found = set()
        for symbol, texts in self.stock.items():
            for fragment in texts[:_RECOGNITION_TRIES] + texts[-_RECOGNITION_TRIES:]:
                start = text.find(fragment)
                end = start + len(fragment)
                if (
                    start >= 0
                    and not (start and _INSIDE_A_WORD.match(text, start - 1))
                    and not _INSIDE_A_WORD.match(text, end - 1)
                ):
                    found.add((symbol, start, end))
        return sorted(found)
