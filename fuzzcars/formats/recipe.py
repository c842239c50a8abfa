"""A format's `seeding.toml`: how a model is asked for its texts, and which checks they must pass."""

from msgspec import Struct


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """A seed is a set-up, where the format has any, and then sampled parts."""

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
    """The module whose `check_after(setup)` applies when there is a target. See `checks.load_checks`."""
    language_check: str | None = None
    """The module whose `CHECK` is part of the language, with or without a target."""
