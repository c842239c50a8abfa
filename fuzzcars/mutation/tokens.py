"""Edits within one token. A string often holds a little language of its own, which no grammar describes."""

import re
import string
from collections.abc import Callable
from random import Random

from fuzzcars.formats import Format
from fuzzcars.mutation.derivation import Stock

_TRIES = 4
_MAX_LENGTH = 300
_NEIGHBOURS = 8
_WORD = re.compile(r"\w+")
_CHARACTERS = string.punctuation * 2 + string.ascii_letters + string.digits + " \té€\U0001f600"


def is_quoted(token: str) -> bool:
    return len(token) > 1 and token[0] == token[-1] and not _WORD.match(token)


class TokenEditor:
    def __init__(
        self, format: Format, stock: Stock, mutate_bytes: Callable[[bytes, int], bytes], rng: Random
    ) -> None:
        self._grammar = format.grammar
        self._words = format.hints.words
        self._places = {word: place for place, word in enumerate(self._words)}
        self._stock = stock
        self._mutate_bytes = mutate_bytes
        self._rng = rng
        self._edits: list[Callable[[str, str], str]] = []
        self._edits += [self._swap_word, self._insert_word] * 2 if self._words else []
        self._edits += [self._insert_character, self._change_character, self._echo_mark, self._borrow] * 2
        self._edits += [self._cut, self._stretch, self._quote_fragment, self._change_bytes]

    def respell(self, terminal: str, token: str) -> str | None:
        """Another text of the same terminal."""
        if len(token) > _MAX_LENGTH:
            return None
        quote, content = (token[0], token[1:-1]) if is_quoted(token) else ("", token)
        for _ in range(_TRIES):
            new = quote + self._rng.choice(self._edits)(terminal, content) + quote
            if new != token and self._grammar.spells(terminal, new):
                return new
        return None

    def _swap_word(self, _terminal: str, text: str) -> str:
        """Words are listed as the source has them, so neighbours often fit the same place."""
        if not (found := list(_WORD.finditer(text))):
            return self._rng.choice(self._words)
        old = self._rng.choice(found)
        place = self._places.get(old[0])
        near = (
            self._words if place is None else self._words[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
        )
        return text[: old.start()] + self._rng.choice(near) + text[old.end() :]

    def _insert_word(self, _terminal: str, text: str) -> str:
        word = self._rng.choice(self._words)
        return word if self._rng.random() < 0.5 else self._inserted(text, word)

    def _insert_character(self, _terminal: str, text: str) -> str:
        return self._inserted(text, self._rng.choice(_CHARACTERS))

    def _change_character(self, _terminal: str, text: str) -> str:
        at = self._position(text)
        return text[:at] + self._rng.choice(_CHARACTERS) + text[at + 1 :]

    def _echo_mark(self, _terminal: str, text: str) -> str:
        """A mark that is there may start an escape or a directive, so try another of those."""
        marks = [character for character in text if character in string.punctuation] or ["%", "\\"]
        return self._inserted(text, self._rng.choice(marks) + self._rng.choice(_CHARACTERS))

    def _borrow(self, terminal: str, text: str) -> str:
        other = self._rng.choice(self._stock.get(terminal) or [text])
        return self._inserted(text, other[1:-1] if self._rng.random() < 0.5 else other[self._part(other)])

    def _cut(self, _terminal: str, text: str) -> str:
        part = self._part(text)
        return text[: part.start] + text[part.stop :]

    def _stretch(self, _terminal: str, text: str) -> str:
        part = self._part(text)
        return text[: part.stop] + text[part] * self._rng.choice((1, 1, 2, 8, 50)) + text[part.stop :]

    def _quote_fragment(self, _terminal: str, text: str) -> str:
        """Many languages read their own syntax from strings."""
        return self._rng.choice(self._rng.choice(list(self._stock.values()) or [[text]]))

    def _change_bytes(self, _terminal: str, text: str) -> str:
        data = text.encode(errors="surrogateescape")
        return self._mutate_bytes(data, len(data) + 16).decode(errors="ignore")

    def _inserted(self, text: str, new: str) -> str:
        at = self._position(text)
        return text[:at] + new + text[at:]

    def _position(self, text: str) -> int:
        return int(self._rng.random() * (len(text) + 1))

    def _part(self, text: str) -> slice:
        start = int(self._rng.random() * len(text))
        return slice(start, start + self._rng.choice((1, 1, 2, 3, 6)))
