"""Random instances of a JSON Schema. Only its token masks know all that it demands, so they are followed."""

from random import Random

from fuzzcars.grammar.grammar import Grammar

_MAX_BYTES = 20_000
_WORD_SHARE = 0.85
_WORDS_TRIED = 30
_CLOSERS = b'"]}'
# Odds against a letter's 1. Closers gain as the text grows, so that it ends.
_ODDS = {**dict.fromkeys(b'"', 15.0), **dict.fromkeys(b",]}", 6.0), **dict.fromkeys(b"[{", 6.0)}
_ODDS |= {**dict.fromkeys(b" \t\n\r", 0.01), **dict.fromkeys(range(0x80, 0x100), 0.02)}
_BYTES_PER_DOUBLING = 100


def random_instance(grammar: Grammar, rng: Random) -> str | None:
    """One attempt, a byte at a time. None if it does not come to an end."""
    keys = [
        f"{word}:".encode()
        for (symbol,) in grammar.rules["key"]
        if (word := grammar.terminals[symbol].literal) is not None
    ]
    matcher = grammar.matcher()
    text = bytearray()
    while len(text) < _MAX_BYTES:
        # Bytes alone would hardly ever spell an optional key where any other key is allowed too.
        if text.endswith((b"{", b",")) and rng.random() < _WORD_SHARE:
            tried = rng.sample(keys, min(len(keys), _WORDS_TRIED))
            if key := next((key for key in tried if matcher.copy().advance(key)), None):
                matcher.advance(key)
                text += key
        allowed = matcher.mask()[:0xFF].nonzero()[0].tolist()
        if matcher.is_complete and (rng.random() < 0.5 or bytes(allowed).isspace()):
            return text.decode()
        if not allowed:
            return None
        haste = 2 ** min(len(text) / _BYTES_PER_DOUBLING, 10)
        odds = [_ODDS.get(byte, 1) * (haste if byte in _CLOSERS else 1) for byte in allowed]
        chosen = bytes(rng.choices(allowed, odds))
        matcher.advance(chosen)
        text += chosen
    return None
