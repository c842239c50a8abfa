"""A grammar in llguidance's dialect of Lark, from which token masks are computed.

The rules are rewritten on the way, since the two dialects read the same text differently:

- Ignored text becomes an explicit `gap` after each terminal. llguidance's own %ignore refuses it at both
  ends, and hides a terminal that a rule also uses.
- Each rule has a variant for each pair of edges (see edges.py) at which it can start and end. That is why
  "SELECTa" has no parse.
- Only variants that can end are written, so that masks lead into no dead end.
- Alternatives share their common starts, which keeps the parser's rows short.
"""

from collections import defaultdict
from typing import NamedTuple

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.masking.edges import FREE, Edge, Lexicon
from fuzzcars.grammar.masking.gaps import Gaps, optional

# Otherwise only one tokenisation of forced bytes is allowed, and samples are not exact.
HEADER = '%llguidance {"no_forcing": true}'

_Alternatives = frozenset[tuple[str, ...]]
_Node = str | _Alternatives
"""A symbol, or what remains of a rule's alternatives after a common start."""


class MaskGrammar(NamedTuple):
    text: str
    """Empty if there is no text that a model could write."""
    is_exact: bool
    """Otherwise it allows more than the grammar does, and a finished text has to be checked."""
    in_pieces: tuple[str, ...] = ()


def mask_grammar(bnf: Bnf) -> MaskGrammar:
    lexicon = Lexicon(bnf)
    is_exact = not (lexicon.pieces or bnf.lexer)
    return MaskGrammar(_Writer(bnf, lexicon).write(), is_exact, tuple(lexicon.pieces))


class _Writer:
    def __init__(self, bnf: Bnf, lexicon: Lexicon) -> None:
        self._bnf = bnf
        self._lexicon = lexicon
        self._gaps = Gaps(bnf, lexicon)
        self._branches: dict[_Node, list[tuple[str, _Alternatives] | None]] = {}
        self._variants: dict[tuple[_Node, Edge, Edge], str] = {}
        self._unwritten: list[tuple[_Node, Edge, Edge]] = []
        # For a node and the edge before it: the edges that can follow it, in the order found.
        self._exits: dict[tuple[_Node, Edge], dict[Edge, None]] = {}
        self._readers: dict[tuple[_Node, Edge], dict[tuple[_Node, Edge], None]] = defaultdict(dict)
        self._stale: dict[tuple[_Node, Edge], None] = {}

    def write(self) -> str:
        start = self._bnf.start
        self._find_exits(start)
        if not self._exits[start, FREE]:
            return ""
        wholes = " | ".join(self._use(start, FREE, after) for after in self._exits[start, FREE])
        lines = [HEADER, f"start: {optional(self._gaps.at_start())} ({wholes})"]
        while self._unwritten:
            lines.append(self._define(*self._unwritten.pop()))
        lines += [f"{name}: {body}" for body, name in self._lexicon.lexemes.items()]
        return "\n".join(lines + self._gaps.rules + self._lexicon.rules)

    def _find_exits(self, start: str) -> None:
        self._exits_of(start, FREE, (start, FREE))
        while self._stale:
            key, _ = self._stale.popitem()
            node, before = key
            exits = dict(self._exits[key])
            for branch in self._split(node):
                if branch is None:
                    exits[before] = None
                    continue
                for between in self._exits_of(branch[0], before, key):
                    exits |= self._exits_of(branch[1], between, key)
            if len(exits) > len(self._exits[key]):
                self._exits[key] = exits
                self._stale |= self._readers[key]

    def _exits_of(self, node: _Node, before: Edge, reader: tuple[_Node, Edge]) -> dict[Edge, None]:
        """The exits known so far. The reader is looked at again when there are more."""
        key = (node, before)
        if key not in self._exits:
            self._exits[key] = {}
            if not isinstance(node, str) or node in self._bnf.rules:
                self._stale[key] = None
            elif spellings := self._lexicon.of(node, before):
                self._exits[key] = dict.fromkeys([*spellings, FREE] if self._gaps.after(node) else spellings)
        self._readers[key][reader] = None
        return self._exits[key]

    def _split(self, node: _Node) -> list[tuple[str, _Alternatives] | None]:
        """Each first symbol with all that may follow it, and None for an empty alternative."""
        if node not in self._branches:
            alternatives = sorted(self._bnf.rules[node] if isinstance(node, str) else node)
            rests = defaultdict(set)
            for alternative in filter(None, alternatives):
                rests[alternative[0]].add(alternative[1:])
            self._branches[node] = [(first, frozenset(rest)) for first, rest in rests.items()]
            if () in alternatives:
                self._branches[node].append(None)
        return self._branches[node]

    def _define(self, node: _Node, before: Edge, after: Edge) -> str:
        alternatives = []
        for branch in self._split(node):
            if branch is None:
                alternatives += ['""'] * (before == after)
                continue
            first, rest = branch
            alternatives += [
                f"{self._use(first, before, between)} {self._use(rest, between, after)}"
                for between in self._exits[first, before]
                if after in self._exits[rest, between]
            ]
        return f"{self._variants[node, before, after]}: {' | '.join(alternatives)}"

    def _use(self, node: _Node, before: Edge, after: Edge) -> str:
        if node == frozenset([()]):
            return ""
        if isinstance(node, str) and node in self._bnf.terminals:
            spellings = self._lexicon.of(node, before)
            if after != FREE or not (gap := self._gaps.after(node)):
                return spellings[after]
            spaced = (f"{each} {gap}{'?' * (edge == FREE)}" for edge, each in spellings.items())
            return f"({' | '.join(spaced)})"
        key = (node, before, after)
        if key not in self._variants:
            self._variants[key] = f"r{len(self._variants)}"
            self._unwritten.append(key)
        return self._variants[key]
