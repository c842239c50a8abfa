"""What the decoding loop needs from a sampler."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from fuzzcars.sampling.attempt import Attempt
from fuzzcars.sampling.step import Steps


class Outcome(NamedTuple):
    attempt: Attempt
    """It is a sample if it is valid."""
    attempts: int = 1
    """How many texts were started on the way."""


class Policy(ABC):
    """A sampler's state for one request."""

    def __init__(self, start: Attempt, rng: np.random.Generator) -> None:
        self.start = start
        """Holds the opener alone. Draws work on copies."""
        self.rng = rng

    @property
    def used_up(self) -> bool:
        """It is proven that no valid text is left."""
        return False

    @abstractmethod
    def draw(self) -> Steps[Outcome]:
        """One try at one sample. Many run at once, interleaved token by token."""
