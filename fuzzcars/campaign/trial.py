"""The fuzzing half of one trial. It shares no file with its caller, so any pool can run it."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fuzzcars.campaign.stages import Stages
from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.inputs import save_input
from fuzzcars.core.records.comparison import Outcome, line_ranges
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.targets.faults import Sighting

_MOST_SEEDS_PAIRED = 200


class Task(NamedTuple):
    parcel: Parcel
    settings: FuzzSettings
    random_seed: int
    seeds: list[bytes]


class Result(NamedTuple):
    outcome: Outcome
    sightings: list[Sighting]
    """One for each of the outcome's findings."""


def run_trial(task: Task) -> Result:
    build, format = task.parcel.open()
    with TemporaryDirectory(prefix="fuzzcars-") as scratch:
        folder = CampaignFolder(Path(scratch))
        with Stages(build, format, folder, task.settings, {}) as stages:
            stages.add({"seeds": [save_input(folder.seeds, seed) for seed in task.seeds]})
            stages.fuzz(sitting := stages.new_sitting(task.random_seed))
            measurement = stages.check_and_measure([sitting], minimize=False)
            if (broken := stages.conclude()) or not measurement:
                raise broken or BrokenRunError(f"{build.target.name} crashes as it starts.")
            accepted = sum(stages.tracer.trace(seed).accepted for seed in task.seeds if seed in stages.corpus)
            findings = list(map(task.parcel.with_home_paths, stages.findings.all))
            sightings = list(map(stages.findings.sighting_of, findings))
    coverage = measurement.coverage
    outcome = Outcome(
        seeds=len(task.seeds),
        accepted_seeds=accepted,
        diversity=diversity(task.seeds),
        from_seeds=measurement.over_time[0].totals,
        after_fuzzing=coverage.totals,
        over_time=measurement.over_time,
        covered={file.name: line_ranges(file.covered) for file in coverage.files if file.covered},
        executions=sitting.executions,
        seconds=sitting.seconds,
        findings=findings,
        unchecked=stages.caveats.sentences,
    )
    return Result(outcome, sightings)


def diversity(seeds: Sequence[bytes]) -> float | None:
    """0 for copies of one text, and 1 for texts that have no three bytes in a row in common."""
    sample = seeds[:: len(seeds) // _MOST_SEEDS_PAIRED + 1]
    trigrams = [{seed[at : at + 3] for at in range(max(len(seed) - 2, 1))} for seed in sample]
    distances = [len(a ^ b) / len(a | b) for a, b in itertools.combinations(trigrams, 2)]
    return mean(distances) if distances else None
