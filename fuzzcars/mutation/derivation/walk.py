"""Random instances of a JSON Schema. Only its token masks know all that it demands, so they are followed."""

import re
from collections.abc import Callable, Iterable
from random import Random

from fuzzcars.grammar.grammar import Grammar

_MAX_BYTES = 20_000
_NAMED_KEY_SHARE = 0.9
_DERIVED_SCALAR_SHARE = 0.6
_SCALARS_TRIED = 4
_FULLNESSES = (0.4, 0.7, 0.9)
_BYTES_PER_DOUBLING = 100
_DIGITS = b"0123456789"
_STRING_CONTENT = re.compile(rb'(?:[^"\\]|\\.)*+\\?', re.DOTALL)
_SCALAR_OF = {ord('"'): "STRING", **dict.fromkeys(b"-" + _DIGITS, "NUMBER")}
# Odds against 1 for any other byte. Between strings, they make each type of value about as likely.
_ODDS_IN_STRING = {ord('"'): 12.0, ord("\\"): 4.0, **dict.fromkeys(range(0x80, 0x100), 0.05)}
_ODDS_BETWEEN = {
    **dict.fromkeys(b'"[{', 3.0),
    **dict.fromkeys(_DIGITS + b".eE", 0.25),
    **dict.fromkeys(b" \t\n\r", 0.002),
}


def random_instance(grammar: Grammar, derive: Callable[[str], str], rng: Random) -> str | None:
    """One attempt. None if it does not come to an end. `derive` writes a text of a terminal of JSON."""
    return _Walk(grammar, derive, rng).run()


class _Walk:
    """Goes a byte at a time, but offers whole keys and edge values, which bytes would hardly ever spell."""

    def __init__(self, grammar: Grammar, derive: Callable[[str], str], rng: Random) -> None:
        self._derive, self._rng = derive, rng
        self._matcher = grammar.matcher()
        self._text = bytearray()
        self._open_string: int | None = None
        """Where the content of a string that is not yet closed starts."""
        self._fullness = rng.choice(_FULLNESSES)
        """The chance of taking an optional property or one more item."""
        self._odds_between = _ODDS_BETWEEN | {ord(","): self._fullness / (1 - self._fullness)}
        literals = (grammar.terminals[symbol].literal for (symbol,) in grammar.rules["key"])
        self._keys = [f"{literal}:" for literal in literals if literal][::-1]  # %extend puts the last first
        self._keys_written: list[set[str]] = [set()]
        """In each open object."""

    def run(self) -> str | None:
        while len(self._text) < _MAX_BYTES:
            allowed = self._matcher.mask()[:0xFF].nonzero()[0].tolist()
            if self._matcher.is_complete and (self._rng.random() < 0.5 or bytes(allowed).isspace()):
                return self._text.decode()
            if not allowed:
                return None
            byte = self._choose(allowed)
            if self._open_string is not None or not self._write_word(byte):
                self._write_byte(byte)
        return None

    def _choose(self, allowed: list[int]) -> int:
        in_string = self._open_string is not None
        odds, closers = (_ODDS_IN_STRING, b'"') if in_string else (self._odds_between, b"]}")
        haste = 2 ** min(len(self._text) / _BYTES_PER_DOUBLING, 10)  # so that the text ends
        if self._text.endswith((b"[", b"{")):
            haste *= 1 - self._fullness
        return self._rng.choices(allowed, [odds.get(b, 1) * (haste if b in closers else 1) for b in allowed])[
            0
        ]

    def _write_word(self, first_byte: int) -> bool:
        terminal, random = _SCALAR_OF.get(first_byte), self._rng.random
        if terminal == "STRING" and self._text.endswith((b"{", b",")) and random() < _NAMED_KEY_SHARE:
            # The masks keep the schema's order, so a key that is taken early shuts out all before it.
            written = self._keys_written[-1]
            if key := self._write_first(
                k for k in self._keys if k not in written and random() < self._fullness
            ):
                written.add(key)
                return True
        if terminal and self._text[-1:] in b"[:," and random() < _DERIVED_SCALAR_SHARE:
            if not self._write_first(self._derive(terminal) for _ in range(_SCALARS_TRIED)):
                return False
            # More digits would spoil an edge value.
            if ends := [byte for byte in b",]}" if self._matcher.allows(byte)]:
                self._write_byte(self._choose(ends))
            return True
        return False

    def _write_first(self, words: Iterable[str]) -> str | None:
        for word in words:
            if (ahead := self._matcher.copy()).advance(data := word.encode()):
                self._matcher = ahead
                self._text += data
                return word
        return None

    def _write_byte(self, byte: int) -> None:
        self._matcher.advance([byte])
        self._text.append(byte)
        if self._open_string is not None:
            if not _STRING_CONTENT.fullmatch(self._text, self._open_string):
                self._open_string = None
        elif byte == ord('"'):
            self._open_string = len(self._text)
        elif byte == ord("{"):
            self._keys_written.append(set())
        elif byte == ord("}"):
            self._keys_written.pop()
