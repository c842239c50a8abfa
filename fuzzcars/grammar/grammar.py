"""One grammar, for every use: token masks, parsing and derivation."""

import functools
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzcars.core.check import Check
from fuzzcars.core.errors import unknown_name
from fuzzcars.core.files import BUNDLED, read_text
from fuzzcars.core.formats import format_names
from fuzzcars.grammar import earley
from fuzzcars.grammar.bnf import Bnf, Rules, Span, Terminal
from fuzzcars.grammar.cache import cached
from fuzzcars.grammar.checks import format_check
from fuzzcars.grammar.lalr import LalrParser, Table, build_table
from fuzzcars.grammar.lark_reader import read_lark
from fuzzcars.grammar.mask_grammar import mask_grammar
from fuzzcars.grammar.scanner import Scanner

if TYPE_CHECKING:
    from fuzzcars.grammar.masks import Matcher


@dataclass(frozen=True, eq=False)
class Grammar:
    name: str
    source: str
    path: Path | None
    sha256: str
    lark_text: str = field(repr=False)
    llguidance: str = field(repr=False)
    bnf: Bnf = field(repr=False)
    check: Check = field(default_factory=Check, repr=False)

    @staticmethod
    def load(name_or_path: str | Path) -> "Grammar":
        bundled = name_or_path in format_names()
        path = BUNDLED / "grammars" / f"{name_or_path}.lark" if bundled else Path(name_or_path).resolve()
        if not path.exists():
            raise unknown_name("grammar", str(name_or_path), format_names(), "or give a file")
        text = read_text(path)
        bnf = cached(Bnf, text, lambda: read_lark(text, path))
        return Grammar(
            path.stem,
            path.stem if bundled else str(path),
            path,
            hashlib.sha256(text.encode()).hexdigest(),
            text,
            cached(str, bnf, lambda: mask_grammar(bnf)),
            bnf,
            format_check(path.stem) if bundled else Check(),
        )

    @staticmethod
    def from_lark(text: str) -> "Grammar":
        bnf = read_lark(text, None)
        return Grammar(
            "grammar", "", None, hashlib.sha256(text.encode()).hexdigest(), text, mask_grammar(bnf), bnf
        )

    @property
    def start(self) -> str:
        return self.bnf.start

    @property
    def rules(self) -> Rules:
        return self.bnf.rules

    @property
    def terminals(self) -> dict[str, Terminal]:
        return self.bnf.terminals

    @property
    def ignored(self) -> tuple[str, ...]:
        return self.bnf.ignored

    def holds(self, data: bytes) -> bool:
        """Could the sampler write this?"""
        return self._matches(data) and self.check.complete(data.decode())

    def spans(self, text: str) -> list[Span] | None:
        """Every rule and terminal of one parse, each after its parts. None if none is found in good time."""
        spans = self._lalr.parse(text)
        if spans is None and self._matches(text.encode(errors="surrogatepass")):
            try:
                return earley.parse(self.bnf, self._scanner, text)
            except earley.TooSlowError:
                return None
        return spans

    def _matches(self, data: bytes) -> bool:
        matcher = self._root.copy()
        return b"\xff" not in data and matcher.advance(data) and matcher.is_complete

    @functools.cached_property
    def _root(self) -> "Matcher":
        from fuzzcars.grammar.masks import Matcher, Vocabulary

        return Matcher(self.llguidance, Vocabulary.of_bytes())

    @functools.cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.bnf)

    @functools.cached_property
    def _lalr(self) -> LalrParser:
        return LalrParser(cached(Table, self.bnf, lambda: build_table(self.bnf)), self._scanner)
