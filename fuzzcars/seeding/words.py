"""The words by which openers, examples and a target's source are matched to each other."""

import re

_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}")


def words(text: str) -> set[str]:
    """Lower case, with names taken apart: `TK_BETWEEN` and `exprCodeBetween` both hold "between"."""
    return {word.lower() for word in _WORD.findall(text)}
