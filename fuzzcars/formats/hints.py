"""What a grammar cannot say about its format: the optional `<grammar>.toml` beside the grammar file."""

import itertools
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import regex

from fuzzcars.core.errors import InputError, unknown_name
from fuzzcars.core.files import read_toml
from fuzzcars.grammar.grammar import Grammar

MAX_UNIT_LENGTH = 16_384
"""A longer unit is not parsed, and its names are left alone."""

VALUE_HOLE = re.compile(r"\{([A-Za-z_]\w*)\}")
_PLACE_HOLE = re.compile(r"(?<!\\[pPN])\{(?:([a-z]+) )?([a-z_]+)\}")
# What a space in a place stands for: any white space, or none except in the middle of a word.
_SPACE = r"(?:\s++|\b|(?<!\w))"
_VERBS = ("new", "local", "alias", "same", "unique", "open", "close")


class Kind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A kind of name, such as a table."""

    owner: str | None = None
    """The kind that these names belong to. A unit sees only those of the owners that it mentions."""
    builtin: frozenset[str] = frozenset()
    """Names that need no definition."""
    otherwise: tuple[str, ...] = ()
    """What to write for an unknown name where none is defined."""


class NameHints(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str = r"\w+"
    ignore_case: bool = False
    kinds: dict[str, Kind] = {}
    patterns: dict[str, str] = {}
    """Regexes that places share. Each may use those before it."""
    places: tuple[str, ...] = ()

    def scanner(self) -> regex.Pattern:
        """Matches any text, and captures the names in the holes of places, in groups named `verb_kind`."""
        shared: dict[str, str] = {}

        def fill(hole: re.Match[str]) -> str:
            verb, name = hole.groups("")
            if verb and verb not in _VERBS:
                raise unknown_name("verb", verb, _VERBS)
            if name in shared and not verb:
                return shared[name]
            if name not in self.kinds:
                raise unknown_name("kind of name", name, [*self.kinds, *shared])
            return f"(?P<{verb or 'use'}_{name}>{self.pattern})"

        def expand(place: str) -> str:
            pieces = _PLACE_HOLE.sub(lambda hole: hole[0].replace(" ", "\0"), place).replace(" ", _SPACE)
            expanded = _PLACE_HOLE.sub(fill, pieces.replace("\0", " "))
            return f"(?:{_compile(expanded, place).pattern})"

        for name, pattern in self.patterns.items():
            shared[name] = expand(pattern)
        steps = [*map(expand, self.places), _compile(self.pattern, self.pattern).pattern, "."]
        return regex.compile(f"(?>{'|'.join(steps)})*+", regex.DOTALL | (self.ignore_case and regex.I))


class Unit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One independent part of an input, such as a statement: a text of `rule`, then `end`."""

    rule: str
    end: str = ""
    pattern: str | None = None
    """Finds a unit without parsing it."""
    inert: str = "(?!)"
    """Matches the start of a unit that has no effect on those after it."""


class Hints(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    byte_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.3
    """The share of mutations that ignore the grammar."""
    misfits: tuple[str, ...] = ()
    """Words outside the grammar that real parsers know, such as NaN in JSON."""
    fixed: frozenset[str] = frozenset()
    """Symbols that are changed only as part of another, since what they may be depends on that other."""
    unit: Unit | None = None
    names: NameHints = NameHints()
    values: dict[str, Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]] = {}
    """Texts worth trying for a rule or terminal. Other keys are word lists for the holes in those texts."""
    shares: dict[str, Annotated[float, msgspec.Meta(gt=0, lt=1)]] = {}
    """How often a symbol is written from its values rather than from the grammar."""
    weights: dict[str, dict[str, Annotated[float, msgspec.Meta(gt=0, le=100)]]] = {}
    """For a rule and a symbol, by what the odds of the alternatives that hold the symbol are multiplied."""
    words: tuple[str, ...] = ()
    """Names and marks that the target knows, with related ones together. Mutation puts them into tokens."""
    definitions: dict[str, Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]] = {}
    """For a variable, units that define it. They are written like values."""

    def splitter(self) -> regex.Pattern:
        """Its `findall` cuts any text into units, with nothing left out."""
        pattern = (self.unit and self.unit.pattern) or ".+"
        if _compile(pattern, pattern).groups:
            raise InputError("The unit's pattern has a capturing group.", "Write (?:...) for (...).")
        return regex.compile(f"(?=.)(?:{pattern})|.+", regex.DOTALL)


def read_hints(layers: Sequence[Path], grammar: Grammar) -> Hints:
    """The files as one. Values, misfits and words add up, and for any other key the first file wins."""
    hints = Hints()
    for path in layers:
        try:
            layer = read_toml(path, Hints)
        except InputError as error:
            fix = error.fix or "A .toml file beside a grammar holds its hints: correct it, or rename it."
            raise InputError(error.cause, fix) from error
        hints = merged(hints, layer)
        try:
            _check(hints, {*grammar.rules, *grammar.terminals})
        except InputError as error:
            raise InputError(f"{path}: {error.cause}", error.fix) from error
    return hints


def merged(first: Hints, second: Hints) -> Hints:
    def joined(texts: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
        return texts + tuple(itertools.filterfalse(set(texts).__contains__, more))

    unset = Hints()
    return Hints(
        byte_share=second.byte_share if first.byte_share == unset.byte_share else first.byte_share,
        misfits=joined(first.misfits, second.misfits),
        fixed=first.fixed | second.fixed,
        unit=first.unit or second.unit,
        names=second.names if first.names == unset.names else first.names,
        values={
            name: joined(first.values.get(name, ()), second.values.get(name, ()))
            for name in first.values | second.values
        },
        shares=second.shares | first.shares,
        weights=second.weights | first.weights,
        words=joined(first.words, second.words),
        definitions=second.definitions | first.definitions,
    )


def _check(hints: Hints, symbols: Collection[str]) -> None:
    hints.splitter()
    hints.names.scanner()
    templates = itertools.chain(*hints.values.values(), *hints.definitions.values())
    holes = {hole for text in templates for hole in VALUE_HOLE.findall(text)}
    for name in sorted(holes ^ hints.values.keys()):
        if name not in symbols:
            raise unknown_name(
                "rule, terminal or word list in use", name, sorted({*symbols, *holes} - {name})
            )
    weighted = itertools.chain(hints.weights, *hints.weights.values())
    for name in [*sorted(hints.fixed), *weighted, *([hints.unit.rule] if hints.unit else [])]:
        if name not in symbols:
            raise unknown_name("rule or terminal", name, sorted(symbols))
    if hints.unit:
        _compile(hints.unit.inert, hints.unit.inert)
    for name in hints.shares.keys() - hints.values.keys():
        raise unknown_name("list of values", name, hints.values)
    for kind in hints.names.kinds.values():
        if kind.owner and kind.owner not in hints.names.kinds:
            raise unknown_name("kind of name", kind.owner, hints.names.kinds)


def _compile(pattern: str, as_written: str) -> regex.Pattern:
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"The regex {as_written!r} is wrong: {error.msg}.") from error
