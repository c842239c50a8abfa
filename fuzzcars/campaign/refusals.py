"""Saying so where the grammar describes something else than the target reads."""

from collections.abc import Sequence
from pathlib import Path

from fuzzcars.core.feedback import Tracer, Verdict
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.octets import to_text
from fuzzcars.mutation.analysis import blame_rules

_SEEDS_TRIED = 40
_MOST_ACCEPTED = 0.1
_RULES_NAMED = 5


def refusal_note(grammar: Grammar, seeds: Sequence[Path], tracer: Tracer) -> str | None:
    """None unless the target refuses nearly all of the seeds."""
    tried = seeds[:_SEEDS_TRIED]
    is_refused: dict[str, bool] = {}
    for data in map(Path.read_bytes, tried):
        is_refused[to_text(data)] = tracer.trace(data).verdict is Verdict.REFUSED
        if list(is_refused.values()).count(False) > _MOST_ACCEPTED * len(tried):
            return None
    if not (verdict := blame_rules(grammar, is_refused)).refused:
        return None
    rules = ", ".join(f"{rule.rule} (line {rule.line})" for rule in verdict.rules[:_RULES_NAMED])
    may_mean_bytes = not grammar.bnf.octets and any("\x80" <= c <= "\xff" for c in "".join(grammar.literals))
    return (
        f"The target refuses {verdict.refused} of the {verdict.texts} seeds tried: does the grammar fit it?"
        + f" The refused ones use the rules {rules}." * bool(rules)
        + " If \\x80 to \\xff stand for bytes in it, add the comment `fuzzcars: bytes`." * may_mean_bytes
        + " `fuzzcars grammar check --target` shows examples."
    )
