"""A campaign's seeding stage: here, or on a cluster's GPU workers."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.errors import InputError
from fuzzcars.core.feedback import Tracer
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.progress import Progress
from fuzzcars.core.records import save_record
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.records.seeding import Seeding, SeedingSettings
from fuzzcars.core.target import Build
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.tracer import Death
from fuzzcars.formats import Format

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster


def saved_seeds(folder: CampaignFolder) -> list[Path]:
    return list_inputs([folder.seeds]) if folder.seeds.exists() else []


class Seeds:
    """Makes the seeds that are missing from a count. The caller holds the folder."""

    def __init__(self, format: Format, folder: CampaignFolder, record: RunRecord, progress: Progress) -> None:
        if other := next((s.grammar for s in record.seedings if s.grammar not in (format.name, "")), None):
            raise InputError(f"{folder.seeds} holds seeds of the grammar {other}.", "Choose another --out.")
        self._format, self._folder, self._record, self._progress = format, folder, record, progress
        self._earlier = record.seedings
        self.deaths: list[Death] = []
        """Those on other machines."""

    def top_up(
        self, seeding: SeedingSettings, random_seed: int, tracer: Tracer | None, for_target: bool = True
    ) -> Seeding:
        if not (missing := self._missing(seeding)).count:
            return self._nothing(missing, random_seed)
        from fuzzcars.seeding.seeder import Seeder  # a continued campaign starts sooner without it

        return Seeder(missing, self._format).write(
            self._folder.seeds,
            random_seed,
            tracer,
            self._progress,
            for_target=for_target,
            on_record=self._save,
        )

    def top_up_remotely(
        self, seeding: SeedingSettings, random_seed: int, gpus: "Cluster", build: Build, limits: FuzzSettings
    ) -> Seeding:
        if not (missing := self._missing(seeding)).count:
            return self._nothing(missing, random_seed)
        from fuzzcars.campaign.remote_seeding import Order, seed_remotely

        parcel, orders = (
            Parcel.pack(build, self._format, travels=True),
            {self._folder.seeds: Order(random_seed)},
        )
        seedings, self.deaths = seed_remotely(gpus, parcel, missing, limits, orders, self._progress)
        self._save(seedings[self._folder.seeds])
        return seedings[self._folder.seeds]

    def _missing(self, seeding: SeedingSettings) -> SeedingSettings:
        return replace(seeding, count=max(seeding.count - len(saved_seeds(self._folder)), 0))

    def _nothing(self, settings: SeedingSettings, random_seed: int) -> Seeding:
        name, sha256 = self._format.name, self._format.grammar.sha256
        return Seeding(settings=settings, random_seed=random_seed, grammar=name, grammar_sha256=sha256)

    def _save(self, latest: Seeding) -> None:
        self._record.seedings = [*self._earlier, latest]
        save_record(self._folder.record, self._record)
