"""A campaign's stages: build, seed, fuzz, check the findings, measure, report. Run again, it continues."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzcars.campaign.ci_job import CiJob
from fuzzcars.campaign.record import open_record, read_record
from fuzzcars.campaign.seeds import saved_seeds, top_up_seeds
from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.files import write_atomically
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records import save_record
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import Origin, RunRecord
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Build, Target
from fuzzcars.corpus.folder import CampaignFolder, exclusive_use
from fuzzcars.coverage.measurement import measure, origins_of
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.engines.atheris import Supervisor
from fuzzcars.engines.cluster import ClusterRounds
from fuzzcars.findings.store import FindingStore, inputs_among
from fuzzcars.findings.triage import Triage
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.targets import toolchain
from fuzzcars.targets.builds import prepare
from fuzzcars.targets.executor import Rerunner

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster


@dataclass(frozen=True, kw_only=True)
class Campaign:
    target: Target
    grammar: Grammar | None
    folder: CampaignFolder
    fuzzing: FuzzSettings
    random_seed: int
    seeding: SeedingSettings | None = None
    """None fuzzes from the seeds that are there."""
    user_inputs: tuple[Path, ...] = ()
    use_examples: bool = True
    cluster: "Cluster | None" = None


def run_campaign(campaign: Campaign, ci_job: CiJob, progress: Progress = SILENT) -> RunRecord:
    target, grammar, folder = campaign.target, campaign.grammar, campaign.folder
    toolchain.require("atheris")
    starting: dict[Origin, list[Path]] = {
        "examples": Format.of(grammar).example_files if grammar and campaign.use_examples else [],
        "user": inputs_among([*map(Path, target.seeds), *campaign.user_inputs]),
    }
    with exclusive_use(folder):
        read_record(folder, target)  # the wrong folder is refused before a long build
        build = prepare(target, progress)
        if campaign.seeding:
            _seed(campaign, campaign.seeding, build, progress)
        starting["seeds"] = saved_seeds(folder)
        record = open_record(folder, build, grammar)
        record.origins = origins_of(starting) | record.origins
        save_record(folder.record, record)

        inputs = [path for paths in starting.values() for path in paths]
        supervisor = Supervisor(
            build, grammar, folder, inputs, campaign.fuzzing, campaign.random_seed, progress
        )
        record.fuzzings.append(supervisor.sitting)
        fuzzer: Supervisor | ClusterRounds = supervisor
        if campaign.cluster:
            parcel = Parcel.pack(build, grammar, travels=True)
            fuzzer = ClusterRounds(campaign.cluster, parcel, supervisor, folder, inputs, progress)
        fuzzer.run(on_record=lambda: save_record(folder.record, record))
        _triage(campaign, build, supervisor.store, progress)
        record.findings = supervisor.store.findings
        ci_job.judge(record)
        for finding in record.findings:
            supervisor.store.save(finding)
        shutil.rmtree(folder.scratch)

        with CoverageTracer(build, campaign.fuzzing.timeout, campaign.fuzzing.memory) as replayer:
            record.measurement = measure(replayer, folder.queue, record.origins, record.fuzzings, progress)
        save_record(folder.record, record)
        _report(record, folder, ci_job, progress)
    return record


def _seed(campaign: Campaign, seeding: SeedingSettings, build: Build, progress: Progress) -> None:
    if not campaign.grammar:
        progress.note(f"{build.target.name} names no grammar, so no seeds are made. --grammar gives it one.")
        return
    result = top_up_seeds(
        build,
        campaign.grammar,
        campaign.folder,
        seeding,
        campaign.random_seed,
        progress,
        limits=campaign.fuzzing,
        cluster=campaign.cluster,
    )
    if result.shortfall:
        if not (count := len(saved_seeds(campaign.folder))):
            raise BrokenRunError(f"No seed could be made: {result.shortfall}", "`fuzzcars fuzz` needs none.")
        progress.note(f"Going on with {count} of {seeding.count} seeds: {result.shortfall}")


def _triage(campaign: Campaign, build: Build, store: FindingStore, progress: Progress) -> None:
    with Rerunner(build, campaign.fuzzing) as rerunner:
        triage = Triage(campaign.folder, store, rerunner, progress)
        triage.find_leaks()
        triage.check_findings()
        triage.minimize_findings(campaign.grammar)


def _report(record: RunRecord, folder: CampaignFolder, ci_job: CiJob, progress: Progress) -> None:
    progress.update("Writing the report")
    from fuzzcars.report.run_page import render_run  # its plotting library would delay the start of fuzzing

    write_atomically(folder.report, render_run(record).encode())
    ci_job.write_files(record)
