"""One grammar, for every use: token masks, parsing and derivation."""

import functools
import hashlib
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzcars.core.check import Check
from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Bnf, Rules, Span, Terminal
from fuzzcars.grammar.masking.mask_grammar import mask_grammar
from fuzzcars.grammar.parsing import earley
from fuzzcars.grammar.parsing.lalr import LalrParser
from fuzzcars.grammar.parsing.scanner import Scanner, compile_terminal
from fuzzcars.grammar.reading.gbnf import gbnf_to_lark
from fuzzcars.grammar.reading.json_schema import read_schema
from fuzzcars.grammar.reading.lark_reader import LarkReader
from fuzzcars.grammar.reading.limits import read_grammar_file

if TYPE_CHECKING:
    from fuzzcars.grammar.masks import Matcher

SECONDS_TO_PARSE = 1.0
SECONDS_TO_MATCH = 20.0
_BYTES_PER_STEP = 64


@dataclass(frozen=True, eq=False)
class Grammar:
    sha256: str
    """Of its text, and of the files that it imports."""
    lark_text: str = field(repr=False)
    llguidance: str = field(repr=False)
    bnf: Bnf = field(repr=False)
    name: str = "grammar"
    source: str = ""
    """What to pass to `load` in another process."""
    path: Path | None = None
    imports: tuple[Path, ...] = ()
    """The user's files that it imports."""
    check: Check = field(default_factory=Check, repr=False)
    is_schema: bool = False
    """A JSON Schema's rules are those of all JSON. Only its masks, and so `holds`, know the rest."""

    @staticmethod
    def load(name_or_path: str | Path) -> "Grammar":
        """A bundled grammar, or a file: GBNF if it ends in .gbnf, JSON Schema if in .json, and else Lark."""
        from fuzzcars.formats import Format  # which knows the names, and the checks that a language has

        return Format.load(name_or_path).grammar

    @staticmethod
    def read(path: Path) -> "Grammar":
        """The file alone, with nothing of what lies beside it."""
        text = read_grammar_file(path)
        kind = path.suffix.lower()
        lark_text, places, masks = text, None, None
        if kind == ".gbnf":
            lark_text, places = gbnf_to_lark(text, path.name)
        elif kind == ".json":
            lark_text, masks = read_schema(text, path.name)
        reader = LarkReader(lark_text, path, places)
        bnf = reader.read()
        return Grammar(
            hashlib.sha256("".join([text, *(part for _, part in reader.imported)]).encode()).hexdigest(),
            lark_text,
            masks or mask_grammar(bnf, scannerless=kind == ".gbnf"),
            bnf,
            name=path.stem,
            source=str(path),
            path=path,
            imports=tuple(file for file, _ in reader.imported),
            is_schema=kind == ".json",
        )

    @staticmethod
    def from_lark(text: str) -> "Grammar":
        bnf = LarkReader(text, None).read()
        return Grammar(hashlib.sha256(text.encode()).hexdigest(), text, mask_grammar(bnf), bnf)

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

    @property
    def literals(self) -> list[str]:
        """Its keywords and punctuation: the terminals that match only one text."""
        return [terminal.literal for terminal in self.terminals.values() if terminal.literal]

    def holds(self, data: bytes) -> bool:
        """Could the sampler write this? Raises InputError if the grammar is too ambiguous to tell."""
        try:
            return self.matches(data) and self.check.complete(data.decode())
        except TimeoutError:
            raise InputError(
                f"The grammar {self.name} is too ambiguous to match a text of {len(data):,} bytes.",
                "Write its lists with * or +, and its operators in levels.",
            ) from None

    def spans(self, text: str) -> list[Span] | None:
        """Every rule and terminal of one parse, each after its parts. None if none is found in good time."""
        try:
            spans = self.quick_parse(text)
            # Most texts that get this far are wrong, which the matcher sees much sooner than Earley.
            if spans is None and self.matches(text.encode(errors="surrogatepass"), SECONDS_TO_PARSE):
                return self.sure_parse(text)
        except TimeoutError:
            return None
        return spans

    def spells(self, terminal: str, text: str) -> bool:
        """Is the text one whole token of this terminal?"""
        try:
            found = compile_terminal(self.terminals[terminal].regex)(text, 0)
        except TimeoutError:
            return False
        return found is not None and found.end() == len(text)

    def quick_parse(self, text: str) -> list[Span] | None:
        """By LALR, which may miss a parse. Raises TimeoutError."""
        return self._lalr.parse(text, time.monotonic() + SECONDS_TO_PARSE)

    def sure_parse(self, text: str) -> list[Span] | None:
        """By Earley. Raises TimeoutError."""
        return earley.parse(self.bnf, self._scanner, text, time.monotonic() + SECONDS_TO_PARSE)

    def matches(self, data: bytes, seconds: float = SECONDS_TO_MATCH) -> bool:
        """Do the token masks allow this text? Raises TimeoutError."""
        from fuzzcars.grammar.masks import ParserLimitError

        if b"\xff" in data:  # not UTF-8, and to the matcher the mark of a special token
            return False
        matcher = self.matcher()
        deadline = time.monotonic() + seconds
        try:
            for at in range(0, len(data), _BYTES_PER_STEP):
                if not matcher.advance(data[at : at + _BYTES_PER_STEP]):
                    return False
                if time.monotonic() > deadline:
                    raise TimeoutError
            return matcher.is_complete
        except ParserLimitError:
            raise TimeoutError from None

    def matcher(self) -> "Matcher":
        """At the start of a text, with bytes for tokens."""
        return self._root.copy()

    @functools.cached_property
    def _root(self) -> "Matcher":
        from fuzzcars.grammar.masks import Matcher, Vocabulary

        return Matcher(self.llguidance, Vocabulary.of_bytes())

    @functools.cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.bnf)

    @functools.cached_property
    def _lalr(self) -> LalrParser:
        return LalrParser(self.bnf, self._scanner)
