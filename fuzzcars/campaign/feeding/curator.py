"""The care of the queue: each new input is traced, trimmed if it is worth it, and pruned once it is spare."""

import time
from collections import deque
from collections.abc import Iterable

import msgspec

from fuzzcars.core.feedback import Tracer, Verdict
from fuzzcars.core.inputs import input_name
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.grammar import Grammar
from fuzzcars.learning.favourites import Favourites
from fuzzcars.mutation.shrinking import trimmed

_WEIGHT_OF_A_WORD = 0.03
"""As a share of all other weights together."""
_SHORT_ENOUGH = 40
_TRIES_TO_TRIM = 20
_WAITING_TO_BE_TRIMMED = 500


class Curator:
    def __init__(self, grammar: Grammar | None, tracer: Tracer, folder: CampaignFolder) -> None:
        self._grammar, self._tracer, self._folder = grammar, tracer, folder
        self._favourites = Favourites()
        self._began = time.monotonic()
        self._mutants: set[str] = set()
        """The names of those that were traced to their end. Only they are ever pruned."""
        self.untrimmed: deque[tuple[bytes, int]] = deque(maxlen=_WAITING_TO_BE_TRIMMED)

    def take(self, data: bytes, is_mutant: bool) -> int:
        """Returns how many edges it is the first to take."""
        started = time.monotonic()
        features, verdict = self._tracer.trace(data)
        if verdict is Verdict.DIED:
            return 0
        now = time.monotonic()
        new = self._favourites.add(data, features, now - started, now - self._began)
        if is_mutant:
            self._mutants.add(input_name(data))
            if new and self._grammar and len(data) > _SHORT_ENOUGH:
                self.untrimmed.append((data, new))
        return new.bit_count()

    def trim_next(self) -> bytes:
        """A shorter form of the latest long mutant that keeps its new edges, or the mutant itself."""
        data, new = self.untrimmed.pop()

        def keeps_them(shorter: bytes) -> bool:
            features, verdict = self._tracer.trace(shorter)
            return verdict is not Verdict.DIED and features & new == new

        assert self._grammar
        return trimmed(self._grammar, data, keeps_them, _TRIES_TO_TRIM)

    def favourites(self) -> dict[bytes, float]:
        return self._favourites.weights(time.monotonic() - self._began)

    def publish(self, words: Iterable[str]) -> None:
        """Tell the workers' mutators, with more weight on the inputs that hold these words."""
        weights = self.favourites()
        extra = sum(weights.values()) * _WEIGHT_OF_A_WORD
        for word in words:
            holders = [data for data in weights if word.rpartition(".")[2].encode() in data]
            for data in holders:
                weights[data] += extra / len(holders)
        # The file is of no use after a power cut, so it needs no sync.
        draft = self._folder.favourites.with_suffix(".draft")
        draft.parent.mkdir(exist_ok=True)
        draft.write_bytes(msgspec.msgpack.encode(weights))
        draft.replace(self._folder.favourites)

    def spare_mutants(self) -> set[str]:
        """The names of those for each of whose edges there is a cheaper input."""
        return self._mutants - set(map(input_name, self.favourites()))

    def forget(self, names: set[str]) -> None:
        self._mutants -= names
