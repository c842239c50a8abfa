"""A sitting on a cluster: in each round every job fuzzes the whole corpus, and what they find is merged."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.inputs import input_name, save_input
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import Fuzzing, FuzzSettings, MemoryPoint
from fuzzcars.corpus.corpus import read_input
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.engines.atheris import Supervisor

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster

_SHORTEST_ROUND, _LONGEST_ROUND = 2, 300


class _Harvest(NamedTuple):
    sitting: Fuzzing
    found: list[bytes]
    failing_inputs: list[list[bytes]]
    """For each of the sitting's findings."""


class ClusterRounds:
    """Runs in the place of a supervisor, which has staged the corpus, and fills its sitting and its store."""

    def __init__(
        self,
        cluster: "Cluster",
        parcel: Parcel,
        supervisor: Supervisor,
        folder: CampaignFolder,
        starting_inputs: list[Path],
        progress: Progress,
    ) -> None:
        self._cluster, self._parcel, self._folder, self._progress = cluster, parcel, folder, progress
        self._sitting, self._store = supervisor.sitting, supervisor.store
        self._origins = {input_name(read_input(path)): str(path) for path in reversed(starting_inputs)}
        self._corpus = {path.name: path.read_bytes() for path in folder.queue.iterdir()}
        self._rng = random.Random(self._sitting.random_seed)
        self._worker_seconds = 0.0

    def run(self, on_record: Callable[[], None]) -> None:
        """`on_record` is called after each round, however that ends, to save the sitting."""
        lengths = list(round_lengths(self._sitting.settings.time))
        for number, seconds in enumerate(lengths, 1):
            try:
                self._round(seconds, f"Fuzzing, round {number} of {len(lengths)}")
            finally:
                on_record()

    def _round(self, seconds: float, stage: str) -> None:
        sitting, began = self._sitting, self._sitting.seconds
        settings, corpus = replace(sitting.settings, time=seconds, jobs=1), list(self._corpus.values())
        # More tasks than threads would run one after another, and stretch the round.
        jobs = max(min(sitting.settings.jobs, self._cluster.threads()), 1)
        running = {
            self._cluster.submit(_fuzz, self._parcel, settings, self._rng.getrandbits(31), corpus): job
            for job in range(jobs)
        }
        detail = (
            f"{jobs} jobs, {sitting.executions:,} executions, {sitting.edges:,} edges, "
            f"{len(corpus):,} inputs, {len(sitting.findings)} findings"
        )
        mebibytes = 0
        for _, harvest in self._cluster.as_they_end(running, self._progress, stage, seconds, detail):
            self._merge(harvest, began)
            mebibytes = max([mebibytes, *(point.mebibytes for point in harvest.sitting.memory)])
        if mebibytes:
            sitting.memory.append(MemoryPoint(sitting.seconds, mebibytes))

    def _merge(self, harvest: _Harvest, began: float) -> None:
        sitting, part = self._sitting, harvest.sitting
        for finding, inputs in zip(part.findings, harvest.failing_inputs, strict=True):
            self._keep(finding, inputs)
        sitting.findings = [finding for finding in self._store.findings if finding.id in self._store.hits]
        for data in harvest.found:
            if (name := input_name(data)) not in self._corpus:
                save_input(self._folder.queue, data)
                self._corpus[name] = data
                sitting.found_at[name] = round(began + part.found_at[name], 3)
        sitting.seconds = max(sitting.seconds, round(began + part.seconds, 3))
        sitting.executions += part.executions
        sitting.edges = max(sitting.edges, part.edges)
        self._worker_seconds += part.seconds
        weight = part.seconds / self._worker_seconds
        sitting.mutator_share += weight * (part.mutator_share - sitting.mutator_share)

    def _keep(self, finding: Finding, inputs: list[bytes]) -> None:
        for data in inputs:
            name = input_name(data)
            origin = self._origins.get(name, "fuzzing")
            kept = self._store.add(finding.fault, data, origin, keep=name in self._corpus)
            self._store.announce(kept, self._progress)
        kept.hits += finding.hits - len(inputs)
        self._store.save(kept)


def round_lengths(total: float) -> Iterator[float]:
    """Most is found early, so early rounds are short. Each starts by running the corpus, so they grow."""
    left = total
    while left:
        length = min(max(total - left, total / 8, _SHORTEST_ROUND), _LONGEST_ROUND)
        length = length if left >= 1.5 * length else left
        yield length
        left -= length


def _fuzz(parcel: Parcel, settings: FuzzSettings, random_seed: int, corpus: list[bytes]) -> _Harvest:
    build, grammar = parcel.open()
    with TemporaryDirectory(prefix="fuzzcars-") as scratch:
        folder = CampaignFolder(Path(scratch))
        for data in corpus:
            save_input(folder.queue, data)
        supervisor = Supervisor(build, grammar, folder, [], settings, random_seed)
        sitting = supervisor.run()
        found = [(folder.queue / name).read_bytes() for name in sitting.found_at]
        failing = [list(map(read_input, supervisor.store.inputs(finding))) for finding in sitting.findings]
    sitting.findings = parcel.with_home_paths(sitting.findings)
    return _Harvest(sitting, found, failing)
