"""Beginnings of texts that lead a model into the parts of a grammar that a corpus lacks."""

from collections.abc import Iterable
from random import Random

from fuzzcars.formats import Format
from fuzzcars.grammar.parsing.tree import Tree
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.derivation.productions import Symbols


def alternative_openers(
    format: Format, rng: Random, unit: str | None = None, seen: Iterable[str] = ()
) -> list[str]:
    """For each alternative that no text in `seen` uses, a short start of a `unit` that commits to it.

    Alternatives that begin alike can share an opener. Names are not bound: see `Names.rebind`.
    """
    grammar, deriver = format.grammar, Deriver(format, rng)
    productions = deriver.productions
    nullable = {rule for rule in grammar.rules if productions.cost([rule]) < 1}

    def shape(rule: str, symbols: Iterable[str]) -> tuple[str, ...]:
        return rule, *(symbol for symbol in symbols if symbol not in nullable)

    trees = (Tree(text, grammar.spans(text) or ()) for text in seen)
    used = {
        shape(rule, (child[0] for child in tree.children(number)))
        for tree in trees
        for number, (rule, _, _) in enumerate(tree.nodes)
        if rule in grammar.rules
    }
    beginnings = dict.fromkeys(
        before + _commitment(symbols, grammar.rules[rule])
        for rule, (before, _) in productions.surroundings(unit or grammar.start).items()
        for symbols in productions.alternatives(rule)
        if shape(rule, symbols) not in used
    )
    openers = (deriver.write(productions.body(symbols), size=0) for symbols in beginnings)
    if grammar.is_schema:  # its rules are those of all JSON, and it refuses most of their beginnings
        openers = (opener for opener in openers if grammar.matcher().advance(opener.encode()))
    return list(dict.fromkeys(filter(None, openers)))


def _commitment(symbols: Symbols, alternatives: Iterable[Symbols]) -> Symbols:
    """The shortest start of an alternative that no other shares, or else all of it."""
    rivals = [other for other in alternatives if other != symbols]
    for length in range(1, len(symbols)):
        if all(other[:length] != symbols[:length] for other in rivals):
            return symbols[:length]
    return symbols
