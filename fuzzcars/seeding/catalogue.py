"""What seeding starts from: a format's folder, with derivations to make up for what that lacks."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzzcars.core.check import Check
from fuzzcars.formats import Format
from fuzzcars.formats.recipe import Recipe
from fuzzcars.mutation.derivation import Deriver

_DERIVED_EXAMPLES = 40


def no_check(_setup: str) -> Check:
    return Check()


@dataclass(frozen=True)
class Catalogue:
    recipe: Recipe
    setups: list[str]
    openers: list[str]
    examples: list[str]
    stand_ins: Sequence[str] = ()
    """Shown to the model where there are no examples. Unlike those, they may become seeds."""
    check_after: Callable[[str], Check] = no_check
    """The format's check on a text that follows a set-up."""
    listed_openers: Sequence[str] = ()
    """From the lists that the format's own software keeps of its features."""

    example_parts: Sequence[str] = ()
    """The examples, cut into parts such as the model is to write."""

    @classmethod
    def load(cls, format: Format, use_examples: bool) -> "Catalogue":
        files = format.example_files
        # The model may know nothing of this language, so the trie needs more attempts to learn from.
        plain_recipe = Recipe(f"Write a short example of {format.name}.", attempts_per_opener=16)
        recipe = format.recipe or plain_recipe
        examples = [path.read_text("utf-8-sig", "replace") for path in files] if use_examples else []
        return cls(
            recipe,
            format.setups or [""],
            format.openers or [""],
            examples,
            () if files else _derived_examples(format),
            format.check_after,
            format.listed_openers,
            [part for example in examples for part in _parts_of(example, format, recipe)],
        )


def _parts_of(example: str, format: Format, recipe: Recipe) -> list[str]:
    if recipe.unit is None:
        return [example.strip()]
    spans = format.grammar.spans(example) or []
    return [example[s.start : s.end] + (recipe.stop_at or "") for s in spans if s.symbol == recipe.unit]


def _derived_examples(format: Format) -> list[str]:
    deriver = Deriver(format, random.Random(0))
    return list(filter(None, dict.fromkeys(deriver.sample() for _ in range(_DERIVED_EXAMPLES))))
