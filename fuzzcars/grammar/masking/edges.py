"""Terminals that look at their neighbours, as `/\\bif\\b/` does.

No lexeme can see past its own text. So what one terminal demands of the next, or must tell it, is carried
between them as an `Edge`, and each terminal has its own spellings for each edge that it can meet.
"""

from collections import defaultdict
from typing import NamedTuple

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.masking.conflicts import find_pieces
from fuzzcars.grammar.masking.lexemes import PatternError, lexeme
from fuzzcars.grammar.masking.pieces import Pieces, text_cut_short
from fuzzcars.grammar.patterns import (
    ANY_TEXT,
    SURROGATES,
    Chars,
    Choice,
    Look,
    Pattern,
    all_parts,
    first_chars,
    last_chars,
    parse,
    rewritten,
    split_boundary,
    split_opening,
)


class Edge(NamedTuple):
    """A point between two terminals."""

    barred: Chars
    """What may not come next."""
    after_word: bool
    """The character before it is one that a terminal's opening `\\b` refuses."""


FREE = Edge(Chars(), after_word=False)

_ASCII = Chars(((0, 0x7F),))


class Lexicon:
    """The lexemes that spell a grammar's terminals, made as they are asked for."""

    def __init__(self, bnf: Bnf) -> None:
        self.lexemes: dict[str, str] = {}
        """From the body of each lexeme in use to its name."""
        self.rules: list[str] = []
        """Those that put terminals together from pieces."""
        self._bnf = bnf
        self._known: dict[tuple[str, Edge], dict[Edge, str]] = {}
        writable = _ASCII if bnf.octets else ~SURROGATES  # a model writes UTF-8
        self._patterns = {
            name: rewritten(parse(t.regex), lambda p: (p & writable if isinstance(p, Chars) else p,))
            for name, t in bnf.terminals.items()
        }
        openings = (split_opening(pattern)[0] for pattern in self._patterns.values())
        self._word = next(filter(None, openings), Chars())
        self.pieces = find_pieces(bnf, self._patterns, list(filter(self._is_hard, bnf.terminals)))
        self._joined = {name: self._join(pieces) for name, pieces in self.pieces.items()}

    def of(self, terminal: str, before: Edge) -> dict[Edge, str]:
        """For each edge that the terminal can leave after `before`, the lexemes that do so."""
        if terminal in self._joined:
            if (terminal, before) not in self._known:
                self._known[terminal, before] = self._enter(terminal, before.barred)
            return self._known[terminal, before]
        if (terminal, before) not in self._known:
            reserved = " | ".join(lexeme(parse(regex)) for regex in self._bnf.terminals[terminal].reserved)
            self._known[terminal, before] = {}
            for edge, bodies in self._spell(self._patterns[terminal], before).items():
                names = (self._name(f"({body}) & ~({reserved})" if reserved else body) for body in bodies)
                self._known[terminal, before][edge] = f"({' | '.join(names)})"
        return self._known[terminal, before]

    def _is_hard(self, terminal: str) -> bool:
        """Is it more than lexemes and edges can say?"""
        pattern = self._patterns[terminal]
        if split_opening(pattern)[0] not in (Chars(), self._word) or Chars() in all_parts(pattern):
            return True
        if not self._bnf.lexer and text_cut_short(self._bnf.terminals[terminal].regex):
            return True
        try:
            edges = self._spell(pattern, FREE)
        except PatternError:
            return True
        return terminal in self._bnf.ignored and any(edge.barred for edge in edges)

    def _join(self, pieces: Pieces) -> dict[int, str]:
        """A rule for the rest of the terminal from each state, so that only the first is ever predicted."""
        if not pieces.last:
            return {}
        names = {
            at: f"p{len(self.rules)}_{at}".replace("-", "n") for at in (0, *(s[2] for s in pieces.steps))
        }
        loops: dict[int, str] = defaultdict(str)
        ways: dict[int, list[str]] = {at: ['""'] * (at in pieces.last) for at in names}
        for at, piece, to in pieces.steps:
            if at == to:
                loops[at] = f"{self._name(lexeme(piece))}* "
            else:
                ways[at].append(f"{self._name(lexeme(piece))} {names[to]}")
        self.rules += [f"{name}: {loops[at]}({' | '.join(ways[at])})" for at, name in names.items()]
        return names

    def _enter(self, terminal: str, barred: Chars) -> dict[Edge, str]:
        """A terminal in pieces, without the first pieces that start with a barred character."""
        if not (names := self._joined[terminal]):
            return {}
        pieces = self.pieces[terminal]
        firsts = [(piece, to) for at, piece, to in pieces.steps if at == 0]
        kept = [(piece, to) for piece, to in firsts if first_chars(piece) - barred]
        if kept == firsts or 0 in pieces.last:
            return {FREE: names[0]}
        ways = " | ".join(f"{self._name(lexeme(piece))} {names[to]}" for piece, to in kept)
        return {FREE: f"({ways})"} if kept else {}

    def _spell(self, pattern: Pattern, before: Edge) -> dict[Edge, list[str]]:
        word, pattern = split_opening(pattern)
        if word and before.after_word:
            return {}
        found = defaultdict(list)
        for body, barred in _endings(pattern):
            if not (first := first_chars(body)) - before.barred:
                continue
            starts_freely = first - before.barred == first
            opening = "" if starts_freely else f" & {lexeme((~before.barred, *ANY_TEXT))}"
            last = last_chars(body)
            kinds = [False] * bool(last - self._word) + [True] * (last - self._word != last)
            for after_word in kinds:
                told_apart = (Look((self._word,), ahead=False, negated=not after_word),) * (len(kinds) > 1)
                found[Edge(barred, after_word)].append(lexeme(body + told_apart) + opening)
        return found

    def _name(self, body: str) -> str:
        return self.lexemes.setdefault(body, f"T{len(self.lexemes)}")


def _endings(pattern: Pattern) -> list[tuple[Pattern, Chars]]:
    """The pattern, split where its alternatives bar different characters after them."""
    match pattern:
        case (*start, Choice(options)):
            endings = [ending for option in options for ending in _endings((*start, *option))]
            if any(barred for _, barred in endings):
                return endings
    return [split_boundary(pattern)]
