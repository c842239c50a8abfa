"""The grammar mutator of a fuzzing worker, kept up to date with what the campaign learns meanwhile."""

import itertools
from bisect import bisect
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from random import Random

import msgspec

from fuzzcars.core.errors import InputError
from fuzzcars.formats import Format
from fuzzcars.grammar import cache
from fuzzcars.mutation import Mutator
from fuzzcars.worker.protocol import FuzzPlan

_SECONDS_BETWEEN_LOOKS = 0.5
_FAVOURED_SHARE = 0.7
"""The other turns go to libFuzzer's choice, which knows the latest finds and how often each edge ran."""


class GuidedMutator:
    def __init__(
        self,
        source: str,
        plan: FuzzPlan,
        rng: Random,
        mutate_bytes: Callable[[bytes, int], bytes],
        corpus: Iterable[bytes],
    ) -> None:
        self._plan, self._rng = plan, rng
        cache.may_write.set(False)
        self._format = Format.load(source)
        self._format.grammar.spans("\0")  # builds its parsers now, and not again in each child
        self._mutator = Mutator(self._format, rng, mutate_bytes, corpus)
        self._favourites: list[bytes] = []
        self._odds: list[float] = []
        self._read_at: dict[str, int] = {}
        self._next_look = 0.0
        self._mutant = b""

    def mutate(self, data: bytes, max_size: int, now: float) -> bytes:
        if now > self._next_look:
            self._next_look = now + _SECONDS_BETWEEN_LOOKS
            self.catch_up()
        # libFuzzer hands a mutant back a few times, so that one choice gives several.
        if data != self._mutant and self._odds and self._rng.random() < _FAVOURED_SHARE:
            data = self._favourites[bisect(self._odds, self._rng.random() * self._odds[-1])]
        self._mutant = self._mutator.mutate(data, max_size)
        return self._mutant

    def catch_up(self) -> None:
        if self._has_changed(self._plan.learned):
            with suppress(InputError):  # the user is in the middle of an edit
                self._mutator.relearn(Format.of(self._format.grammar, Path(self._plan.learned)))
        if self._has_changed(self._plan.favourites):
            weights = msgspec.msgpack.decode(
                Path(self._plan.favourites).read_bytes(), type=dict[bytes, float]
            )
            self._favourites, self._odds = list(weights), list(itertools.accumulate(weights.values()))

    def _has_changed(self, path: str) -> bool:
        before = self._read_at.get(path)
        with suppress(FileNotFoundError):
            self._read_at[path] = Path(path).stat().st_mtime_ns
        return self._read_at.get(path) != before
