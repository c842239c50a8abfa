"""Fuzzing on a cluster: in each round every job fuzzes the whole corpus, and what they find is merged."""

import dataclasses
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import FuzzcarsError
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.findings import Signature
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.engines.atheris import AtherisEngine
from fuzzcars.engines.engine import News, Tally
from fuzzcars.targets.faults import Sighting

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster

_SHORTEST_ROUND, _LONGEST_ROUND = 2, 300
_SIGHTINGS_OF_A_FAULT = 3
_MOST_SUSPECTS = 5000
_SUMMED = ("executions", "mutants", "mutations", "suspects", "deaths", "cut_short", "stalls")


class _Part(NamedTuple):
    """What one job brings back from a round."""

    news: News
    tally: Tally
    caveats: dict[str, str]
    failure: FuzzcarsError | None


class ClusterEngine:
    def __init__(
        self,
        cluster: "Cluster",
        parcel: Parcel,
        corpus: Corpus,
        learned: Path,
        settings: FuzzSettings,
        random_seed: int,
        caveats: Caveats,
        progress: Progress,
    ) -> None:
        self._cluster, self._parcel, self._corpus, self._settings = cluster, parcel, corpus, settings
        self._learned, self._caveats, self._progress = learned, caveats, progress
        self._rng = random.Random(random_seed)
        self.tally = Tally()
        self.is_done = False
        self._worker_seconds = 0.0
        self._news = self._rounds()

    def start(self) -> None:
        """Its jobs start with the first round."""

    def offer(self, data: bytes) -> None:
        """Each round starts from the corpus as it then is."""

    def spare(self, cores: int) -> None:
        """Its jobs have other machines' cores."""

    def restart(self) -> News:
        return News()

    def poll(self) -> News:
        news = next(self._news, None)
        self.is_done = news is None
        return news or News()

    def stop(self, at_once: bool) -> News:
        return News()

    def _rounds(self) -> Iterator[News]:
        lengths = list(round_lengths(self._settings.time))
        for number, seconds in enumerate(lengths, 1):
            yield from self._round(seconds, f"Fuzzing, round {number} of {len(lengths)}")

    def _round(self, seconds: float, stage: str) -> Iterator[News]:
        settings, began = replace(self._settings, time=seconds, jobs=1), self.tally.seconds
        inputs = list(map(self._corpus.read, self._corpus.sizes))
        hints = self._learned.read_bytes() if self._learned.exists() else b""
        # More tasks than threads would run one after another, and stretch the round.
        jobs = max(min(self._settings.jobs, self._cluster.threads()), 1)
        running = {
            self._cluster.submit(_fuzz, self._parcel, settings, self._rng.getrandbits(31), inputs, hints): job
            for job in range(jobs)
        }
        tally = self.tally
        detail = (
            f"{jobs} jobs, {tally.executions:,} executions, {tally.edges:,} edges, {len(inputs):,} inputs"
        )
        for ended in self._cluster.watch(running, self._progress, stage, seconds, detail):
            if not ended:
                yield News()
                continue
            _, part = ended
            self._count(part.tally, began)
            self._caveats.merge(part.caveats)
            found = {data: round(began + moment, 3) for data, moment in part.news.found.items()}
            yield dataclasses.replace(part.news, found=found)
            if part.failure:
                raise part.failure

    def _count(self, part: Tally, began: float) -> None:
        tally = self.tally
        for name in _SUMMED:
            setattr(tally, name, getattr(tally, name) + getattr(part, name))
        tally.seconds = max(tally.seconds, round(began + part.seconds, 3))
        tally.edges, tally.mebibytes = max(tally.edges, part.edges), part.mebibytes
        tally.branched |= part.branched
        tally.unawaited |= part.unawaited
        if tally.mutating_since is None and part.mutating_since is not None:
            tally.mutating_since = began + part.mutating_since
        self._worker_seconds += part.seconds
        weight = part.seconds / (self._worker_seconds or 1)
        tally.mutator_share += weight * (part.mutator_share - tally.mutator_share)


def round_lengths(total: float) -> Iterator[float]:
    """Most is found early, so early rounds are short. Each starts by running the corpus, so they grow."""
    left = total
    while left:
        length = min(max(total - left, total / 8, _SHORTEST_ROUND), _LONGEST_ROUND)
        length = length if left >= 1.5 * length else left
        yield length
        left -= length


def _fuzz(
    parcel: Parcel, settings: FuzzSettings, random_seed: int, inputs: list[bytes], hints: bytes
) -> _Part:
    build, format = parcel.open()
    news, caveats, failure, mebibytes = News(), Caveats(), None, 0
    with TemporaryDirectory(prefix="fuzzcars-") as scratch:
        corpus = Corpus(folder := CampaignFolder(Path(scratch)))
        corpus.add(inputs, "fuzzing")
        folder.learned.write_bytes(hints)
        engine = AtherisEngine(build, format, folder, settings, random_seed, caveats)
        try:
            engine.start()
            while not engine.is_done:
                news.extend(engine.poll())
                news.sightings = _condensed(news.sightings, corpus)
                del news.suspects[_MOST_SUSPECTS:]
                mebibytes = engine.tally.mebibytes or mebibytes
        except FuzzcarsError as error:  # what it has found until then must still come home
            failure = error
        finally:
            news.extend(engine.stop(at_once=not engine.is_done))
    news.sightings = [seen._replace(fault=parcel.with_home_paths(seen.fault)) for seen in news.sightings]
    return _Part(news, dataclasses.replace(engine.tally, mebibytes=mebibytes), caveats.by_topic, failure)


def _condensed(sightings: list[Sighting], corpus: Corpus) -> list[Sighting]:
    """A few of each fault, and those of the corpus. The first stands for the hits of the rest."""
    kept: list[Sighting] = []
    first: dict[Signature, int] = {}
    counts: Counter[Signature] = Counter()
    for sighting in sightings:
        index = first.setdefault(signature := sighting.fault.signature, len(kept))
        counts[signature] += 1
        if counts[signature] <= _SIGHTINGS_OF_A_FAULT or sighting.data in corpus:
            kept.append(sighting)
        else:
            kept[index] = kept[index]._replace(hits=kept[index].hits + sighting.hits)
    return kept
