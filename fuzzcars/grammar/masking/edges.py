"""Terminals that look at their neighbours, as `/\\bif\\b/` does.

No lexeme can see past its own text. So what one terminal demands of the next, or must tell it, is carried
between them as an `Edge`, and each terminal has its own spellings for each edge that it can meet.
"""

from collections import defaultdict
from typing import NamedTuple

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.masking.lexemes import lexeme
from fuzzcars.grammar.patterns import (
    Chars,
    Choice,
    Look,
    Pattern,
    PatternError,
    first_chars,
    last_chars,
    parse,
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


class Lexicon:
    """The lexemes that spell a grammar's terminals, made as they are asked for."""

    def __init__(self, bnf: Bnf, scannerless: bool) -> None:
        self.lexemes: dict[str, str] = {}
        """From the body of each lexeme in use to its name."""
        self._bnf = bnf
        self._scannerless = scannerless
        self._known: dict[tuple[str, Edge], dict[Edge, str]] = {}
        self._word = Chars()
        for name, terminal in bnf.terminals.items():
            word = split_opening(parse(terminal.regex))[0]
            if word and self._word and word != self._word:
                raise PatternError("another opening lookbehind than other terminals").at(bnf.places[name])
            self._word |= word

    def of(self, terminal: str, before: Edge) -> dict[Edge, str]:
        """For each edge that the terminal can leave after `before`, the lexemes that do so."""
        if (terminal, before) not in self._known:
            try:
                self._known[terminal, before] = self._spell(
                    parse(self._bnf.terminals[terminal].regex), before
                )
            except PatternError as error:
                raise error.at(self._bnf.places[terminal]) from None
        return self._known[terminal, before]

    def _spell(self, pattern: Pattern, before: Edge) -> dict[Edge, str]:
        word, pattern = split_opening(pattern)
        if word and before.after_word:
            return {}
        found = defaultdict(list)
        for body, barred in _endings(pattern):
            if not (first := first_chars(body)) - before.barred:
                continue
            if first - before.barred != first:
                body = (Look((before.barred,), ahead=True, negated=True), *body)
            last = last_chars(body)
            kinds = [False] * bool(last - self._word) + [True] * (last - self._word != last)
            for after_word in kinds:
                told_apart = (Look((self._word,), ahead=False, negated=not after_word),) * (len(kinds) > 1)
                found[Edge(barred, after_word)].append(self._name(body + told_apart))
        return {edge: f"({' | '.join(names)})" for edge, names in found.items()}

    def _name(self, pattern: Pattern) -> str:
        bodies = [lexeme((part,)) for part in pattern] if self._scannerless else [lexeme(pattern)]
        return " ".join(self.lexemes.setdefault(body, f"T{len(self.lexemes)}") for body in bodies)


def _endings(pattern: Pattern) -> list[tuple[Pattern, Chars]]:
    """The pattern, split where its alternatives bar different characters after them."""
    match pattern:
        case (*start, Choice(options)):
            endings = [ending for option in options for ending in _endings((*start, *option))]
            if any(barred for _, barred in endings):
                return endings
    return [split_boundary(pattern)]
