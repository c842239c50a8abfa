"""A grammar in llguidance's dialect of Lark, from which token masks are computed.

The rules are rewritten on the way, since the two dialects read the same text differently:

- Ignored text becomes an explicit `gap` after each terminal. llguidance's own %ignore refuses it at both
  ends, and hides a terminal that a rule also uses.
- A terminal that ends in `\\b` or `(?![...])` bars some characters from coming next, which no lexeme can say.
  So each rule has a variant for what is barred where it starts and where it ends, and "SELECTa" has no parse.
- Only variants that can end are written, so that masks lead into no dead end.
- Alternatives share their common starts, which keeps the parser's rows short.
"""

from collections import defaultdict

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.lexemes import lexeme
from fuzzcars.grammar.patterns import Chars, Look, Pattern, PatternError, first_chars, parse, split_boundary

# Otherwise only one tokenisation of forced bytes is allowed, and samples are not exact.
HEADER = '%llguidance {"no_forcing": true}'

_Alternatives = frozenset[tuple[str, ...]]
_Node = str | _Alternatives
"""A symbol, or what remains of a rule's alternatives after a common start."""
_FREE = Chars()


def mask_grammar(bnf: Bnf, scannerless: bool = False) -> str:
    """With `scannerless`, a literal is matched a character at a time, so a longer one never hides it."""
    return _Writer(bnf, scannerless).write()


class _Writer:
    def __init__(self, bnf: Bnf, scannerless: bool) -> None:
        self._bnf = bnf
        self._scannerless = scannerless
        self._lexemes: dict[str, str] = {}
        self._spellings: dict[tuple[str, Chars], str | None] = {}
        self._branches: dict[_Node, list[tuple[str, _Alternatives] | None]] = {}
        self._variants: dict[tuple[_Node, Chars, Chars], str] = {}
        self._unwritten: list[tuple[_Node, Chars, Chars]] = []
        # For a node and what is barred before it: all that can be barred after it, in the order found.
        self._exits: dict[tuple[_Node, Chars], dict[Chars, None]] = {}
        self._readers: dict[tuple[_Node, Chars], dict[tuple[_Node, Chars], None]] = defaultdict(dict)
        self._stale: dict[tuple[_Node, Chars], None] = {}

    def write(self) -> str:
        start = self._bnf.start
        self._find_exits(start)
        if not self._exits[start, _FREE]:
            raise self._bnf.places[start].error(
                "holds no text, since its words may not touch", "Add white space to its rules, or %ignore it."
            )
        wholes = " | ".join(self._use(start, _FREE, after) for after in self._exits[start, _FREE])
        lines = [HEADER, f"start: {'gap? ' * bool(self._bnf.ignored)}({wholes})"]
        if self._bnf.ignored:
            lines += [f"gap: gap? ({' | '.join(map(self._spell_ignored, self._bnf.ignored))})"]
        while self._unwritten:
            lines.append(self._define(*self._unwritten.pop()))
        return "\n".join([*lines, *(f"{name}: {body}" for body, name in self._lexemes.items()), ""])

    def _find_exits(self, start: str) -> None:
        self._exits_of(start, _FREE, (start, _FREE))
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

    def _exits_of(self, node: _Node, before: Chars, reader: tuple[_Node, Chars]) -> dict[Chars, None]:
        """The exits known so far. The reader is looked at again when there are more."""
        key = (node, before)
        if key not in self._exits:
            self._exits[key] = {}
            if not isinstance(node, str) or node in self._bnf.rules:
                self._stale[key] = None
            elif self._spell(node, before):
                barred = split_boundary(parse(self._bnf.terminals[node].regex))[1]
                self._exits[key] = dict.fromkeys([barred, _FREE] if self._bnf.ignored else [barred])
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

    def _define(self, node: _Node, before: Chars, after: Chars) -> str:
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

    def _use(self, node: _Node, before: Chars, after: Chars) -> str:
        if node == {()}:
            return ""
        if isinstance(node, str) and node in self._bnf.terminals:
            if after or not self._bnf.ignored:
                gap = ""
            else:
                gap = " gap" if len(self._exits[node, before]) > 1 else " gap?"
            return f"{self._spell(node, before)}{gap}"
        key = (node, before, after)
        if key not in self._variants:
            self._variants[key] = f"r{len(self._variants)}"
            self._unwritten.append(key)
        return self._variants[key]

    def _spell(self, terminal: str, barred: Chars) -> str | None:
        """The lexemes of a terminal that starts with no barred character, or None if it must start so."""
        if (terminal, barred) not in self._spellings:
            try:
                pattern = split_boundary(parse(self._bnf.terminals[terminal].regex))[0]
                self._spellings[terminal, barred] = self._spell_pattern(pattern, barred)
            except PatternError as error:
                raise error.at(self._bnf.places[terminal]) from None
        return self._spellings[terminal, barred]

    def _spell_pattern(self, pattern: Pattern, barred: Chars) -> str | None:
        first = first_chars(pattern)
        if not first - barred:
            return None
        if first - barred != first:
            pattern = (Look((barred,), ahead=True, negated=True), *pattern)
        bodies = [lexeme((part,)) for part in pattern] if self._scannerless else [lexeme(pattern)]
        return " ".join(self._lexemes.setdefault(body, f"T{len(self._lexemes)}") for body in bodies)

    def _spell_ignored(self, terminal: str) -> str:
        spelling = self._spell(terminal, _FREE)
        if not spelling or split_boundary(parse(self._bnf.terminals[terminal].regex))[1]:
            raise PatternError("a lookahead at the end of ignored text").at(self._bnf.places[terminal])
        return spelling
