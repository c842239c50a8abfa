"""What seeding starts from: a format's folder under seeds/, or the grammar alone."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from msgspec import Struct

from fuzzcars.core.check import Check
from fuzzcars.core.corpus import list_inputs
from fuzzcars.core.files import BUNDLED, read_text, read_toml
from fuzzcars.core.formats import example_files, format_names
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.derivation import Deriver

_DERIVED_EXAMPLES = 40


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """seeds/<format>/seeding.toml. A seed is a set-up, where the format has any, and then sampled parts."""

    message: str
    """What the model is asked."""
    suffix: str = ""
    lead_in: str | None = None
    """With this, set-up and examples start the model's own answer. Without, examples are earlier answers."""
    shown_examples: int = 4
    stop_at: str | None = None
    """What ends a part. See `Request.stop_at`."""
    max_tokens: int | None = None
    """A small model that has not ended a part by then is usually repeating itself."""
    unit: str | None = None
    """The rule of which a part is one, without its `stop_at`. By default a part is a whole text."""
    openers_per_seed: int = 2
    openers_per_prompt: int = 8
    """With fewer, the examples shown fit them better, but reading prompts takes more of the time."""
    attempts_per_opener: int = 4
    parts_per_seed: int = 1
    closing_openers: tuple[str, ...] = ()
    """Bare first words, from which the model writes a seed's last parts. Those put to use what the earlier
    parts have set up: a trigger covers little until something fires it."""
    closing_parts: int = 0
    check: str | None = None
    """A module of fuzzcars.seeding.checks, which applies when there is a target."""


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

    @classmethod
    def load(cls, grammar: Grammar, use_examples: bool) -> "Catalogue":
        if grammar.source not in format_names():
            return cls._derive(grammar)
        folder = BUNDLED / "seeds" / grammar.source
        lines = read_text(folder / "openers.txt").splitlines()
        recipe = read_toml(folder / "seeding.toml", Recipe)
        checks = import_module(f"fuzzcars.seeding.checks.{recipe.check}") if recipe.check else None
        return cls(
            recipe,
            [read_text(path) for path in list_inputs(folder.glob("setups"))] or [""],
            [line for line in lines if line and not line.startswith("#")],
            [read_text(path) for path in example_files(grammar.source)] if use_examples else [],
            check_after=checks.check_after if checks else no_check,
            listed_openers=checks.openers() if checks else (),
        )

    @classmethod
    def _derive(cls, grammar: Grammar) -> "Catalogue":
        """A user's grammar comes with no examples, so short derivations show the model what it looks like."""
        deriver = Deriver(grammar, random.Random(0))
        derived = dict.fromkeys(deriver.sample() for _ in range(_DERIVED_EXAMPLES))
        # The model knows nothing of this language, so the trie needs more attempts to learn from.
        recipe = Recipe(f"Write a short example of {grammar.name}.", attempts_per_opener=16)
        return cls(recipe, [""], [""], [], [text for text in derived if text])
