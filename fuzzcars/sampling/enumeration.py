"""The distribution that the exact samplers draw from, written out for a small language."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch

from fuzzcars.core.errors import InputError
from fuzzcars.core.records.seeding import DEFAULT_MAX_TOKENS, Prompt, SamplerSettings
from fuzzcars.grammar import Grammar
from fuzzcars.model.model import Model
from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.first_space import first_matcher

MAX_PREFIXES = 10_000
_DEFAULTS = SamplerSettings()


def distribution(
    model: Model,
    grammar: Grammar,
    prompt: str | Prompt = "",
    *,
    temperature: float = _DEFAULTS.temperature,
    max_tokens: int = DEFAULT_MAX_TOKENS,
) -> dict[str, float]:
    """Each text's probability, given that the model writes a text of the grammar. The likeliest comes first.

    A text counts with all the ways to spell it in tokens, so the model runs once for every prefix of those.
    """
    SamplerSettings(temperature=temperature, max_tokens=max_tokens)  # refuses what a sampler would
    prompt = prompt if isinstance(prompt, Prompt) else Prompt(prompt)
    start = Attempt(
        model.encode_prompt(prompt),
        first_matcher(grammar, model.vocabulary, model.drops_space_after(prompt)),
        opener="",
        check=grammar.sampling_check,
        stop_at=None,
        max_tokens=max_tokens,
    )
    log_masses: dict[str, float] = defaultdict(lambda: -np.inf)
    for spelling in _spellings(model, start, temperature, model.default_rows(max_tokens)):
        log_masses[spelling.text] = np.logaddexp(log_masses[spelling.text], spelling.logprob)
    if not log_masses:
        raise InputError(f"No text of the grammar fits in {max_tokens} tokens.")
    total = np.logaddexp.reduce(list(log_masses.values()))
    ranked = sorted(log_masses.items(), key=lambda item: -item[1])
    return {text: float(np.exp(log_mass - total)) for text, log_mass in ranked}


def _spellings(model: Model, start: Attempt, temperature: float, rows: int) -> Iterator[Attempt]:
    batch, waiting, prefixes = model.batch(rows), [start], 1
    while waiting:
        # The newest first: their parents were in the last call, whose cache they can take over.
        parents, waiting = waiting[-rows:], waiting[:-rows]
        with torch.inference_mode():
            logprobs = (batch.logits(parents).float() / temperature).log_softmax(1).cpu().numpy()
        for parent, following in zip(parents, logprobs, strict=True):
            for token in np.flatnonzero(parent.matcher.mask()):
                child = parent.copy()
                child.push(int(token), float(following[token]))
                if child.state is State.VALID:
                    yield child
                elif child.running:
                    waiting.append(child)
                    prefixes += 1
                if prefixes > MAX_PREFIXES:
                    raise InputError(
                        f"The language has more than {MAX_PREFIXES:,} prefixes in tokens.",
                        "Narrow the grammar, or lower max_tokens.",
                    )
