"""The ignored text that may follow each terminal.

A lexer's modes matter here. One mode may skip any text up to the end of a line, and were that allowed in
every gap, masks would refuse nothing, and every text would have countless parses.
"""

from collections import defaultdict

from fuzzcars.grammar.bnf import Bnf, TokenRule
from fuzzcars.grammar.masking.edges import FREE, Lexicon
from fuzzcars.grammar.patterns import parse, width

_Modes = frozenset[str]
"""Those that the lexer may be in."""
_FIRST: _Modes = frozenset([""])


class Gaps:
    """Each gap is a rule that matches one or more ignored tokens."""

    def __init__(self, bnf: Bnf, lexicon: Lexicon) -> None:
        self.rules: list[str] = []
        self._spellings = {name: lexicon.of(name, FREE).values() for name in bnf.ignored}
        self._names: dict[_Modes, str] = {}
        self._makers: dict[str, list[TokenRule]] = defaultdict(list)
        for rule in bnf.lexer:
            self._makers[rule.terminal] += [rule] * (not rule.more)
        self._unseen = [r for r in bnf.lexer if r.moves and (r.more or not width(parse(r.regex))[0])]
        pushing = (rule for rule in bnf.lexer if any(move == "pushMode" for move, _ in rule.moves))
        self._beneath = _FIRST.union(*({r.mode, *(to for _, to in r.moves[:-1])} for r in pushing))

    def at_start(self) -> str:
        """The name of the gap, or nothing if no text is ignored there."""
        return self._gap(_FIRST)

    def after(self, terminal: str) -> str:
        return self._gap(self._modes_after(terminal))

    def _gap(self, modes: _Modes) -> str:
        if modes not in self._names:
            ending = self._with_unseen_moves(modes)
            ways: dict[_Modes, list[str]] = defaultdict(list)
            for name, spellings in self._spellings.items():
                makers = self._makers[name]
                if spellings and (not makers or any(rule.mode in ending for rule in makers)):
                    ways[self._modes_after(name)] += spellings
            self._names[modes] = gap = f"gap{len(self._names)}" if ways else ""
            stay = " | ".join(ways.pop(modes, ()))
            leave = " | ".join(f"({' | '.join(each)}) {optional(self._gap(to))}" for to, each in ways.items())
            if stay and leave:
                self.rules.append(f"{gap}: ({stay})+ | ({stay})* ({leave})")
            elif gap:
                self.rules.append(f"{gap}: {leave or f'{gap}? ({stay})'}")
        return self._names[modes]

    def _modes_after(self, terminal: str) -> _Modes:
        return frozenset().union(*map(self._moved, self._makers[terminal])) or _FIRST

    def _moved(self, rule: TokenRule) -> _Modes:
        move, mode = rule.moves[-1] if rule.moves else ("mode", rule.mode)
        return self._beneath if move == "popMode" else frozenset([mode])

    def _with_unseen_moves(self, modes: _Modes) -> _Modes:
        """A rule with `more`, or one that matches no text, changes the mode before a token ends."""
        wider = modes.union(*(self._moved(rule) for rule in self._unseen if rule.mode in modes))
        return modes if wider == modes else self._with_unseen_moves(wider)


def optional(gap: str) -> str:
    return gap and f"{gap}?"
