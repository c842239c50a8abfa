"""The tables that the terminal, Markdown and HTML all show. Cells hold only arms and figures."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzcars.core.records.comparison import Arm, Comparison
from fuzzcars.report import statistics
from fuzzcars.report.comparison.analysis import Contrast, Reach, Row, column, contrasts, typical
from fuzzcars.report.figures import MISSING, count, duration, number, percent, ratio

MEASURES = {
    "lines_covered": "Lines after fuzzing",
    "lines_from_seeds": "Lines from the seeds alone",
    "branches_covered": "Branches after fuzzing",
    "branches_from_seeds": "Branches from the seeds alone",
}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[list[str]]
    """Each starts with the name of an arm."""
    note: str

    def markdown(self) -> str:
        alignment = [":--", *["--:"] * len(self.header[1:])]
        grid = "\n".join(f"| {' | '.join(cells)} |" for cells in (self.header, alignment, *self.rows))
        return f"### {self.title}\n\n{grid}\n\n{self.note}"


def design(record: Comparison) -> str:
    plan = record.plan
    spent_on = "for seeding and fuzzing together" if plan.charge_seeding else "of fuzzing"
    return (
        f"{count(record.trials_wanted, 'trial')} of {count(len(plan.methods), 'arm')}, with"
        f" {count(plan.seeding.count, 'seed')} and {duration(plan.fuzzing.time)} {spent_on} in each"
    )


def interval_note(rows: Sequence[Row], arms: Sequence[Arm], subject: str) -> str:
    """States the level that every arm's interval has at least."""
    fewest = min((len(trials) for arm in arms if (trials := column(rows, arm, "trial"))), default=1)
    if fewest == 1:
        return "One trial is too few for a confidence interval."
    return f"{subject} holds the true median with {statistics.median_confidence(fewest):.1%} confidence."


def coverage_table(rows: Sequence[Row], arms: Sequence[Arm]) -> Table:
    def cells(arm: Arm) -> list[str]:
        lines = column(rows, arm, "lines_covered")
        if not lines:
            return [arm, "0", *[MISSING] * 6]
        middle, low, high = statistics.median_interval(lines)
        return [
            arm,
            str(len(lines)),
            number(typical(rows, arm, "lines_from_seeds")),
            number(middle),
            f"{number(low)}\N{EN DASH}{number(high)}" if lines[1:] else MISSING,
            percent(ratio(middle, rows[0].lines_total)),
            number(typical(rows, arm, "branches_from_seeds")),
            number(typical(rows, arm, "branches_covered")),
        ]

    header = ["Arm", "Trials", "Lines, seeds", "Lines, fuzzed", "Interval", "Share"]
    header += ["Branches, seeds", "Branches, fuzzed"]
    note = f"Medians. {interval_note(rows, arms, 'The interval')}"
    return Table("Coverage", header, [cells(arm) for arm in arms], note)


def contrast_table(rows: Sequence[Row], arms: Sequence[Arm], measure: str) -> Table | None:
    family = contrasts(rows, arms, measure)
    if not family:
        return None
    body = [
        [
            each.against,
            "+" * (each.difference > 0) + number(each.difference),
            f"{each.a12:.2f} {statistics.effect_name(each.a12)}",
            _p(each.p),
            _p(each.p_holm),
            _result(each),
        ]
        for each in family
    ]
    first = family[0].method
    note = (
        f"Two-sided Mann-Whitney U tests at {statistics.ALPHA:.0%}, with Holm's correction within this table."
        f" A12 is the chance that a trial of {first} covers more than one of the other arm."
    )
    header = ("Against", "Difference", "A12", "p", "Holm p", "Result")
    return Table(f"{MEASURES[measure]}: {first} against the others", header, body, note)


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else f"{value:.0e}"


def _result(contrast: Contrast) -> str:
    if contrast.significant:
        return f"{contrast.method if contrast.a12 > 0.5 else contrast.against} covers more"
    return "not significant" if contrast.could_be_significant else "too few trials"


def seeding_table(rows: Sequence[Row], arms: Sequence[Arm]) -> Table:
    columns = (
        ("Seeds", "seeds", number),
        ("Attempts accepted", "acceptance_rate", percent),
        ("Attempts a seed", "attempts_per_seed", number),
        ("Tokens a seed", "tokens_per_seed", number),
        ("Time", "seeding_seconds", duration),
        ("Diversity", "diversity", percent),
        ("Target accepts", "accepted_by_target", percent),
    )
    body = [[arm, *(show(typical(rows, arm, name)) for _, name, show in columns)] for arm in arms]
    note = "Medians. Diversity is the share of two seeds' byte trigrams that only one of them has."
    return Table("Seeds and their cost", ("Arm", *(title for title, _, _ in columns)), body, note)


def reach_table(rows: Sequence[Row], reached: dict[Arm, Reach]) -> Table:
    body = [
        [
            arm,
            number(reach.lines),
            number(sum(map(len, reach.only_here.values()))),
            number(typical(rows, arm, "executions")),
        ]
        for arm, reach in reached.items()
    ]
    header = ("Arm", "In any trial", "Only this arm", "Executions a trial")
    return Table("Lines that only one arm reached", header, body, "Each arm's trials taken together.")


def summary_tables(rows: Sequence[Row], reached: dict[Arm, Reach]) -> list[Table]:
    """Those that a short report shows."""
    arms = list(reached)
    tables = (
        coverage_table(rows, arms),
        contrast_table(rows, arms, "lines_covered"),
        contrast_table(rows, arms, "lines_from_seeds"),
        seeding_table(rows, arms),
        reach_table(rows, reached),
    )
    return [table for table in tables if table]


def provenance(record: Comparison) -> list[tuple[str, object]]:
    """What somebody needs to repeat the comparison, its settings aside."""
    plan = record.plan
    seedings = [trial.seeding for trial in record.trials if trial.seeding and trial.arm != "random"]
    facts = {
        "target": " ".join([plan.target_spec, *plan.target_options]),
        "target version": plan.target_version,
        "grammar": plan.grammar,
        "grammar SHA-256": plan.grammar_sha256,
        "model": plan.seeding.model if seedings else "",
        "model revision": ", ".join(sorted({seeding.model_revision or "" for seeding in seedings})),
        "device": ", ".join(sorted({seeding.device or "" for seeding in seedings})),
        "precision": ", ".join(sorted({seeding.precision or "" for seeding in seedings})),
        "random seed": str(plan.random_seed),
    }
    return [(name, value) for name, value in (facts | record.versions).items() if value]
