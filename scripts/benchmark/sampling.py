"""Tokens a second of every sampler, beside transformers' `generate` and the matrix products alone."""

import copy
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest import mock

import torch
from clock import now, seconds_of
from prompts import PROMPTS
from transformers import PreTrainedModel

from fuzzcars import Grammar, Model, Prompt, sample
from fuzzcars.core.records.seeding import Method, Precision, SamplerSettings, SeedingSettings
from fuzzcars.formats import Format
from fuzzcars.model.int8 import Int8Linear
from fuzzcars.model.loading import choose_device, read_model
from fuzzcars.model.packing import PackedLinear
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.sampler import Sampler
from fuzzcars.seeding.seeder import Seeder

MAX_TOKENS = 128
METHODS: tuple[Method, ...] = ("cars", "gcd", "rs", "rsft", "ars", "mcmc", "smc")


class Speed(NamedTuple):
    case: str
    tokens_a_second: float
    one_row: float
    limit: float


def measure(
    name: str, device: str | None, precision: Precision | None, seconds: float, texts: int
) -> Iterator[Speed]:
    """The baselines are taken again after each case, since a machine's speed drifts."""
    where = choose_device(device)
    served, tokenizer, _, precision = read_model(name, where, precision)
    plain = read_model(name, where, "float32").network if where.type == "cpu" else copy.deepcopy(served)
    model = Model(served, tokenizer, precision=precision)
    prompt, json = PROMPTS["json"], Grammar.load("json")
    multiply = Products(served, model.default_rows(MAX_TOKENS))

    def beside_baselines(case: str, speed: float) -> Speed:
        return Speed(case, speed, generating(plain, model.encode_prompt(prompt)), multiply.tokens_a_second())

    began = now()
    samples = sample(model, json, prompt, texts, max_tokens=256, seed=0)
    spent = now() - began
    finished = beside_baselines(
        f"sample(), finished texts, {precision}", sum(len(s.tokens) for s in samples) / spent
    )
    yield finished
    yield finished._replace(case="sample(), all drawn tokens", tokens_a_second=samples.cost.tokens / spent)
    for method in METHODS:
        yield beside_baselines(method, drawing(model, method, json, prompt, seconds))
    yield beside_baselines("seed, from the catalogue", _seeding(model, json, texts))


def drawing(model: Model, method: Method, grammar: Grammar, prompt: Prompt, seconds: float) -> float:
    sampler = Sampler(model, grammar, SamplerSettings(method=method, max_tokens=MAX_TOKENS), 0)
    began = now()
    for _ in sampler.steps([Request(prompt, count=10**6)]):
        if now() - began >= seconds:
            break
    return sampler.cost.tokens / (now() - began)


def _seeding(model: Model, grammar: Grammar, count: int) -> float:
    """All that `fuzzcars seed` does once it has loaded the model."""
    seeder = Seeder(SeedingSettings(count=count), Format.of(grammar))
    with TemporaryDirectory() as folder, mock.patch.object(Model, "load", return_value=model):
        began = now()
        return seeder.write(Path(folder), random_seed=0).cost.tokens / (now() - began)


def generating(network: PreTrainedModel, prompt: tuple[int, ...], rows: int = 1, length: int = 25) -> float:
    """With no grammar, and without the time for reading the prompt."""
    inputs = torch.tensor([prompt] * rows, device=network.device)

    def generate(tokens: int) -> None:
        lengths = {"min_new_tokens": tokens, "max_new_tokens": tokens}
        network.generate(
            inputs, attention_mask=torch.ones_like(inputs), do_sample=True, top_k=0, **lengths
        ).cpu()

    generate(length if inputs.is_cuda else 1)  # a GPU plans its kernels anew for each length that is new
    return rows * (length - 1) / (seconds_of(lambda: generate(length)) - seconds_of(lambda: generate(1)))


class Products:
    """The model's linear layers alone. In int8 they include rotating and rounding their inputs."""

    def __init__(self, network: PreTrainedModel, rows: int) -> None:
        self._rows = rows
        self._calls: list[tuple[torch.nn.Module, torch.Tensor]] = []
        layers = [
            layer
            for layer in network.modules()
            if isinstance(layer, torch.nn.Linear | PackedLinear | Int8Linear)
        ]
        inputs = {}  # one for each width, since layers that are given the same tensor share work
        for layer in layers:
            width = layer.weight.shape[1]
            inputs.setdefault(width, torch.randn(rows, width, dtype=network.dtype, device=network.device))
            self._calls.append((layer, inputs[width]))

    @torch.inference_mode()
    def tokens_a_second(self) -> float:
        def multiply() -> None:
            for layer, inputs in self._calls:
                output = layer(inputs)
            output[0, 0].item()

        return self._rows / min(seconds_of(multiply) for _ in range(4))
