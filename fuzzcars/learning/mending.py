"""Saving the good parts of a text that the target refuses, such as the arguments of an unknown name."""

from fuzzcars.learning.language import Language
from fuzzcars.learning.trials import Trial, Trials
from fuzzcars.mutation.shrinking import smaller_texts

_LONGEST_UNIT = 300
_MOST_UNITS = 8
_TRIES_FOR_A_UNIT = 16


def mended(text: str, language: Language, trials: Trials) -> Trial | None:
    """Each unit in turn is kept whole, or as the longest part of it that works after the others, or not."""
    best = None
    for unit in filter(None, map(str.strip, language.units(text)[:_MOST_UNITS])):
        parts = list(smaller_texts(language.grammar, unit.encode())) if len(unit) <= _LONGEST_UNIT else []
        for part in [unit, *map(bytes.decode, reversed(parts))][:_TRIES_FOR_A_UNIT]:
            trial = trials.run(language.in_a_row(best.text, part) if best else part)
            if trial.accepted:
                best = trial
                break
    return best
