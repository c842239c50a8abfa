"""A campaign's stages: build, seed, fuzz, check the findings, measure, report. Run again, it continues."""

import dataclasses
import functools
import shutil
from contextlib import suppress
from pathlib import Path

from fuzzcars.campaign.campaign import Campaign
from fuzzcars.campaign.ci_job import CiJob
from fuzzcars.campaign.feeding.start import start_feeder
from fuzzcars.campaign.record import open_record, read_record
from fuzzcars.campaign.refusals import refusal_note
from fuzzcars.campaign.seeds import Seeds, saved_seeds
from fuzzcars.campaign.stages import Stages
from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.files import write_atomically
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records import save_record
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Build
from fuzzcars.corpus.folder import CampaignFolder, exclusive_use, inputs_among
from fuzzcars.coverage.tracer import CoverageTracer, Death
from fuzzcars.formats import Format
from fuzzcars.learning import fitting_format, harvest_roots
from fuzzcars.seeding.language import with_language
from fuzzcars.targets import toolchain
from fuzzcars.targets.builds import prepare


def run_campaign(campaign: Campaign, ci_job: CiJob, progress: Progress = SILENT) -> RunRecord:
    """A run that proves nothing still writes its reports, which say so, before it raises."""
    target, format, folder = campaign.target, campaign.format, campaign.folder
    toolchain.require("atheris")
    user_inputs = inputs_among([*map(Path, target.seeds), *campaign.user_inputs])
    with exclusive_use(folder):
        read_record(folder, target)  # the wrong folder is refused before a long build
        build = prepare(target, progress)
        deaths: list[Death] = []
        if not format and campaign.learning and campaign.fuzzing.mutator == "grammar":
            format, deaths = _fitting(build, campaign, progress)
        seeding = campaign.seeding and with_language(campaign.seeding, target.description, format)
        campaign = dataclasses.replace(campaign, format=format, seeding=seeding)
        record = open_record(folder, build, format)
        record.broken = "The run did not get to its end."
        save = functools.partial(save_record, folder.record, record)
        save()
        with Stages(build, format, folder, campaign.fuzzing, record.origins, progress) as stages:
            stages.findings.examine(deaths, "learning")
            if campaign.seeding and not campaign.has_budget:
                _seed(campaign, campaign.seeding, build, record, stages, progress)
            examples = format.example_files if format and campaign.use_examples else []
            stages.add({"examples": examples, "user": user_inputs, "seeds": saved_seeds(folder)})
            record.fuzzings.append(sitting := stages.new_sitting(campaign.random_seed))
            save()
            if sitting.settings.time:
                with start_feeder(campaign, build, record, stages, progress) as feeder:
                    stages.fuzz(sitting, feeder, campaign.cluster, on_record=save)
            record.measurement = stages.check_and_measure(record.fuzzings, minimize=True)
            record.findings = stages.findings.all
            ci_job.judge(record, stages.caveats)
            stages.findings.save()
            broken = stages.conclude()
        if not (broken or record.measurement or record.failed):
            broken = BrokenRunError(f"{target.name} crashes as it starts, so no input was run.")
        record.broken, record.unchecked = str(broken) if broken else None, stages.caveats.sentences
        save()
        shutil.rmtree(folder.scratch, ignore_errors=True)
        _report(record, folder, ci_job, progress)
    if broken:
        raise broken
    return record


def _fitting(build: Build, campaign: Campaign, progress: Progress) -> tuple[Format | None, list[Death]]:
    format = None
    # A target that does not start fails again in the later stages, which can say why.
    with CoverageTracer(build, campaign.fuzzing) as tracer, suppress(BrokenRunError):
        format = fitting_format(harvest_roots(build), tracer)
    if format:
        progress.note(f"{build.target.name} names no grammar, and its tests fit the bundled {format.name}.")
    return format, tracer.deaths()


def _seed(
    campaign: Campaign,
    seeding: SeedingSettings,
    build: Build,
    record: RunRecord,
    stages: Stages,
    progress: Progress,
) -> None:
    if not campaign.format:
        progress.note(f"{build.target.name} names no grammar, so no seeds are made. --grammar gives it one.")
        return
    seeds = Seeds(campaign.format, campaign.folder, record, progress)
    gpus = campaign.cluster and campaign.cluster.gpus()
    if gpus:
        result = seeds.top_up_remotely(seeding, campaign.random_seed, gpus, build, campaign.fuzzing)
    else:
        result = seeds.top_up(seeding, campaign.random_seed, stages.tracer)
    stages.findings.examine([*stages.tracer.deaths(), *seeds.deaths], "seeding")
    if note := refusal_note(campaign.format.grammar, saved_seeds(campaign.folder), stages.tracer):
        stages.caveats.add(note)
    if result.shortfall:
        if not (count := len(saved_seeds(campaign.folder))):
            raise BrokenRunError(f"No seed could be made: {result.shortfall}", "`fuzzcars fuzz` needs none.")
        progress.note(f"Going on with {count} of {seeding.count} seeds: {result.shortfall}")


def _report(record: RunRecord, folder: CampaignFolder, ci_job: CiJob, progress: Progress) -> None:
    progress.update("Writing the report")
    from fuzzcars.report.run_page import render_run  # its plotting library would delay the start of fuzzing

    write_atomically(folder.report, render_run(record).encode())
    ci_job.write_files(record)
