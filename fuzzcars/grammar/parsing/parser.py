"""The parsers of one grammar, each built when it is first needed."""

import functools
import math
import time
from contextlib import suppress

from fuzzcars.grammar import octets
from fuzzcars.grammar.bnf import Bnf, Span
from fuzzcars.grammar.parsing.earley import EarleyParser, Token
from fuzzcars.grammar.parsing.lalr import LalrParser
from fuzzcars.grammar.parsing.lexer import Lexer
from fuzzcars.grammar.parsing.scanner import Scanner


class Parser:
    """Both ways raise TimeoutError when their time or steps are spent."""

    def __init__(self, bnf: Bnf) -> None:
        self._bnf = bnf

    def by_lalr(self, text: str, seconds: float) -> list[Span] | None:
        lalr = self._lalr
        return self._of_text(lalr.parse(self._seen(text), time.monotonic() + seconds), text)

    def by_earley(self, text: str, max_steps: int, seconds: float = math.inf) -> list[Span] | None:
        earley, tokens = self._earley, self._tokeniser.tokens(self._seen(text))
        return self._of_text(earley.parse(tokens, max_steps, time.monotonic() + seconds), text)

    def reach(self, text: str, max_steps: int) -> int:
        """Where the first token starts that no parse gets past."""
        tokens, furthest = self._tokeniser.tokens(seen := self._seen(text)), 0

        def watched(position: int) -> list[Token]:
            nonlocal furthest
            found = tokens(position)
            furthest = max(furthest, position, *(start for _, start, _ in found))
            return found

        with suppress(TimeoutError):
            self._earley.parse(watched, max_steps)
        return len(octets.to_text(seen[:furthest].encode("latin-1"))) if self._bnf.octets else furthest

    def spells(self, terminal: str, text: str) -> bool:
        return self._tokeniser.spells(terminal, self._seen(text))

    def _seen(self, text: str) -> str:
        return octets.as_latin1(text) if self._bnf.octets else text

    def _of_text(self, spans: list[Span] | None, text: str) -> list[Span] | None:
        return octets.in_characters(spans, text) if spans and self._bnf.octets else spans

    @functools.cached_property
    def _tokeniser(self) -> Lexer | Scanner:
        return Lexer(self._bnf.lexer) if self._bnf.lexer else self._scanner

    @functools.cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self._bnf)

    @functools.cached_property
    def _lalr(self) -> LalrParser:
        return LalrParser(self._bnf, self._scanner)

    @functools.cached_property
    def _earley(self) -> EarleyParser:
        return EarleyParser(self._bnf)
