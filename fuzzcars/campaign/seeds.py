"""A campaign's seeding stage: here, or on a cluster's GPU workers."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from fuzzcars.campaign.record import open_record
from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.errors import InputError
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records import save_record
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.seeding import Seeding, SeedingSettings
from fuzzcars.core.target import Build
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster


_DEFAULT_LIMITS = FuzzSettings()


def saved_seeds(folder: CampaignFolder) -> list[Path]:
    return list_inputs([folder.seeds]) if folder.seeds.exists() else []


def top_up_seeds(
    build: Build | None,
    grammar: Grammar,
    folder: CampaignFolder,
    seeding: SeedingSettings,
    random_seed: int,
    progress: Progress = SILENT,
    for_target: bool = True,
    limits: FuzzSettings = _DEFAULT_LIMITS,
    cluster: "Cluster | None" = None,
) -> Seeding:
    """Make the seeds that are missing from `seeding.count`. The caller holds the folder."""
    record = open_record(folder, build, grammar)
    if other := next((s.grammar for s in record.seedings if s.grammar != grammar.name), None):
        raise InputError(f"{folder.seeds} holds seeds of the grammar {other}.", "Choose another --out.")
    missing = replace(seeding, count=max(seeding.count - len(saved_seeds(folder)), 0))
    if not missing.count:
        return Seeding(
            settings=missing, random_seed=random_seed, grammar=grammar.name, grammar_sha256=grammar.sha256
        )

    # A continued campaign has no use for these, and starts sooner without them.
    from fuzzcars.campaign.remote_seeding import Order, seed_remotely
    from fuzzcars.seeding.seeder import Seeder

    earlier = record.seedings

    def save(latest: Seeding) -> None:
        record.seedings = [*earlier, latest]
        save_record(folder.record, record)

    if build and cluster and (gpus := cluster.gpus()):
        parcel, orders = Parcel.pack(build, grammar, travels=True), {folder.seeds: Order(random_seed)}
        (result,) = seed_remotely(gpus, parcel, missing, limits, orders, progress).values()
        save(result)
        return result
    with CoverageTracer(build, limits.timeout, limits.memory) if build else nullcontext() as tracer:
        seeder = Seeder(missing, Format.of(grammar))
        return seeder.write(
            folder.seeds, random_seed, tracer, progress, for_target=for_target, on_record=save
        )
