"""Which slot of the batch's store each text takes, so that as little as possible is computed or copied."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from fuzzcars.model.rows import Tokens, common_length


class Text(NamedTuple):
    stem: int
    """The number of what it follows."""
    tokens: Tokens


class Seat(NamedTuple):
    text: Text
    filled: int
    """How many of its tokens need not run, since the last step had a text that starts the same."""
    source: int
    """That text's slot."""


def seat(texts: Sequence[Text], before: Sequence[Text]) -> list[Seat]:
    """The texts in the order of their slots. Most continue one from before, and retries share a start."""
    held = sorted((text, slot) for slot, text in enumerate(before))
    seats = [_inherit(text, held) for text in texts]
    # Of a slot's heirs, the one that takes the most stays in it.
    staying = {heir.source: heir for heir in sorted(seats, key=lambda heir: heir.filled)}
    moving = (heir for heir in seats if staying[heir.source] is not heir or heir.source >= len(seats))
    return [staying.get(slot) or next(moving) for slot in range(len(seats))]


def _inherit(text: Text, held: list[tuple[Text, int]]) -> Seat:
    at = bisect.bisect(held, (text,))
    # The longest common start is with a neighbour. The last token must run, to give the logits.
    offers = (
        (common_length(other.tokens, text.tokens[:-1]), slot)
        for other, slot in held[max(at - 1, 0) : at + 1]
        if other.stem == text.stem
    )
    return Seat(text, *max(offers, default=(0, 0)))
