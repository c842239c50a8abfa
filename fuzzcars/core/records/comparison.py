"""compare.json: repeated trials of several ways to seed one target."""

import itertools
from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct, field

from fuzzcars.core.records import Document
from fuzzcars.core.records.coverage import Totals
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import CoveragePoint
from fuzzcars.core.records.seeding import METHODS, Method, Seeding, SeedingSettings

Unsampled = Literal["examples", "none"]
Arm = Method | Unsampled
UNSAMPLED: tuple[Unsampled, ...] = get_args(Unsampled)
ARMS: tuple[Arm, ...] = (*METHODS, *UNSAMPLED)
CONTROLS: tuple[Arm, ...] = ("random", *UNSAMPLED)
"""The arms that need no model."""


class Plan(Struct, frozen=True, kw_only=True):
    """All that must stay the same for trials to be comparable."""

    target: str
    target_spec: str
    target_options: tuple[str, ...] = ()
    target_version: str
    grammar: str
    grammar_sha256: str
    methods: tuple[Arm, ...]
    """The first is tested against each of the others."""
    seeding: SeedingSettings
    """Each arm puts its own method in."""
    fuzzing: FuzzSettings
    """Of one trial."""
    charge_seeding: bool = False
    """The time that a trial spends on sampling is taken from its `fuzzing.time`."""
    random_seed: int
    """Those of the trials follow from it."""
    format_digest: str | None = None
    """Of the grammar with its hints and examples, and of the target's own inputs. None in format 1."""
    counts_whole_files: bool = True
    """Python's tests and import-time lines count, as they did for the trials of format 1."""


class Outcome(Struct, frozen=True, kw_only=True):
    """What came of one set of seeds."""

    seeds: int
    accepted_seeds: int
    """Those that the target took as valid."""
    diversity: float | None
    """The mean Jaccard distance between two seeds' sets of byte trigrams. None with fewer than two seeds."""
    from_seeds: Totals
    after_fuzzing: Totals
    over_time: list[CoveragePoint]
    covered: dict[str, str]
    """For each source file, the lines that ran, as `line_ranges` writes them."""
    executions: int
    seconds: float
    """Of fuzzing."""
    findings: list[Finding]
    unchecked: list[str] = []


class Trial(Struct, frozen=True, kw_only=True):
    arm: Arm
    number: int
    """From 1, within its arm."""
    random_seed: int
    seeding: Seeding | None
    """None for the arms that sample nothing."""
    charged_seconds: float = 0.0
    """The part of the total budget that was gone when fuzzing began."""
    outcome: Outcome


class Comparison(Document, kw_only=True):
    plan: Plan
    trials_wanted: int
    """For each arm."""
    versions: dict[str, str] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    """The finished ones."""

    @property
    def findings(self) -> list[Finding]:
        """A fault stands here once for each trial that met it."""
        return [finding for trial in self.trials for finding in trial.outcome.findings]

    @property
    def unchecked(self) -> list[str]:
        return list(dict.fromkeys(gap for trial in self.trials for gap in trial.outcome.unchecked))

    def trials_of(self, arm: Arm) -> list[Trial]:
        return sorted((trial for trial in self.trials if trial.arm == arm), key=lambda trial: trial.number)


def line_ranges(lines: Iterable[int]) -> str:
    """`1-3 7` for the lines 1, 2, 3 and 7."""
    groups = itertools.groupby(enumerate(sorted(lines)), key=lambda pair: pair[1] - pair[0])
    runs = ([line for _, line in group] for _, group in groups)
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def lines_in(ranges: str) -> set[int]:
    ends = (part.split("-") for part in ranges.split())
    return {line for end in ends for line in range(int(end[0]), int(end[-1]) + 1)}
