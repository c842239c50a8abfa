"""Telling which notation a file is in, and reading it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text
from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.cache import cached
from fuzzcars.grammar.octets import from_latin1
from fuzzcars.grammar.reading.afl import is_afl_grammar, read_afl
from fuzzcars.grammar.reading.antlr.reader import read_antlr
from fuzzcars.grammar.reading.gbnf import gbnf_to_lark
from fuzzcars.grammar.reading.lark_reader import LarkReader, has_lark_syntax
from fuzzcars.grammar.reading.sources import Sources, parse_json
from fuzzcars.grammar.reading.tree_sitter import is_tree_sitter_grammar, read_tree_sitter

NOTATIONS = (
    "Lark, ANTLR 4 (.g4), ABNF (.abnf), GBNF (.gbnf), and in .json a JSON Schema, tree-sitter's grammar.json "
    "or a grammar of AFL++'s Grammar-Mutator"
)

_BY_SUFFIX = {".g4": "ANTLR", ".abnf": "ABNF", ".gbnf": "GBNF", ".json": "JSON", ".lark": "Lark"}
# For a file of another suffix that is not in Lark's syntax: how notations look, and their usual suffixes.
_READ = {
    "ANTLR": r"^(?:lexer |parser )?grammar \w+ *;",
    "GBNF": r"^root *::=",
    "JSON": r'\A\s*\{\s*"',
    "ABNF": r"^ *[A-Za-z][\w-]* +=/? .*(?:%x[0-9A-F]|\d\*|\*[(A-Za-z]|\" / )",
}
_NOT_READ = {
    "a yacc, Bison or lex file": (r"^%%|^%token\b", ".y .yy .ypp .yacc .l .ll .lex .jison .mly .lemon"),
    "tree-sitter's grammar.js, from which `tree-sitter generate` writes src/grammar.json": (
        r"\bgrammar\(\{",
        "",
    ),
    "a PEG": (r"^\w+\s*<-", ".peg .pegjs .peggy .pest .ohm"),
    "BNF or EBNF": (r"^\s*(?:\[\d+\]\s*)?<?[\w -]+>?\s*::=", ".bnf .ebnf"),
    "a schema for XML": (r"\A\s*<[?!\w]+[\s:]", ".xsd .dtd .rng .rnc"),
    "a Protocol Buffers schema": (r'^syntax *= *"proto', ".proto"),
    "YAML": (r"\A---$", ".yaml .yml"),
}
_OCTETS_MARK = re.compile(r"^\s*(?://|#|;|/\*)\s*fuzzcars:\s*(bytes|text)\b", re.MULTILINE)
_NO_TEXT = re.compile("[\x80-\x84\x86-\x9f]")
"""Control characters that no text format spells out, unlike the magic numbers of binary ones."""


@dataclass(frozen=True)
class Reading:
    notation: str
    bnf: Bnf
    imported: tuple[tuple[str, str], ...] = ()
    """The path and the text of each other file that it needs."""
    lark_text: str = ""
    name: str = ""


def read(sources: Sources, start: str | None) -> Reading | None:
    """None for a JSON Schema."""
    notation = _notation_of(sources)
    if notation == "JSON":
        document = parse_json(sources.text, sources.path.name)
        if not (is_tree_sitter_grammar(document) or is_afl_grammar(document)):
            return None
    key = (str(sources.path), sources.text, start)
    try:
        reading = cached(key, Reading, lambda: _read_as(notation, sources, start), _is_fresh)
        return replace(reading, bnf=_as_octets_if_meant(reading.bnf, sources.text))
    except RecursionError:
        raise InputError(f"{sources.path.name} nests too deeply.") from None


def read_lark(text: str) -> Reading:
    return Reading("Lark", _as_octets_if_meant(LarkReader(text, None).read(), text), lark_text=text)


def _notation_of(sources: Sources) -> str:
    suffix, text = sources.path.suffix.lower(), sources.text
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if has_lark_syntax(text):
        return "Lark"
    named = [name for name, (_, suffixes) in _NOT_READ.items() if suffix in suffixes.split()]
    looks = _READ | {name: look for name, (look, _) in _NOT_READ.items()}
    seen = [name for name, look in looks.items() if re.search(look, text, re.MULTILINE)]
    notation = next(iter(named if named and suffix != ".bnf" else seen or named), "Lark")
    if notation in _NOT_READ:
        raise InputError(
            f"{sources.path.name} looks like {notation}, which is not read.", f"These are: {NOTATIONS}."
        )
    return notation


def _read_as(notation: str, sources: Sources, start: str | None) -> Reading:
    text, file = sources.text, sources.path.name
    lark_text = name = ""
    if notation == "ANTLR":
        bnf = read_antlr(sources, start)
    elif notation == "ABNF":
        from fuzzcars.grammar.reading.abnf import read_abnf  # its parser takes a while to import

        bnf = read_abnf(text, file, start)
    elif notation != "JSON":
        lark_text, places = gbnf_to_lark(text, file, start) if notation == "GBNF" else (text, None)
        bnf = LarkReader(lark_text, sources, places).read(start if notation == "Lark" else None)
    elif is_tree_sitter_grammar(document := parse_json(text, file)):
        notation, name = "tree-sitter", re.sub(r"\W", "_", str(document["name"]))
        bnf = read_tree_sitter(document, text, file, start)
    else:
        notation, bnf = "AFL++", read_afl(document, text, file, start)
    imported = tuple((str(path), content) for path, content in sources.imported.items())
    return Reading(notation, bnf, imported, lark_text, name)


def _is_fresh(reading: Reading) -> bool:
    return all(Path(path).is_file() and read_text(Path(path)) == text for path, text in reading.imported)


def _as_octets_if_meant(bnf: Bnf, text: str) -> Bnf:
    literals = {name: terminal.literal for name, terminal in bnf.terminals.items() if terminal.literal}
    wide = [name for name, literal in literals.items() if max(literal) > "\xff"]
    if mark := _OCTETS_MARK.search(text):
        octets = mark[1] == "bytes"
    else:
        octets = bnf.octets or (not wide and any(map(_NO_TEXT.search, literals.values())))
    if not octets:
        return replace(bnf, octets=False)
    if wide:
        raise bnf.places[wide[0]].error(
            "has a character above \\xff in a grammar of bytes", "Write its bytes."
        )
    written = {
        name: replace(bnf.terminals[name], literal=from_latin1(each)) for name, each in literals.items()
    }
    return replace(bnf, terminals=bnf.terminals | written, octets=True)
