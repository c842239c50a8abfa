"""What is asked of a sampler, and what it returns."""

from dataclasses import dataclass, field

from fuzzcars.core.check import Check
from fuzzcars.core.records.seeding import Prompt


@dataclass(frozen=True, eq=False)
class Request:
    """One distribution to sample from: the model's, given prompt and opener, restricted to valid texts."""

    prompt: Prompt
    count: int = 1
    opener: str = ""
    """The start of every text. The grammar and the check see it, and the model goes on from it."""
    check: Check = field(default_factory=Check)
    stop_at: str | None = None
    """A text ends as soon as it is complete and ends in this. With None, only an end token ends it."""
    distinct: bool = False
    """Sample without replacement."""
    max_attempts: int | None = None
    token_budget: int | None = None
    """No attempt starts once the request has drawn this many. So failures that come early get more tries."""
    keeps_trie: bool = False
    """Given to the same sampler again, the request goes on from what its earlier attempts have taught."""
    fenced: bool = False
    """The prompt opens a code fence, whose closing mark ends the text as an end token does."""


@dataclass(frozen=True)
class Sample:
    request: Request = field(repr=False)
    text: str
    """The opener and its completion."""
    logprob: float | None
    """Of the completion's tokens, the end token included, under the unconstrained model at the temperature.
    None if no model wrote it."""
    tokens: tuple[int, ...]
    """The completion's tokens."""
