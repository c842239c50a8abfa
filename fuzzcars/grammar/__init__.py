"""Grammars: loading, token masks, parsing, derivation and mutation."""

from fuzzcars.grammar.bnf import Span, Terminal
from fuzzcars.grammar.grammar import Grammar

__all__ = ["Grammar", "Span", "Terminal"]
