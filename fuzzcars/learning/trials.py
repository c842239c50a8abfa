"""Running texts on the target, and keeping those that add coverage."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from fuzzcars.core.feedback import Tracer, Verdict
from fuzzcars.core.records.fuzzing import Origin

_COST_OF_A_DEATH = 200

Steps = Iterator[bool]
"""Work that can be put down after any step. A step says whether there was anything to do."""


class Trial(NamedTuple):
    text: str
    features: int
    accepted: bool
    cost: int
    """1, or much more if it died, since it may have run until its timeout."""
    gain: int
    """How many of its features no input had."""
    novelty: int
    """The features that no made-up text had. They show that a word works, though a test may have run it."""

    @property
    def died(self) -> bool:
        return self.cost == _COST_OF_A_DEATH


class Trials:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._covered = 0
        self._tried = 0
        self.finds: deque[tuple[bytes, Origin]] = deque()
        """Inputs that added coverage and are yet to be handed over."""
        self.spent = 0
        """The cost of all trials."""
        self.spent_on_harvest = 0
        self.earned = 0.0
        """Grows with each find. Many small finds count for more than one large one."""

    def run(self, text: str) -> Trial:
        """Try a text that the learner made up."""
        trial = self._trace(text, "learned")
        self._tried |= trial.features
        return trial

    def run_harvested(self, text: str) -> Trial:
        trial = self._trace(text, "harvested")
        self.spent_on_harvest += trial.cost
        return trial

    def note(self, text: str) -> Trial:
        """Count the coverage of an input that the campaign has already."""
        return self._trace(text, None)

    def _trace(self, text: str, origin: Origin | None) -> Trial:
        data = text.encode(errors="surrogateescape")
        features, verdict = self._tracer.trace(data)
        cost = _COST_OF_A_DEATH if verdict is Verdict.DIED else 1
        self.spent += cost
        gain = (features & ~self._covered).bit_count()
        self._covered |= features
        if gain and origin and verdict is not Verdict.DIED:  # the tracer keeps those for the findings
            self.finds.append((data, origin))
            self.earned += gain**0.5
        return Trial(text, features, verdict is Verdict.ACCEPTED, cost, gain, features & ~self._tried)
