"""A campaign's stages: build, seed, fuzz, check the findings, measure, report. Run again, it continues."""

import shutil
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from fuzzcars.campaign.cluster_rounds import ClusterRounds
from fuzzcars.campaign.measure import measure, origins_of
from fuzzcars.campaign.outcome import Outcome
from fuzzcars.campaign.parcel import Parcel
from fuzzcars.campaign.versions import installed_versions
from fuzzcars.core.corpus import CampaignFolder, exclusive_use, list_inputs
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.files import write_atomically
from fuzzcars.core.formats import example_files
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records import load_record, save_record
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import Origin, RunRecord
from fuzzcars.core.records.seeding import Seeding, SeedingSettings
from fuzzcars.core.target import Build, Target
from fuzzcars.fuzzing import toolchain
from fuzzcars.fuzzing.builds import prepare
from fuzzcars.fuzzing.coverage import Replayer
from fuzzcars.fuzzing.findings import FindingStore, inputs_among
from fuzzcars.fuzzing.rerunner import Rerunner
from fuzzcars.fuzzing.supervisor import Supervisor
from fuzzcars.fuzzing.triage import Triage
from fuzzcars.grammar import Grammar

if TYPE_CHECKING:
    from fuzzcars.campaign.cluster import Cluster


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


def run_campaign(campaign: Campaign, outcome: Outcome, progress: Progress = SILENT) -> RunRecord:
    target, grammar, folder = campaign.target, campaign.grammar, campaign.folder
    toolchain.require("atheris")
    starting: dict[Origin, list[Path]] = {
        "examples": example_files(grammar.source) if grammar and campaign.use_examples else [],
        "user": inputs_among([*map(Path, target.seeds), *campaign.user_inputs]),
    }
    with exclusive_use(folder.root):
        _read_record(folder, target)  # the wrong folder is refused before a long build
        build = prepare(target, progress)
        if campaign.seeding:
            _seed(campaign, campaign.seeding, build, progress)
        starting["seeds"] = _seeds(folder)
        record = _open_record(folder, build, grammar)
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
        outcome.judge(record)
        for finding in record.findings:
            supervisor.store.save(finding)
        shutil.rmtree(folder.scratch)

        with Replayer(build, campaign.fuzzing.timeout, campaign.fuzzing.memory) as replayer:
            record.measurement = measure(replayer, folder.queue, record.origins, record.fuzzings, progress)
        save_record(folder.record, record)
        _report(record, folder, outcome, progress)
    return record


def seed_campaign(
    build: Build | None,
    grammar: Grammar,
    folder: CampaignFolder,
    seeding: SeedingSettings,
    random_seed: int,
    progress: Progress = SILENT,
    for_target: bool = True,
    cluster: "Cluster | None" = None,
) -> Seeding:
    """Top seeds/ up to `seeding.count`. The caller holds the folder by `exclusive_use`."""
    record = _open_record(folder, build, grammar)
    if other := next((s.grammar for s in record.seedings if s.grammar != grammar.name), None):
        raise InputError(f"{folder.seeds} holds seeds of the grammar {other}.", "Choose another --out.")
    missing = replace(seeding, count=max(seeding.count - len(_seeds(folder)), 0))
    if not missing.count:
        return Seeding(
            settings=missing, random_seed=random_seed, grammar=grammar.name, grammar_sha256=grammar.sha256
        )

    from fuzzcars.seeding.seeder import Seeder  # a continued campaign has no use for it

    earlier = record.seedings

    def save(latest: Seeding) -> None:
        record.seedings = [*earlier, latest]
        save_record(folder.record, record)

    if build and cluster and (gpus := cluster.gpu_executor()):
        from fuzzcars.campaign.remote_seeding import Order, seed_remotely

        parcel, orders = Parcel.pack(build, grammar, travels=True), {folder.seeds: Order(random_seed)}
        (result,) = seed_remotely(gpus, parcel, missing, FuzzSettings(), orders, progress).values()
        save(result)
        return result
    with Replayer(build) if build else nullcontext() as tracer:
        result = Seeder(missing, grammar).write(
            folder.seeds, random_seed, tracer, progress, for_target=for_target, on_record=save
        )
    save(result)
    return result


def _seed(campaign: Campaign, seeding: SeedingSettings, build: Build, progress: Progress) -> None:
    if not campaign.grammar:
        progress.note(f"{build.target.name} names no grammar, so no seeds are made. --grammar gives it one.")
        return
    result = seed_campaign(
        build,
        campaign.grammar,
        campaign.folder,
        seeding,
        campaign.random_seed,
        progress,
        cluster=campaign.cluster,
    )
    if result.shortfall:
        if not (count := len(_seeds(campaign.folder))):
            raise BrokenRunError(f"No seed could be made: {result.shortfall}", "`fuzzcars fuzz` needs none.")
        progress.note(f"Going on with {count} of {seeding.count} seeds: {result.shortfall}")


def _triage(campaign: Campaign, build: Build, store: FindingStore, progress: Progress) -> None:
    with Rerunner(build, campaign.fuzzing) as rerunner:
        triage = Triage(campaign.folder, store, rerunner, progress)
        triage.find_leaks()
        triage.check_findings()
        triage.minimize_findings(campaign.grammar)


def _report(record: RunRecord, folder: CampaignFolder, outcome: Outcome, progress: Progress) -> None:
    progress.update("Writing the report")
    from fuzzcars.report.run_page import render_run  # its plotting library would delay the start of fuzzing

    write_atomically(folder.report, render_run(record).encode())
    outcome.write_files(record)


def _seeds(folder: CampaignFolder) -> list[Path]:
    return list_inputs([folder.seeds]) if folder.seeds.exists() else []


def _read_record(folder: CampaignFolder, target: Target | None) -> RunRecord:
    record = load_record(folder.record, RunRecord) if folder.record.exists() else RunRecord()
    if target and record.target not in (None, target.name):
        raise InputError(
            f"{folder.root} holds a campaign of {record.target}, not of {target.name}.",
            "Choose another --out. To start from its inputs, name its queue/ as a folder of inputs.",
        )
    return record


def _open_record(folder: CampaignFolder, build: Build | None, grammar: Grammar | None) -> RunRecord:
    """The folder's record, brought up to date with what this run uses."""
    record = _read_record(folder, build.target if build else None)
    for draft in [*folder.root.glob(".*.draft"), *folder.findings.glob("*/.*.draft")]:
        draft.unlink()  # a kill cut its write short
    record.versions = installed_versions(build)
    if build:
        record.target, record.target_spec = build.target.name, build.target.spec
        record.target_version = build.version
    if grammar:
        record.grammar, record.grammar_sha256 = grammar.name, grammar.sha256
    return record
