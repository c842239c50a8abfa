"""The `random` method: texts derived from the grammar, behind the same calls as a model's sampler."""

import math
import time
from collections.abc import Callable, Iterable, Iterator

from fuzzcars.core.records.seeding import Cost
from fuzzcars.sampling.requests import Request, Sample

# A derivation costs about as much as one token of a model, so it is given that many more tries.
_TRIES_FOR_AN_ATTEMPT = 20
_FAILURES_TO_GIVE_UP = 2000


class DerivingSampler:
    """It reads no prompt, takes no opener and draws no token."""

    def __init__(
        self, derive: Callable[[Request], str | None], on_step: Callable[[Cost], None] = lambda cost: None
    ) -> None:
        """`derive` makes one attempt at a text of the grammar."""
        self.cost = Cost()
        self.shortfall: str | None = None
        self.unfinished: list[Request] = []
        """Always empty: it has no rows to keep busy."""
        self._derive = derive
        self._on_step = on_step

    def run(
        self,
        requests: Iterable[Request],
        tokens: float = math.inf,
        seconds: float = math.inf,
        more_to_come: bool = False,
    ) -> Iterator[Sample]:
        self.shortfall = None
        time_limit = self.cost.seconds + seconds
        for request in requests:
            patience = (
                _TRIES_FOR_AN_ATTEMPT * request.max_attempts if request.max_attempts else _FAILURES_TO_GIVE_UP
            )
            taken: set[str] = set()
            made = failures = 0
            while made < request.count and failures < patience:
                if self.cost.seconds >= time_limit:
                    self.shortfall = f"the budget of {seconds:g} s is spent"
                    return
                text = self._attempt(request, taken)
                if text is None:
                    failures += 1
                else:
                    made, failures = made + 1, 0
                    yield Sample(request, text, logprob=None, tokens=())
            if made < request.count:
                self.shortfall = f"{patience} derivations in a row gave no new valid text"

    def _attempt(self, request: Request, taken: set[str]) -> str | None:
        began = time.perf_counter()
        text = self._derive(request)
        if text is None or text in taken or not (request.check.prefix(text) and request.check.complete(text)):
            text = None
        elif request.distinct:
            taken.add(text)
        self.cost.attempts += 1
        self.cost.accepted += text is not None
        self.cost.seconds += time.perf_counter() - began
        self._on_step(self.cost)
        return text
