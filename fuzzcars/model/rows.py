"""What the sampling loop hands to a model, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

Tokens = tuple[int, ...]


@dataclass(eq=False)
class Row:
    """A text that grows by one token between calls."""

    prompt: Tokens
    """Never empty. Rows with equal prompts share the work done on them."""
    tokens: list[int]


class Batch(Protocol):
    def logits(self, rows: Sequence[Row]) -> Tensor:
        """The next token's logits for each row. A row of the last call that is left out is forgotten."""
