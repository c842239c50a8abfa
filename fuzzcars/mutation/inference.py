"""The hints that a grammar suggests by itself, for a format whose own hints leave them out."""

import dataclasses
import functools
from random import Random

from msgspec.structs import replace

from fuzzcars.formats import Format
from fuzzcars.formats.hints import Hints, Unit
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.units import UnitCutter

VARIABLES = ("a", "b", "c")
"""With so few names, most uses meet a definition."""

_NAMES = ("a", "a", "a", "a", "b", "b", "c")
_SMALL_NUMBERS = ("0", "1", "2", "3", "5", "10")
_EDGE_NUMBERS = (
    *("-1", "0.5", "2.5", "16", "32", "63", "100", "255", "256", "1000", "65536", "1e10", "1e308", "1e-7"),
    *("2147483647", "4294967296", "9007199254740993", "9223372036854775807"),
)
_CONTENTS = ("", "a", "a", "b", "abc", "1", "-2.5", "a b,c", "Aé€")
_QUOTED = tuple(f"{quote}{content}{quote}" for quote in "\"'/" for content in _CONTENTS)
_NAME_SHARE = 0.97
_PLAIN_SHARE = 0.7
_UNIT_DEPTH = 4
_UNIT_TRIES = 12


def with_inferred_hints(format: Format) -> Format:
    """Adds a unit and ordinary values. Hints that describe names are taken to be complete."""
    grammar, hints = format.grammar, format.hints
    if hints.names.kinds:
        return format
    values, shares = dict(hints.values), dict(hints.shares)
    for terminal, texts in _ordinary_values(grammar).items():
        if terminal not in values:
            values[terminal] = texts
            shares[terminal] = _NAME_SHARE if texts == _NAMES else _PLAIN_SHARE
    inferred = replace(hints, values=values, shares=shares, unit=hints.unit or _infer_unit(grammar))
    return dataclasses.replace(format, hints=inferred)


def name_terminals(grammar: Grammar) -> list[str]:
    """Those that take a word but no number, as an identifier does."""
    return [
        name
        for name in grammar.terminals
        if all(grammar.spells(name, word) for word in (*VARIABLES, "abc"))
        and not any(grammar.spells(name, other) for other in ("1", "a b"))
    ]


def _ordinary_values(grammar: Grammar) -> dict[str, tuple[str, ...]]:
    candidates = (*_SMALL_NUMBERS * 5, *_EDGE_NUMBERS, *_QUOTED, *_NAMES)
    values = {
        name: tuple(text for text in candidates if grammar.spells(name, text))
        for name, terminal in grammar.terminals.items()
        if terminal.literal is None and name not in grammar.ignored
    }
    values |= dict.fromkeys(name_terminals(grammar), _NAMES)
    return {name: texts for name, texts in values.items() if len(set(texts)) > 2}


@functools.lru_cache(8)
def _infer_unit(grammar: Grammar) -> Unit | None:
    """The topmost rule whose texts are whole inputs, both alone and one after another."""
    deriver = Deriver(Format(grammar, Hints()), Random(0))
    rules, ends = [grammar.start], [""]
    for _ in range(_UNIT_DEPTH):
        below = [symbol for rule in rules for symbols in grammar.rules[rule] for symbol in symbols]
        terminals = [grammar.terminals[symbol] for symbol in below if symbol in grammar.terminals]
        ends = list(dict.fromkeys([*ends, *(t.literal for t in terminals if t.literal in (";", ".", "\n"))]))
        rules = list(dict.fromkeys(symbol for symbol in below if symbol in grammar.rules))
        for unit in (Unit(rule, end) for rule in rules if not rule.startswith("__") for end in ends):
            if deriver.productions.alternatives(unit.rule) and _stands_in_a_row(unit, grammar, deriver):
                return unit
    return None


def _stands_in_a_row(unit: Unit, grammar: Grammar, deriver: Deriver) -> bool:
    cutter = UnitCutter(grammar, unit)
    successes = 0
    for _ in range(_UNIT_TRIES):
        texts = [deriver.derive(unit.rule, size=4) + unit.end for _ in range(3)]
        # Where nothing stands between them, they are the letters of one word more than statements.
        if not (cutter.gap or unit.end or texts[0].endswith("\n")):
            return False
        whole = cutter.gap.join(texts)
        in_a_row = cutter.cut(whole, grammar.spans(whole) or ())
        successes += len(in_a_row) == len(texts) and grammar.spans(texts[0]) is not None
    return successes > _UNIT_TRIES / 2
