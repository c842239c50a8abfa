"""What runs and trials alike do with a corpus: fuzz, check the findings, measure."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from fuzzcars.campaign.feeding.feeder import Feeder
from fuzzcars.campaign.proof import Proof
from fuzzcars.campaign.sitting import Sitting
from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.fuzzing import LONGEST_INPUT, Fuzzing, FuzzSettings, Origin
from fuzzcars.core.records.run import Measurement
from fuzzcars.core.target import Build
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.measurement import Measured, measure
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.engines.atheris import AtherisEngine, whole_inputs
from fuzzcars.engines.cluster import ClusterEngine
from fuzzcars.engines.engine import Engine, Tally
from fuzzcars.findings.findings import Findings
from fuzzcars.findings.store import now
from fuzzcars.formats import Format
from fuzzcars.targets.cache import digest
from fuzzcars.targets.executor import NO_LEAK_CHECK, Executor

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster

_LEAST_SECONDS_TO_MINIMIZE = 10
_SHARE_TO_MINIMIZE = 0.1
"""Of the fuzzing time."""


class Stages:
    """For the one process that holds the folder's lock."""

    def __init__(
        self,
        build: Build,
        format: Format | None,
        folder: CampaignFolder,
        settings: FuzzSettings,
        origins: dict[str, Origin],
        progress: Progress = SILENT,
    ) -> None:
        self._build, self._format, self._folder, self._settings = build, format, folder, settings
        self._progress = progress
        self.caveats = Caveats(progress)
        self.corpus = Corpus(folder, origins)
        self._fuzzed: tuple[Proof, Tally, int] | None = None

    def __enter__(self) -> Self:
        build, folder = self._build, self._folder
        with ExitStack() as cleanup:
            executor = cleanup.enter_context(Executor(build, self._settings, self.caveats))
            self.tracer = cleanup.enter_context(CoverageTracer(build, self._settings, self.caveats))
            self.findings = Findings(folder, executor, self.corpus, self._progress)
            self.corpus.add(
                (data for data, _ in whole_inputs(folder.found).values()), "fuzzing"
            )  # of a killed run
            self._cleanup = cleanup.pop_all()
        for blind_spot in build.blind_spots:
            self.caveats.add(blind_spot)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add(self, starting_inputs: dict[Origin, list[Path]]) -> None:
        failing = self.findings.failing_inputs()
        for origin, paths in starting_inputs.items():
            self.corpus.add_files(paths, origin, failing)

    def new_sitting(self, random_seed: int) -> Fuzzing:
        settings = self._settings
        limit = settings.max_len or self.corpus.length_limit()
        if cut := self.corpus.longer_than(limit):
            fix = " A larger --max-len takes more." if limit < LONGEST_INPUT else ""
            self.caveats.add(
                f"Fuzzing sees only the first {limit:,} bytes of {cut} of the starting inputs.{fix}"
            )
        settings = replace(settings, max_len=limit, mutator=settings.mutator if self._format else "bytes")
        return Fuzzing(settings=settings, random_seed=random_seed, started=now())

    def inputs_that_count(self) -> list[str]:
        """They cover all that the corpus does. Those that are new come last."""
        measured = self._measured()
        return [*itertools.chain(*measured.useful.values()), *measured.lacking(self.corpus)]

    def fuzz(
        self,
        record: Fuzzing,
        feeder: Feeder | None = None,
        cluster: "Cluster | None" = None,
        on_record: Callable[[], None] = lambda: None,
    ) -> None:
        if not record.settings.time:
            return
        common = (record.settings, record.random_seed, self.caveats, self._progress)
        engine: Engine
        if cluster:
            parcel = Parcel.pack(self._build, self._format, travels=True)
            engine = ClusterEngine(cluster, parcel, self.corpus, self._folder.learned, *common)
        else:
            engine = AtherisEngine(self._build, self._format, self._folder, *common)
        proof = Proof(self._build, record.settings, self.findings)
        sitting = Sitting(record, engine, self.corpus, self.findings, feeder, self._progress)
        sitting.run(proof, on_record)
        self._fuzzed = proof, engine.tally, sitting.suspects_checked

    def check_and_measure(self, sittings: list[Fuzzing], minimize: bool) -> Measurement | None:
        """Each step may meet a fault, so the findings are checked after each. None if nothing can run."""
        findings, corpus = self.findings, self.corpus
        findings.check()
        measured = self._measured()
        findings.screen(map(corpus.read, self._with_progress(measured.lacking(corpus))), "measuring")
        findings.check()
        if minimize:
            seconds = max(_LEAST_SECONDS_TO_MINIMIZE, _SHARE_TO_MINIMIZE * self._settings.time)
            findings.minimize(self._format.grammar if self._format else None, seconds)
            findings.check()
        if findings.stop_the_start:
            return None
        measurement = measure(self.tracer, corpus, sittings, measured, self._progress)
        findings.examine(self.tracer.deaths(), "measuring")
        findings.check()
        if NO_LEAK_CHECK not in self.caveats.sentences:  # or the next run would take them for checked
            measured.save(self._folder.measured)
        return measurement

    def conclude(self) -> BrokenRunError | None:
        """Once a baseline has had its say. See `Proof.conclude`."""
        if not self._fuzzed:
            return None
        proof, tally, suspects_checked = self._fuzzed
        return proof.conclude(tally, suspects_checked, self.caveats)

    def _measured(self) -> Measured:
        target, limits = self._build.target, self._settings
        terms = (target.expect, target.measure, target.sanitizers, target.allow_write, target.allow_network)
        key = digest(
            self._build.code, target.function, self._build.takes_text, terms, limits.timeout, limits.memory
        )
        return Measured.load(self._folder.measured, key, self.corpus)

    def _with_progress(self, names: list[str]) -> Iterator[str]:
        for done, name in enumerate(names):
            self._progress.update("Checking inputs", done, len(names), f"{done:,} of {len(names):,} inputs")
            yield name
