"""One grammar, for every use: token masks, parsing and derivation."""

import functools
import hashlib
import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzcars.core.check import Check
from fuzzcars.core.errors import InputError
from fuzzcars.core.formats import with_start
from fuzzcars.grammar.bnf import Bnf, Rules, Span, Terminal
from fuzzcars.grammar.cache import cached
from fuzzcars.grammar.masking.mask_grammar import MaskGrammar, mask_grammar
from fuzzcars.grammar.octets import to_bytes, to_text
from fuzzcars.grammar.parsing.parser import Parser
from fuzzcars.grammar.reading import notations
from fuzzcars.grammar.reading.sources import Sources

if TYPE_CHECKING:
    from fuzzcars.grammar.masks import Matcher
    from fuzzcars.grammar.schema.document import Schema

SECONDS_TO_PARSE = 1.0
SECONDS_TO_MATCH = 20.0
STEPS_TO_PARSE = 200_000
STEPS_TO_MATCH = 4_000_000
_BYTES_PER_STEP = 64


@dataclass(frozen=True, eq=False)
class Grammar:
    sha256: str
    """Of its text, of the files that it imports, and of a start rule that was given."""
    lark_text: str = field(repr=False)
    """Empty unless Lark has read it."""
    bnf: Bnf = field(repr=False)
    notation: str = "Lark"
    name: str = "grammar"
    source: str = ""
    """What to pass to `load` in another process."""
    path: Path | None = None
    imports: tuple[Path, ...] = ()
    """The user's files that it imports."""
    check: Check = field(default_factory=Check, repr=False)
    schema: "Schema | None" = field(default=None, repr=False)
    """A JSON Schema's rules are those of all JSON. Only this knows the rest."""

    @staticmethod
    def load(name_or_path: str | Path, start: str | None = None) -> "Grammar":
        """A bundled grammar, or a file in any notation that is read. `start` is the rule of a whole text."""
        from fuzzcars.formats import Format  # which knows the names, and the checks that a language has

        return Format.load(with_start(str(name_or_path), start)).grammar

    @staticmethod
    def read(path: Path, start: str | None = None) -> "Grammar":
        """The file alone, with nothing of what lies beside it."""
        sources, schema = Sources(path), None
        if reading := notations.read(sources, start):
            imported = {Path(file): text for file, text in reading.imported}
        elif start:
            raise InputError(f"{path.name} is a JSON Schema, which has no start rule.", "Leave out --start.")
        else:
            from fuzzcars.grammar.schema.document import Schema  # jsonschema takes a while to import
            from fuzzcars.grammar.schema.structure import check_satisfiable, lark_text_of

            check_satisfiable(schema := Schema(sources), path.name)
            reading, imported = notations.read_lark(lark_text_of(schema)), sources.imported
        return Grammar(
            hashlib.sha256("".join([sources.text, *imported.values(), start or ""]).encode()).hexdigest(),
            reading.lark_text,
            reading.bnf,
            "JSON Schema" if schema else reading.notation,
            name=reading.name or path.stem,
            source=with_start(str(path), start),
            path=path,
            imports=tuple(imported),
            schema=schema,
        )

    @staticmethod
    def from_lark(text: str) -> "Grammar":
        return Grammar(hashlib.sha256(text.encode()).hexdigest(), text, notations.read_lark(text).bnf)

    @property
    def is_schema(self) -> bool:
        return self.schema is not None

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
        """Is this in the language? Raises InputError if the grammar is too ambiguous to tell."""
        return self._decide(data, SECONDS_TO_MATCH) and self.check.complete(to_text(data))

    def spans(self, text: str) -> list[Span] | None:
        """Every rule and terminal of one parse, each after its parts. None if none is found in good time."""
        try:
            spans = self.quick_parse(text)
            # Most texts that get this far are wrong, which the matcher sees much sooner than Earley.
            if (
                spans is None
                and self.lark_text
                and not self.schema
                and self._may_hold(text, SECONDS_TO_PARSE)
            ):
                return self.sure_parse(text)
        except TimeoutError:
            return None
        return spans

    def spells(self, terminal: str, text: str) -> bool:
        """Is the text one whole token of this terminal?"""
        try:
            return self._parser.spells(terminal, text)
        except TimeoutError:
            return False

    def quick_parse(self, text: str) -> list[Span] | None:
        """May miss a parse. Raises TimeoutError.

        Grammars for Lark mostly suit LALR. Others seldom do, and their tables would take minutes.
        """
        return self._parser.by_lalr(text, SECONDS_TO_PARSE) if self.lark_text else self.sure_parse(text)

    def sure_parse(self, text: str) -> list[Span] | None:
        """By Earley. Raises TimeoutError."""
        return self._parser.by_earley(text, STEPS_TO_PARSE, SECONDS_TO_PARSE)

    def parsed_length(self, text: str) -> int:
        """How many characters the parser gets past."""
        return self._parser.reach(text, STEPS_TO_MATCH)

    def matches(self, data: bytes, seconds: float = SECONDS_TO_MATCH) -> bool:
        """Do the rules allow this text, whatever `check` says? Raises TimeoutError."""
        text = to_text(data)
        if not self.bnf.octets and text.encode(errors="replace") != data:
            return False
        if self.schema:
            return self.schema.holds(text)
        if not self._may_hold(text, seconds):
            return False
        if self._masks_decide and self.masks.is_exact:
            return True
        quick = self.lark_text and self._parser.by_lalr(text, seconds)
        return bool(quick or self._parser.by_earley(text, STEPS_TO_MATCH, seconds))

    @functools.cached_property
    def masks(self) -> MaskGrammar:
        """Made only when asked for, since derivation and mutation can do without."""
        if self.schema:
            from fuzzcars.grammar.schema.masks import schema_masks

            return schema_masks(self.schema)
        return cached(self.bnf, MaskGrammar, lambda: mask_grammar(self.bnf))

    @property
    def llguidance(self) -> str:
        if not self.masks.text:
            raise InputError(
                f"The grammar {self.name} holds no text that a model can write.",
                "If its texts are bytes, use --method random. If its words may not touch, %ignore spaces.",
            )
        return self.masks.text

    @functools.cached_property
    def sampling_check(self) -> Check:
        """All that a sampler must ask beyond the masks. It reads no clock, so sampling stays exact."""
        if self.masks.is_exact:
            return self.check
        return Check(complete=lambda text: self._decide(to_bytes(text), math.inf)) & self.check

    def matcher(self) -> "Matcher":
        """At the start of a text, with bytes for tokens."""
        return self._root.copy()

    def _decide(self, data: bytes, seconds: float) -> bool:
        try:
            return self.matches(data, seconds)
        except TimeoutError:
            raise InputError(
                f"The grammar {self.name} is too ambiguous to match a text of {len(data):,} bytes.",
                "Write its lists with * or +, and its operators in levels.",
            ) from None

    def _may_hold(self, text: str, seconds: float) -> bool:
        """Do the masks allow it, where they are the quick way to tell?"""
        from fuzzcars.grammar.masks import ParserLimitError

        if not self._masks_decide:
            return True
        data, matcher = text.encode(errors="surrogatepass"), self.matcher()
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

    @functools.cached_property
    def _masks_decide(self) -> bool:
        if not self.lark_text or self.bnf.octets:
            return False
        try:
            return bool(self._root)
        except InputError:  # the parser can do without
            return False

    @functools.cached_property
    def _root(self) -> "Matcher":
        from fuzzcars.grammar.masks import Matcher, Vocabulary

        return Matcher(self.llguidance, Vocabulary.of_bytes())

    @functools.cached_property
    def _parser(self) -> Parser:
        return Parser(self.bnf)
