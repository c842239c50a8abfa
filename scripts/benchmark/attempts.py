"""Attempts under one fixed prompt: how many each exact sampler needs, and what memory they take."""

import ctypes
import gc
from collections.abc import Iterator

import psutil
from prompts import PROMPTS

from fuzzcars import Grammar, Model, Prompt, sample
from fuzzcars.core.records.seeding import Cost, Method, SamplerSettings
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.sampler import Sampler
from fuzzcars.sampling.trie import Node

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


def memory(model: Model, attempts: int) -> Iterator[tuple[Cost, int, float]]:
    """The cost so far, the trie's nodes and this process's MiB, at each tenth of the attempts."""
    # Only the first tokens of a text enter the trie, so short texts fill it as fast as long ones.
    sampler = Sampler(model, Grammar.load("json"), SamplerSettings(max_tokens=8), 0)
    samples = sampler.run([Request(Prompt("Write one short JSON value."), count=10**6)])
    for tenth in range(1, 11):
        while sampler.cost.attempts < attempts * tenth // 10:
            next(samples)
        ctypes.CDLL(None).malloc_trim(0)  # freed logits would hide the trie in tens of MiB of noise
        nodes = sum(type(live) is Node for live in gc.get_objects())
        yield sampler.cost, nodes, psutil.Process().memory_info().rss / 2**20
