"""Grammars of bytes. Their texts are strings too, in which a byte that is not UTF-8 is a lone surrogate."""

import itertools

from fuzzcars.grammar.bnf import Span


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def spelled_out(text: str) -> str:
    """As JSON can hold it, with `\\x89` for such a byte."""
    return to_bytes(text).decode(errors="backslashreplace")


def as_latin1(text: str) -> str:
    """A character for each byte, which is how the terminals see a text."""
    return text if text.isascii() else to_bytes(text).decode("latin-1")


def from_latin1(text: str) -> str:
    return "".join(chr(0xDC00 + ord(c)) if "\x80" <= c <= "\xff" else c for c in text)


def in_characters(spans: list[Span], text: str) -> list[Span]:
    """From spans that count bytes. Those that cut through a character are left out."""
    offsets = itertools.accumulate((len(to_bytes(character)) for character in text), initial=0)
    at = {offset: index for index, offset in enumerate(offsets)}
    return [Span(symbol, at[start], at[end]) for symbol, start, end in spans if start in at and end in at]
