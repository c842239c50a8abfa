"""Which terminals can start a symbol, and which can follow it."""

from collections import defaultdict

from fuzzcars.grammar.bnf import Bnf, nullable_rules

END = "$END"


class Neighbours:
    """Sets of terminals are integers, with the bit `bits[terminal]` for each."""

    def __init__(self, bnf: Bnf) -> None:
        self.bits = {name: 1 << number for number, name in enumerate((*bnf.terminals, END))}
        self.nullable = nullable_rules(bnf.rules)
        starts: dict[str, set[str]] = defaultdict(set)
        for name, alternatives in bnf.rules.items():
            for alternative in alternatives:
                for symbol in alternative:
                    starts[symbol].add(name)
                    if symbol not in self.nullable:
                        break
        self.first = _spread(dict.fromkeys(bnf.rules, 0) | self.bits, starts)
        self.follow = self._find_followers(bnf)

    def _find_followers(self, bnf: Bnf) -> dict[str, int]:
        follow = dict.fromkeys(self.first, 0) | {bnf.start: self.bits[END]}
        ends: dict[str, set[str]] = defaultdict(set)
        for name, alternatives in bnf.rules.items():
            for alternative in alternatives:
                after, is_last = 0, True
                for symbol in reversed(alternative):
                    follow[symbol] |= after
                    if is_last:
                        ends[name].add(symbol)
                    if symbol not in self.nullable:
                        after, is_last = 0, False
                    after |= self.first[symbol]
        return _spread(follow, ends)


def _spread(sets: dict[str, int], heirs: dict[str, set[str]]) -> dict[str, int]:
    """Add each set to those of its heirs, until none grows."""
    pending = dict.fromkeys(sets)
    while pending:
        batch, pending = pending, {}
        for name in batch:
            for heir in heirs.get(name, ()):
                if (grown := sets[heir] | sets[name]) != sets[heir]:
                    sets[heir], pending[heir] = grown, None
    return sets
