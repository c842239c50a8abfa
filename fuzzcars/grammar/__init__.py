"""Grammars: reading, token masks and parsing.

`reading` reduces a file to the plain form of bnf.py. `masking` and `parsing` each work from that, and
`Grammar` joins the three.
"""

from fuzzcars.grammar.bnf import Span, Terminal
from fuzzcars.grammar.grammar import Grammar

__all__ = ["Grammar", "Span", "Terminal"]
