"""The call that samples, as `fuzzcars.sample` and `fuzzcars sample` offer it."""

import contextlib
import gc
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from fuzzcars.core.check import Check
from fuzzcars.core.errors import InputError
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.seeding import (
    DEFAULT_MAX_TOKENS,
    Cost,
    Method,
    Prompt,
    Proposal,
    SamplerSettings,
    SeedingSettings,
    default_token_budget,
)
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.sampling.deriving import DerivingSampler
from fuzzcars.sampling.requests import Request, Sample

if TYPE_CHECKING:
    from fuzzcars.model.model import Model
    from fuzzcars.sampling.sampler import Sampler

_DEFAULTS = SamplerSettings()


@dataclass(frozen=True)
class Samples(Sequence[Sample]):
    """A list of samples, with what they cost."""

    items: list[Sample]
    cost: Cost
    shortfall: str | None
    """Why there are fewer than were asked for."""

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.items)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sample]: ...
    def __getitem__(self, index: int | slice) -> Sample | list[Sample]:
        return self.items[index]


def sample(
    model: "Model | None",
    grammar: Grammar,
    prompt: str | Prompt = "",
    count: int = 1,
    *,
    method: Method = _DEFAULTS.method,
    check: Check | Callable[[str], bool] | None = None,
    opener: str = "",
    distinct: bool = False,
    temperature: float = _DEFAULTS.temperature,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    token_budget: int | None = None,
    seed: int | None = None,
    rows: int | None = None,
    steps: int = _DEFAULTS.steps,
    proposal: Proposal = _DEFAULTS.proposal,
    particles: int = _DEFAULTS.particles,
) -> Samples:
    """Draw `count` texts from the model's answers to the prompt, restricted to the grammar and the check.

    Args:
        model: None only with `method="random"`, which derives from the grammar alone.
        check: a `Check`, or a function that says whether a prefix can still be completed.
        opener: the start of every text, from which the model goes on.
        distinct: sample without replacement.
        max_tokens: a text that has not ended by then is a rejection.
        token_budget: once this many tokens are drawn, return what there is, with a `shortfall`.
        seed: with the same one, options and machine, the samples are the same.
        rows: attempts that run side by side.
        steps, proposal: of MCMC.
        particles: of SMC.
    """
    settings = SamplerSettings(
        method=method,
        temperature=temperature,
        max_tokens=max_tokens,
        rows=rows,
        steps=steps,
        proposal=proposal,
        particles=particles,
    )
    if opener and method == "random":
        raise InputError("The method 'random' cannot go on from an opener.")
    request = Request(
        prompt if isinstance(prompt, Prompt) else Prompt(prompt),
        count,
        opener,
        Check(prefix=check) if callable(check) else check or Check(),
        distinct=distinct,
    )
    sampler = make_sampler(model, grammar, settings, seed)
    samples = list(sampler.run([request], tokens=token_budget or default_token_budget(settings, count)))
    return Samples(samples, sampler.cost, sampler.shortfall)


def make_sampler(
    model: "Model | None",
    grammar: Grammar,
    settings: SamplerSettings,
    random_seed: int | None,
    on_step: Callable[[Cost], None] = lambda cost: None,
) -> "Sampler | DerivingSampler":
    if settings.method == "random":
        deriver = Deriver(Format.of(grammar), random.Random(random_seed))
        return DerivingSampler(lambda request: deriver.sample(), on_step)
    if model is None:
        raise InputError(f"The method {settings.method!r} needs a model.")
    from fuzzcars.sampling.sampler import Sampler  # imports torch, which takes seconds

    return Sampler(model, grammar, settings, random_seed, on_step)


def load_model(settings: SeedingSettings, progress: Progress) -> "Model":
    name = settings.model
    progress.update(f"Loading {name}")
    with _collector_paused():
        from fuzzcars.model.model import Model

        model = Model.load(name, settings.device, settings.precision)
    if not model.is_batched:
        progress.note(f"{name} has a kind of attention that cannot be batched, so sampling will be slow.")
    return model


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing torch makes a million objects that stay, which the collector would walk many times."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
