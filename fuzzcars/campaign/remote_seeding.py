"""Seeding as a task that shares no file with its caller, for a cluster's GPU workers."""

import functools
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.cluster.pools import Pool
from fuzzcars.core.inputs import list_inputs, save_input
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.seeding import Method, Seeding, SeedingSettings
from fuzzcars.coverage.tracer import CoverageTracer, Death
from fuzzcars.formats import Format
from fuzzcars.seeding.seeder import Seeder


class Order(NamedTuple):
    """As for `Seeder.write`."""

    random_seed: int
    method: Method | None = None
    steer: bool = True


def seed_remotely(
    pool: Pool,
    parcel: Parcel,
    settings: SeedingSettings,
    limits: FuzzSettings,
    orders: dict[Path, Order],
    progress: Progress,
) -> tuple[dict[Path, Seeding], list[Death]]:
    """Add `settings.count` new seeds to each of the folders. Texts that killed the target come back too."""
    running = {}
    for folder, order in orders.items():
        earlier = [path.read_bytes() for path in list_inputs(filter(Path.exists, [folder]))]
        running[pool.submit(_seed, parcel, settings, limits, order, earlier)] = folder
    seedings, deaths = {}, []
    for folder, (seeding, texts, died) in pool.as_they_end(running, progress, "Seeding on GPU workers"):
        for seed, text in zip(seeding.seeds, texts, strict=True):
            save_input(folder, text, Path(seed.name).suffix)
        seedings[folder] = seeding
        deaths += died
    return seedings, deaths


def _seed(
    parcel: Parcel, settings: SeedingSettings, limits: FuzzSettings, order: Order, earlier: list[bytes]
) -> tuple[Seeding, list[bytes], list[Death]]:
    build, format = parcel.open()
    assert format
    with (
        TemporaryDirectory(prefix="fuzzcars-") as scratch,
        CoverageTracer(build, limits) as tracer,
    ):
        folder = Path(scratch, "seeds")
        for text in earlier:
            save_input(folder, text)
        seeder = _seeder(settings, format.source)
        seeding = seeder.write(folder, order.random_seed, tracer, method=order.method, steer=order.steer)
        return seeding, [(folder / seed.name).read_bytes() for seed in seeding.seeds], tracer.deaths()


@functools.lru_cache(maxsize=1)
def _seeder(settings: SeedingSettings, grammar: str) -> Seeder:
    """It keeps the model loaded between tasks. A grammar that is edited comes with another path."""
    return Seeder(settings, Format.load(grammar))
