"""A comparison as one table with a row for each trial, and what follows from it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from fuzzcars.core.records.comparison import UNSAMPLED, Arm, Comparison, Trial, lines_in
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.seeding import Cost
from fuzzcars.report import statistics
from fuzzcars.report.figures import count, ratio


class Row(NamedTuple):
    """One trial. The names are the columns of trials.csv and the keys of --json."""

    method: Arm
    trial: int
    random_seed: int
    lines_covered: int
    lines_from_seeds: int
    lines_total: int
    branches_covered: int
    branches_from_seeds: int
    branches_total: int
    executions: int
    fuzzing_seconds: float
    findings: int
    seeds: int
    seeding_seconds: float | None
    acceptance_rate: float | None
    attempts_per_seed: float | None
    tokens_per_seed: float | None
    diversity: float | None
    accepted_by_target: float | None
    shortfall: str | None


class Contrast(NamedTuple):
    """One arm tested against another."""

    measure: str
    method: Arm
    against: Arm
    difference: float
    """Of the medians. Above 0, `method` covers more."""
    a12: float
    p: float
    p_holm: float
    significant: bool
    could_be_significant: bool
    """False if no outcome of so few trials would have made any contrast of this family significant."""


class Reach(NamedTuple):
    lines: int
    """Those that any of an arm's trials covered."""
    only_here: dict[str, list[int]]
    """For each file, the ones among them that no trial of another arm covered."""


class Sighting(NamedTuple):
    finding: Finding
    """As the first trial to meet it recorded it."""
    trials: Counter[Arm]

    @property
    def met_in(self) -> str:
        return ", ".join(f"{count(trials, 'trial')} of {arm}" for arm, trials in self.trials.items())


def trial_rows(record: Comparison) -> list[Row]:
    return [_row(trial) for arm in record.plan.methods for trial in record.trials_of(arm)]


def _row(trial: Trial) -> Row:
    outcome, seeding = trial.outcome, trial.seeding
    cost = seeding.cost if seeding else Cost()
    return Row(
        method=trial.arm,
        trial=trial.number,
        random_seed=trial.random_seed,
        lines_covered=outcome.after_fuzzing.lines_covered,
        lines_from_seeds=outcome.from_seeds.lines_covered,
        lines_total=outcome.after_fuzzing.lines_total,
        branches_covered=outcome.after_fuzzing.branches_covered,
        branches_from_seeds=outcome.from_seeds.branches_covered,
        branches_total=outcome.after_fuzzing.branches_total,
        executions=outcome.executions,
        fuzzing_seconds=outcome.seconds,
        findings=len(outcome.findings),
        seeds=outcome.seeds,
        seeding_seconds=cost.seconds if seeding else None,
        acceptance_rate=ratio(cost.accepted, cost.attempts),
        attempts_per_seed=ratio(cost.attempts, outcome.seeds) if seeding else None,
        tokens_per_seed=ratio(cost.tokens, outcome.seeds) if seeding else None,
        diversity=outcome.diversity,
        accepted_by_target=ratio(outcome.accepted_seeds, outcome.seeds),
        shortfall=seeding.shortfall if seeding else None,
    )


def column(rows: Sequence[Row], arm: Arm, name: str) -> list[float]:
    """An arm's figures, from the trials that have one."""
    return [value for row in rows if row.method == arm and (value := getattr(row, name)) is not None]


def typical(rows: Sequence[Row], arm: Arm, name: str) -> float | None:
    values = column(rows, arm, name)
    return median(values) if values else None


def contrasts(rows: Sequence[Row], arms: Sequence[Arm], measure: str) -> list[Contrast]:
    """The first arm against each of the others, as one family for Holm's correction.

    All pairs of seven arms would be 21 tests, of which five trials could make none significant.
    """
    if measure.endswith("_from_seeds"):
        # The same examples in every trial are one observation, which a rank test would count as many.
        arms = [arm for arm in arms if arm not in UNSAMPLED]
    samples = {arm: values for arm in arms if (values := column(rows, arm, measure))}
    if len(samples) < 2 or arms[0] not in samples:
        return []
    first = samples.pop(arms[0])
    raw = [statistics.mann_whitney(first, other) for other in samples.values()]
    best = len(samples) * min(statistics.smallest_p(len(first), len(other)) for other in samples.values())
    return [
        Contrast(
            measure=measure,
            method=arms[0],
            against=arm,
            difference=median(first) - median(other),
            a12=statistics.a12(first, other),
            p=p,
            p_holm=adjusted,
            significant=adjusted <= statistics.ALPHA,
            could_be_significant=best <= statistics.ALPHA,
        )
        for (arm, other), p, adjusted in zip(samples.items(), raw, statistics.holm(raw), strict=True)
    ]


def reach(record: Comparison) -> dict[Arm, Reach]:
    reached: dict[Arm, set[tuple[str, int]]] = {arm: set() for arm in record.plan.methods}
    for trial in record.trials:
        for file, ranges in trial.outcome.covered.items():
            reached[trial.arm].update((file, line) for line in lines_in(ranges))
    arms_at = Counter(place for places in reached.values() for place in places)
    result = {}
    for arm, places in reached.items():
        only_here = defaultdict(list)
        for file, line in sorted(place for place in places if arms_at[place] == 1):
            only_here[file].append(line)
        result[arm] = Reach(len(places), dict(only_here))
    return result


def sightings(record: Comparison) -> list[Sighting]:
    """Each distinct fault, with the number of each arm's trials that met it."""
    seen: dict[str, Sighting] = {}
    for trial in record.trials:
        for finding in trial.outcome.findings:
            seen.setdefault(finding.id, Sighting(finding, Counter())).trials[trial.arm] += 1
    return list(seen.values())
