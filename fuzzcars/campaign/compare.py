"""Runs the trials that a comparison still lacks, and saves each as it ends."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from fuzzcars.campaign.remote_seeding import Order, seed_remotely
from fuzzcars.campaign.schedule import Slot, batches, remaining_slots, seconds_left
from fuzzcars.campaign.trial import Result, Task, run_trial
from fuzzcars.campaign.versions import installed_versions
from fuzzcars.cluster.parcel import Parcel
from fuzzcars.cluster.pools import Pool, local_pool
from fuzzcars.core.caveats import Caveats
from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.progress import Progress
from fuzzcars.core.records import save_record
from fuzzcars.core.records.comparison import Comparison, Trial
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.seeding import Seeding
from fuzzcars.core.target import Build, Target
from fuzzcars.corpus.corpus import read_input
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.findings.baseline import Baseline
from fuzzcars.findings.findings import Findings
from fuzzcars.formats import Format
from fuzzcars.report.comparison.exports import as_csv, as_markdown
from fuzzcars.report.comparison.page import render_comparison
from fuzzcars.report.figures import count, duration
from fuzzcars.seeding.seeder import Seeder
from fuzzcars.targets import toolchain
from fuzzcars.targets.executor import Executor
from fuzzcars.targets.faults import Sighting

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster

_MOST_NAMED = 4
_REPORTS = {"report.html": render_comparison, "report.md": as_markdown, "trials.csv": as_csv}


def examples_of(target: Target, format: Format) -> list[Path]:
    """What the `examples` arm starts from: the format's catalogue and the target's own inputs."""
    return format.example_files + list_inputs(map(Path, target.seeds))


class _Seeded(NamedTuple):
    slot: Slot
    seeding: Seeding | None
    charged_seconds: float
    task: Task


class Trials:
    """For the one process that holds the folder's lock."""

    def __init__(
        self,
        record: Comparison,
        folder: CampaignFolder,
        build: Build,
        format: Format,
        progress: Progress,
        cluster: "Cluster | None",
    ) -> None:
        self._record = record
        self._folder = folder
        self._build = build
        self._format = format
        self._progress = progress
        self._cluster = cluster
        self._parcel = Parcel.pack(build, format, travels=bool(cluster))
        self._seeder = Seeder(record.plan.seeding, format)
        self._findings: Findings

    def run(self, jobs: int, baseline: Baseline) -> None:
        """However it ends, the reports show the trials that are finished."""
        try:
            if slots := remaining_slots(self._record):
                with Executor(self._build, self._record.plan.fuzzing, Caveats()) as executor:
                    self._findings = Findings(self._folder, executor, None)
                    self._run(slots, jobs)
        finally:
            shutil.rmtree(self._folder.scratch, ignore_errors=True)
            baseline.apply(self._record.findings)
            if self._record.trials:
                self._progress.update("Writing the reports")
                for name, report in _REPORTS.items():
                    write_atomically(self._folder.root / name, report(self._record).encode())

    def _run(self, slots: Sequence[Slot], jobs: int) -> None:
        toolchain.require("atheris")  # before minutes go into seeds that could not be fuzzed
        record, note = self._record, self._progress.note
        record.versions = installed_versions(self._build)
        done = f", after {len(record.trials)} that are finished" if record.trials else ""
        left = round(seconds_left(record, jobs))
        note(f"{count(len(slots), 'trial')} to run{done}: roughly {duration(left)}.")
        with nullcontext(self._cluster) if self._cluster else local_pool(jobs) as pool:
            for batch in batches(slots, jobs):
                # Sampling takes every core, so all of it is over before any fuzzing starts.
                seedings = self._seed(batch)
                tasks = [self._task(slot, seedings.get(self._seeds_of(slot))) for slot in batch]
                for seeded, result in self._fuzz(tasks, pool):
                    trial = self._save(seeded, result)
                    left = round(seconds_left(record, jobs))
                    note(
                        f"{trial.arm}, trial {trial.number}: {count(trial.outcome.seeds, 'seed')},"
                        f" {count(trial.outcome.after_fuzzing.lines_covered, 'line')} after fuzzing."
                        + (f" About {duration(left)} left." if left else "")
                    )

    def _seeds_of(self, slot: Slot) -> Path:
        return self._folder.trials / f"{slot.arm}-{slot.number}"

    def _seed(self, batch: Sequence[Slot]) -> dict[Path, Seeding]:
        plan = self._record.plan
        # Steering would give each method prompts of its own.
        orders = {
            self._seeds_of(slot): Order(slot.random_seed, slot.arm, steer=False)
            for slot in batch
            if slot.arm != "none" and slot.arm != "examples"
        }
        for folder in orders:
            shutil.rmtree(folder, ignore_errors=True)  # an interrupted trial starts afresh
        if gpus := self._cluster and self._cluster.gpus():
            seedings, deaths = seed_remotely(
                gpus, self._parcel, plan.seeding, plan.fuzzing, orders, self._progress
            )
            self._findings.examine(deaths, "seeding")
            return seedings
        seedings = {}
        for folder, (random_seed, method, steer) in orders.items():
            with CoverageTracer(self._build, plan.fuzzing) as tracer:
                seedings[folder] = self._seeder.write(
                    folder, random_seed, tracer, self._progress, method=method, steer=steer
                )
                self._findings.examine(tracer.deaths(), "seeding")
        return seedings

    def _task(self, slot: Slot, seeding: Seeding | None) -> _Seeded:
        plan = self._record.plan
        files = examples_of(self._build.target, self._format) if slot.arm == "examples" else []
        if seeding:
            files = [self._seeds_of(slot) / seed.name for seed in seeding.seeds]
        charged = min(seeding.cost.seconds, plan.fuzzing.time) if seeding and plan.charge_seeding else 0.0
        settings = replace(plan.fuzzing, time=plan.fuzzing.time - charged)
        task = Task(self._parcel, settings, slot.random_seed, list(map(read_input, files)))
        return _Seeded(slot, seeding, charged, task)

    def _fuzz(self, batch: Sequence[_Seeded], pool: Pool) -> Iterator[tuple[_Seeded, Result]]:
        running = {pool.submit(run_trial, seeded.task): seeded for seeded in batch}
        names = [f"{seeded.slot.arm} {seeded.slot.number}" for seeded in batch]
        stage = f"Fuzzing {', '.join(names) if len(names) <= _MOST_NAMED else count(len(names), 'trial')}"
        return pool.as_they_end(
            running, self._progress, stage, max(seeded.task.settings.time for seeded in batch)
        )

    def _save(self, seeded: _Seeded, result: Result) -> Trial:
        slot, outcome = seeded.slot, result.outcome
        met = zip(outcome.findings, result.sightings, strict=True)
        findings = {
            kept.id: kept for kept in (self._keep(finding, sighting, slot) for finding, sighting in met)
        }
        # What seeding has met, and no trial, must fail the comparison too.
        told = {finding.id for finding in self._record.findings} | findings.keys()
        findings |= {f.id: f for f in self._findings.all if f.id in self._findings.hits and f.id not in told}
        trial = Trial(
            arm=slot.arm,
            number=slot.number,
            random_seed=slot.random_seed,
            seeding=seeded.seeding,
            charged_seconds=seeded.charged_seconds,
            outcome=replace(outcome, findings=list(findings.values())),
        )
        self._record.trials.append(trial)
        save_record(self._folder.comparison, self._record)
        return trial

    def _keep(self, finding: Finding, sighting: Sighting, slot: Slot) -> Finding:
        """File it under findings/, where all trials that meet one fault share a folder and an id."""
        source = "fuzzing" if finding.origin == "fuzzing" else "a seed"
        kept = self._findings.adopt(finding, sighting, f"{source} in trial {slot.number} of {slot.arm}")
        return replace(kept, hits=finding.hits)
