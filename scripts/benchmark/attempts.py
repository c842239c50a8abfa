"""Attempts for each valid sample under one fixed prompt: the paper's measure of an exact sampler."""

from collections.abc import Iterator

from prompts import PROMPTS

from fuzzcars import Grammar, Model, sample
from fuzzcars.core.records.seeding import Cost, Method

_METHODS: tuple[Method, ...] = ("cars", "ars", "rsft", "rs")


def measure(model: Model, count: int, token_budget: int) -> Iterator[tuple[str, Method, Cost]]:
    for grammar, prompt in PROMPTS.items():
        for method in _METHODS:
            # With the bare message a small model seldom keeps to the grammar, which is the hard case.
            samples = sample(
                model,
                Grammar.load(grammar),
                prompt.message,
                count,
                method=method,
                max_tokens=96,
                token_budget=token_budget,
                rows=32,
                seed=0,
            )
            yield grammar, method, samples.cost
