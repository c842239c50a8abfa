"""A grammar's words as a dictionary for byte-level mutators."""

from fuzzcars.formats import Format
from fuzzcars.formats.hints import VALUE_HOLE
from fuzzcars.grammar.octets import to_bytes

# libFuzzer drops longer words, and AFL++ allows twice as much.
_MAX_WORD_BYTES = 64


def libfuzzer_dictionary(format: Format) -> str:
    """The text of a -dict file, which AFL++ reads too: the grammar's literals and its hinted words."""
    hints = format.hints
    values = [text for texts in hints.values.values() for text in texts]
    beginnings = [VALUE_HOLE.split(value)[0] for value in values]
    words = {to_bytes(word) for word in (*format.grammar.literals, *beginnings, *hints.misfits, *hints.words)}
    return "".join(f'"{_escaped(word)}"\n' for word in sorted(words) if 0 < len(word) <= _MAX_WORD_BYTES)


def _escaped(word: bytes) -> str:
    return "".join(chr(b) if 0x20 <= b < 0x7F and b not in b'"\\' else f"\\x{b:02x}" for b in word)
