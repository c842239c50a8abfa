"""What a comparison shows, in plain words."""

from collections.abc import Iterator, Sequence

from fuzzcars.core.records.comparison import Comparison
from fuzzcars.report.comparison.analysis import Contrast, Row, contrasts, typical
from fuzzcars.report.figures import count, number
from fuzzcars.report.statistics import ALPHA, trials_needed


def verdict(record: Comparison, rows: Sequence[Row]) -> list[str]:
    """Paragraphs. The first is the answer: it rests on the lines covered after fuzzing, and nothing else."""
    arms = record.plan.methods
    fuzzed, seeded = contrasts(rows, arms, "lines_covered"), contrasts(rows, arms, "lines_from_seeds")
    if not arms[1:]:
        paragraphs = [f"Only {arms[0]} was run, so there is nothing to compare it with."]
    elif not any(contrast.could_be_significant for contrast in fuzzed):
        paragraphs = [f"No verdict: too few trials. {_too_few_trials(len(arms))}"]
    else:
        paragraphs = [_findings("After fuzzing", fuzzed)]
        if any(contrast.could_be_significant for contrast in seeded):
            paragraphs.append(_findings("From its seeds alone", seeded))
        if not all(contrast.significant for contrast in fuzzed):
            paragraphs.append("A difference that is not significant may still be real: more trials can tell.")
    return [*paragraphs, *_caveats(record, rows)]


def _too_few_trials(arms: int) -> str:
    return (
        f"With {count(arms - 1, 'test')}, no result can be significant at {ALPHA:.0%}"
        f" before each arm has {trials_needed(arms - 1)} trials."
    )


def _findings(when: str, family: Sequence[Contrast]) -> str:
    def with_difference(contrast: Contrast) -> str:
        return f"{contrast.against} (by {number(abs(contrast.difference))})"

    more = [with_difference(each) for each in family if each.significant and each.a12 > 0.5]
    fewer = [with_difference(each) for each in family if each.significant and each.a12 < 0.5]
    level = [each.against for each in family if not each.significant]
    claims = (
        ("covers significantly more lines than", more),
        ("covers significantly fewer lines than", fewer),
        ("shows no significant difference from", level),
    )
    clauses = [f"{claim} {_listed(arms)}" for claim, arms in claims if arms]
    return f"{when}, {family[0].method} {'. It '.join(clauses)}."


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else items[0]


def _caveats(record: Comparison, rows: Sequence[Row]) -> Iterator[str]:
    plan = record.plan
    wanted = record.trials_wanted * len(plan.methods)
    if len(rows) < wanted:
        yield f"Only {len(rows)} of {wanted} trials are finished. The same command continues."
    for arm in plan.methods:
        if short := [row for row in rows if row.method == arm and row.shortfall]:
            made = number(typical(short, arm, "seeds"))
            yield (
                f"{arm} made fewer than its {count(plan.seeding.count, 'seed')} in"
                f" {count(len(short), 'trial')} (median {made}) and went on with those: {short[0].shortfall}."
            )
