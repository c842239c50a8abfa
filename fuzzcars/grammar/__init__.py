"""Grammars: loading, token masks, parsing, derivation and mutation."""
