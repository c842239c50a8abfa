"""What the sampling loop hands to a model, and what it gets back."""

import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

Tokens = tuple[int, ...]


def common_length(first: Tokens, second: Tokens) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, first, second)))


@dataclass(eq=False)
class Row:
    """A text that grows by one token between calls."""

    prompt: Tokens
    """Never empty. Rows whose prompts start alike share the work done on that start."""
    tokens: list[int]


class Batch(Protocol):
    def logits(self, rows: Sequence[Row]) -> Tensor:
        """The next token's logits for each row. A row of the last call that is left out is forgotten."""
