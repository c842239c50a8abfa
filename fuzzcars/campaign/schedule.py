"""Which trials of a comparison are left, in what order, and how long they will take."""

import random
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from fuzzcars.core.records.comparison import CONTROLS, Arm, Comparison

# Rough figures for the default model on two cores. They serve until an arm has timed its own seeding.
_SECONDS_A_SEED = 1.5
_SLOWER = {"rs": 2, "rsft": 2, "ars": 2}
_SECONDS_TO_START_AND_MEASURE = 3


class Slot(NamedTuple):
    arm: Arm
    number: int
    random_seed: int


def remaining_slots(record: Comparison) -> list[Slot]:
    """Trial 1 of every arm, then trial 2, so that a slow hour of the machine falls on all arms alike."""
    done = {(trial.arm, trial.number) for trial in record.trials}
    return [
        Slot(arm, number, random.Random(f"{record.plan.random_seed} {arm} {number}").getrandbits(31))
        for number in range(1, record.trials_wanted + 1)
        for arm in record.plan.methods
        if (arm, number) not in done
    ]


def batches(slots: Sequence[Slot], jobs: int) -> list[Sequence[Slot]]:
    return [slots[start : start + jobs] for start in range(0, len(slots), jobs)]


def seconds_left(record: Comparison, jobs: int) -> float:
    plan, total = record.plan, 0.0
    for batch in batches(remaining_slots(record), jobs):
        seeding = [_seeding_seconds(record, slot.arm) for slot in batch]
        fuzzing = plan.fuzzing.time - (min(seeding) if plan.charge_seeding else 0)
        total += sum(seeding) + max(fuzzing, 0) + _SECONDS_TO_START_AND_MEASURE
    return total


def _seeding_seconds(record: Comparison, arm: Arm) -> float:
    if timed := [trial.seeding.cost.seconds for trial in record.trials_of(arm) if trial.seeding]:
        return mean(timed)
    if arm in CONTROLS:
        return 0
    settings = record.plan.seeding
    slower = _SLOWER | {"mcmc": settings.sampler.steps + 1, "smc": settings.sampler.particles}
    guess = settings.count * _SECONDS_A_SEED * slower.get(arm, 1)
    return min(guess, settings.time_budget or guess)
