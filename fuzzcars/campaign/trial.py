"""The fuzzing half of one trial. It shares no file with its caller, so any executor can run it."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.inputs import save_input
from fuzzcars.core.progress import SILENT
from fuzzcars.core.records.comparison import Outcome, line_ranges
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.measurement import measure, origins_of
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.engines.atheris import Supervisor
from fuzzcars.findings.triage import Triage
from fuzzcars.targets.executor import Rerunner

_MOST_SEEDS_PAIRED = 200


class Task(NamedTuple):
    parcel: Parcel
    settings: FuzzSettings
    random_seed: int
    seeds: list[bytes]


class Result(NamedTuple):
    outcome: Outcome
    failing_inputs: list[bytes]
    """One for each of the outcome's findings."""


def run_trial(task: Task) -> Result:
    build, grammar = task.parcel.open()
    settings = task.settings
    with TemporaryDirectory(prefix="fuzzcars-") as scratch:
        folder = CampaignFolder(Path(scratch))
        seeds = [save_input(folder.seeds, seed) for seed in task.seeds]
        supervisor = Supervisor(build, grammar, folder, seeds, settings, task.random_seed)
        sitting, store = supervisor.run(), supervisor.store
        if store.findings:
            with Rerunner(build, settings) as rerunner:
                Triage(folder, store, rerunner, SILENT).check_findings()
        failing = [store.inputs(finding)[0].read_bytes() for finding in store.findings]
        with CoverageTracer(build, settings.timeout, settings.memory) as replayer:
            survivors = (seed for seed in seeds if (folder.queue / seed.name).exists())
            accepted = sum(replayer.trace(seed.read_bytes()).accepted for seed in survivors)
            measurement = measure(replayer, folder.queue, origins_of({"seeds": seeds}), [sitting])
    coverage = measurement.coverage
    outcome = Outcome(
        seeds=len(seeds),
        accepted_seeds=accepted,
        diversity=diversity(task.seeds),
        from_seeds=measurement.over_time[0].totals,
        after_fuzzing=coverage.totals,
        over_time=measurement.over_time,
        covered={file.name: line_ranges(file.covered) for file in coverage.files if file.covered},
        executions=sitting.executions,
        seconds=sitting.seconds,
        findings=task.parcel.with_home_paths(store.findings),
    )
    return Result(outcome, failing)


def diversity(seeds: Sequence[bytes]) -> float | None:
    """0 for copies of one text, and 1 for texts that have no three bytes in a row in common."""
    sample = seeds[:: len(seeds) // _MOST_SEEDS_PAIRED + 1]
    trigrams = [{seed[at : at + 3] for at in range(max(len(seed) - 2, 1))} for seed in sample]
    distances = [len(a ^ b) / len(a | b) for a, b in itertools.combinations(trigrams, 2)]
    return mean(distances) if distances else None
