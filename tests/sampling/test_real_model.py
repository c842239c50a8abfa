"""Samplers on the default model, against probabilities from the library's own forward pass."""

import copy
import functools
import math

import pytest
import torch

from fuzzcars import Check, Grammar, Model, Prompt, sample
from fuzzcars.core.records.seeding import DEFAULT_MODEL
from fuzzcars.model.loading import read_model
from fuzzcars.model.rows import Row
from fuzzcars.sampling import rejection
from fuzzcars.sampling.rejection import Learning
from tests.sampling.languages import FAIL, PASS, Language

PROMPT = Prompt("Write a list of digits.", examples=("[1]", "[2,1,2]", "[2]", "[1,2]"))
TEXTS = ["[1]", "[2]", "[1,2]", "[2,1]", "[1,1]", "[1,2,1]", "[2,1,2]", "[1,2,3]", "[3,1,2,1]"]


class Remembering:
    """The real model, run once for each prefix. That makes thousands of one-row steps affordable."""

    def __init__(self, model):
        self._model = model
        batch, prompt = model.batch(1), model.encode_prompt(PROMPT)
        self._after = functools.cache(lambda tokens: batch.logits([Row(prompt, list(tokens))])[0])

    def __getattr__(self, name):
        return getattr(self._model, name)

    def batch(self, max_rows):
        return self

    def logits(self, rows):
        return torch.stack([self._after(tuple(row.tokens)) for row in rows])


@pytest.fixture(scope="module")
def language():
    """In float32, where the library's logits and the batch's agree to many digits."""
    model = Model.load(DEFAULT_MODEL, "cpu", "float32")
    reference = read_model(DEFAULT_MODEL, model.device, "float32").network
    prompt = model.encode_prompt(PROMPT)
    with torch.inference_mode():
        read = reference(torch.tensor([prompt[:-1]]), logits_to_keep=1)
    cache = {name: value for name, value in read.items() if name != "logits"}

    @torch.inference_mode()
    def logits_after(tokens):
        rest = torch.tensor([[prompt[-1], *tokens]])
        return reference(rest, logits_to_keep=1, **copy.deepcopy(cache)).logits[0, -1]

    return Language(model, TEXTS, logits_after, PROMPT, temperature=0.8)


@pytest.fixture(scope="module")
def remembered(language):
    twin = copy.copy(language)
    twin.model = Remembering(language.model)
    return twin


@pytest.mark.parametrize("rows", [1, 64])
@pytest.mark.parametrize("trie", ["fresh", "full", "frozen"])
def test_cars_fits(remembered, trie, rows, monkeypatch):
    if trie == "frozen":
        monkeypatch.setitem(rejection.LEARNING, "cars", Learning(masks=True, max_nodes=4))
    texts = remembered.draw("cars", 300, each=3 if trie == "fresh" else None, rows=rows)
    assert remembered.p_value(texts) > PASS


@pytest.mark.parametrize("rows", [1, 64])
def test_gcd_does_not_fit(remembered, rows):
    assert remembered.p_value(remembered.draw("gcd", 300, rows=rows)) < FAIL


def test_cars_fits_on_the_real_batch_with_refilled_rows(language):
    assert language.p_value(language.draw("cars", 240, each=8, rows=64)) > PASS


def test_logprob_is_the_models_own(language):
    samples = sample(language.model, language.grammar, PROMPT, 30, temperature=0.8, max_tokens=12, seed=1)
    for text in {drawn.text for drawn in samples}:
        likeliest = max(math.exp(drawn.logprob) for drawn in samples if drawn.text == text)
        assert likeliest == pytest.approx(language.masses[text], rel=0.02)


@pytest.mark.slow
def test_cars_needs_the_fewest_attempts_on_a_hard_grammar(model):
    grammar = Grammar.from_lark('start: /[01]/ ("+" /[01]/)~0..3')
    attempts = {}
    for method in "cars", "ars", "rsft", "rs":
        samples = sample(
            model,
            grammar,
            "Write a sum of zeros and ones.",
            30,
            method=method,
            max_tokens=8,
            token_budget=600,
            rows=16,
            seed=0,
        )
        attempts[method] = samples.cost.attempts / max(len(samples), 1)
    assert attempts.pop("cars") < min(attempts.values()) / 2


def test_text_is_valid_utf8_even_where_tokens_split_characters(model):
    grammar = Grammar.from_lark(r"start: /[^\x00-\x7f]{1,3}/")
    samples = sample(model, grammar, "Reply with an emoji.", 20, method="gcd", temperature=2, seed=0)
    assert len(samples) == 20
    for drawn in samples:
        assert model.vocabulary.decode(drawn.tokens[:-1]) == drawn.text.encode()


def test_whitespace_up_to_the_cap_is_a_rejection(model):
    only_whitespace = Check(prefix=lambda text: text[1:].isspace() or text == "[")
    samples = sample(
        model,
        Grammar.load("json"),
        "[" + " \n" * 20,
        opener="[",
        check=only_whitespace,
        max_tokens=3,
        token_budget=100,
    )
    assert not samples
    assert samples.cost.attempts > 0
    assert samples.shortfall


def test_the_same_seed_gives_the_same_samples(model):
    def draw(seed):
        samples = sample(model, Grammar.load("json"), PROMPT, 6, max_tokens=12, seed=seed)
        return [(drawn.text, drawn.logprob) for drawn in samples]

    assert draw(1) == draw(1) != draw(2)
