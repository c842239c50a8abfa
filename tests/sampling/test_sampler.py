"""Endings, budgets and costs, the trie, and drawing single tokens."""

import itertools
import math
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzcars import FuzzcarsError, Grammar, Prompt, sample
from fuzzcars.core.records.seeding import METHODS
from fuzzcars.grammar.masks import Matcher
from fuzzcars.sampling import rejection
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.smc import awrs
from fuzzcars.sampling.step import Race, Subset, make_steps, restrict, run_races
from fuzzcars.sampling.trie import Trie
from tests.sampling.languages import MIXED_LENGTHS, PASS, TableModel, table_language

MODEL = TableModel()
SMALL = table_language().grammar
WITH_A_MODEL = [method for method in METHODS if method != "random"]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_valid_texts_that_pass_the_users_check(method):
    samples = sample(MODEL, SMALL, count=30, method=method, check=lambda text: "c" not in text, seed=0)
    assert len(samples) == samples.cost.accepted == 30 <= samples.cost.attempts
    assert {drawn.text for drawn in samples} <= {text for text in MIXED_LENGTHS if "c" not in text}
    assert samples.shortfall is None


@pytest.mark.parametrize("method", WITH_A_MODEL)
def test_tokens_count_what_the_model_was_asked_for(method):
    asked = []

    class Counting(TableModel):
        def logits(self, rows):
            asked.append(len(rows))
            return super().logits(rows)

    samples = sample(Counting(), SMALL, count=20, method=method, rows=16, opener="ab", seed=0)
    assert samples.cost.tokens == sum(asked)
    assert max(asked) <= 16
    assert all(drawn.text.startswith("ab") for drawn in samples)


@pytest.mark.parametrize("method", WITH_A_MODEL)
def test_a_spent_budget_keeps_what_was_made_and_says_why(method):
    endless = Grammar.from_lark("start: /[abc]+/")
    samples = sample(MODEL, endless, count=10_000, method=method, token_budget=500, seed=0)
    assert 0 < len(samples) < 10_000
    assert samples.shortfall == "the budget of 500 tokens is spent"


def test_a_time_budget_ends_sampling():
    sampler = table_language().sampler("rs")
    assert list(sampler.run([Request(Prompt(""), 10**9)], seconds=0.2))
    assert sampler.shortfall == "the budget of 0.2 s is spent"


@pytest.mark.parametrize("budget", ["tokens", "seconds"])
def test_no_budget_favours_short_texts(budget, monkeypatch):
    monkeypatch.setattr(
        "fuzzcars.sampling.sampler.time", SimpleNamespace(perf_counter=itertools.count().__next__)
    )
    language, limit = table_language(), {"tokens": {"tokens": 150}, "seconds": {"seconds": 3}}[budget]
    sampler, texts = language.sampler("rs"), []
    for _ in range(50):
        texts += [drawn.text for drawn in sampler.run((Request(Prompt("")) for _ in range(500)), **limit)]
        assert "budget" in sampler.shortfall
    assert language.p_value(texts) > PASS


def test_a_run_with_more_to_come_leaves_its_tail_to_the_next_and_stays_exact():
    language, texts, left = table_language(), [], 0
    sampler = language.sampler("cars")
    for _ in range(15):
        texts += [
            drawn.text for drawn in sampler.run([Request(Prompt("")) for _ in range(70)], more_to_come=True)
        ]
        left += len(sampler.unfinished)
    texts += [drawn.text for drawn in sampler.run([])]
    assert left > 100
    assert (len(texts), sampler.unfinished) == (15 * 70, [])
    assert language.p_value(texts) > PASS


def test_running_out_of_memory_is_explained():
    class TooLarge(TableModel):
        def logits(self, rows):
            raise torch.OutOfMemoryError

    with pytest.raises(FuzzcarsError, match="out of memory"):
        sample(TooLarge(), SMALL)


def test_distinct_sampling_finds_the_whole_language_and_stops():
    samples = sample(MODEL, SMALL, count=100, distinct=True, temperature=1, seed=0)
    assert sorted(drawn.text for drawn in samples) == sorted(MIXED_LENGTHS)
    assert "the language is used up" in samples.shortfall


@pytest.mark.parametrize("method", WITH_A_MODEL)
def test_a_dead_end_is_a_rejection(method):
    no_token_for_x = Grammar.from_lark('start: "ax" | "b"')
    assert {drawn.text for drawn in sample(MODEL, no_token_for_x, count=20, method=method, seed=0)} == {"b"}


def test_a_language_that_does_not_fit_the_cap_is_proven_empty():
    samples = sample(MODEL, Grammar.from_lark('start: "cccccc"'), max_tokens=3)
    assert samples.shortfall == "no valid text fits in --max-tokens"


@pytest.mark.parametrize("method", WITH_A_MODEL)
def test_texts_that_never_end_are_named_before_the_budget_is_spent(method):
    samples = sample(MODEL, Grammar.from_lark("start: /[abc]{100}/"), method=method, max_tokens=8, seed=0)
    assert samples.shortfall == "no text ended within --max-tokens 8"


def test_an_impossible_opener_is_named():
    assert sample(MODEL, SMALL, opener="cc").shortfall == "no valid text starts with 'cc'"


def test_a_text_whose_probability_underflows_is_still_found():
    text = "c" * 60
    samples = sample(MODEL, Grammar.from_lark(f'start: "{text}"'), temperature=0.05, max_tokens=70, seed=0)
    assert samples[0].text == text
    assert math.exp(samples[0].logprob) == 0


@pytest.mark.parametrize(
    "wrong",
    [{"method": "beam"}, {"temperature": 0}, {"temperature": math.nan}, {"rows": 0}, {"max_tokens": 500}],
)
def test_wrong_arguments_are_refused(wrong):
    with pytest.raises(FuzzcarsError):
        sample(MODEL, SMALL, **{"max_tokens": 10, **wrong})


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from(["rsft", "ars", "cars"]), st.sampled_from([1, 7, 64]))
def test_root_mass_never_rises_and_never_falls_below_the_valid_mass(table, method, rows):
    language = table_language(table)
    masses = [0.0]
    update = Trie.update

    def recording(trie, path):
        update(trie, path)
        masses.append(trie.root.log_mass)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trie, "update", recording)
        language.draw(method, 40, rows=rows)
    assert all(later <= earlier for earlier, later in itertools.pairwise(masses))
    assert math.log(sum(language.masses.values())) - 1e-4 <= masses[-1] < 0


def test_the_trie_stops_at_its_limit(monkeypatch):
    sizes = []
    add = Trie.add
    monkeypatch.setattr(Trie, "add", lambda trie, *child: (sizes.append(trie.size), add(trie, *child))[1])
    monkeypatch.setitem(rejection.LEARNING, "cars", rejection.Learning(masks=True, max_nodes=50))
    sample(MODEL, Grammar.from_lark("start: /[abc]+/"), count=500, seed=0)
    assert max(sizes) == 49


def test_a_node_takes_under_400_bytes():
    tracemalloc.start()
    trie = Trie(10_000)
    node = trie.root
    for token in range(1000, 3000):
        node = trie.add(node, token, -token / 7)
        node.log_unvisited, node.log_mass = -token / 9, -token / 11
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert used / trie.size < 400


@pytest.mark.parametrize("device", ["cpu", *(["cuda"] if torch.cuda.is_available() else [])])
@given(st.integers(1, 700), st.integers(0, 1000))
def test_subsets_of_one_batch_each_get_their_own_mass_and_a_token_of_their_own(device, width, seed):
    rng = np.random.default_rng(seed)
    logits = torch.tensor(rng.normal(scale=30, size=(8, width)), dtype=torch.float32, device=device)
    inside = rng.random((8, width)) < np.array([[0, 0.01, 0.01, 0.5, 0.5, 1, 1, 1]]).T
    masks = [None if row.all() else np.packbits(row, bitorder="little") for row in inside]
    without = [rng.integers(width, size=index % 3).tolist() for index in range(8)]
    subsets = list(map(Subset, make_steps(logits, rng), masks, without))
    truths = logits.double().log_softmax(1).cpu().numpy()
    for restricted, truth, kept, left_out in zip(
        restrict(subsets, rng), truths, inside, without, strict=True
    ):
        kept[left_out] = False
        assert restricted.log_mass == pytest.approx(np.logaddexp.reduce(truth[kept]), abs=1e-4)
        if kept.any():
            assert kept[restricted.token]
            assert restricted.logprob == pytest.approx(truth[restricted.token], abs=1e-4)


def test_entropies_are_those_of_each_subset():
    rng = np.random.default_rng(0)
    steps = make_steps(torch.zeros(3, 300), rng)
    subsets = [Subset(step, None, range(100 * index), wants_entropy=True) for index, step in enumerate(steps)]
    assert [within.entropy for within in restrict(subsets, rng)] == pytest.approx(np.log([300, 200, 100]))


@settings(max_examples=5)
@given(st.lists(st.floats(-2, 2), min_size=6, max_size=6), st.sampled_from(['"a"', '"c" | "b"', "/[abc]+/"]))
def test_awrs_weights_average_to_the_allowed_mass(logits, start):
    matcher = Matcher(Grammar.from_lark(f"start: {start}").llguidance, MODEL.vocabulary)
    rng = np.random.default_rng(0)

    def log_weight(step):
        drawing, answer = awrs(step, matcher), None
        try:
            while question := drawing.send(answer):
                (answer,) = (run_races if isinstance(question, Race) else restrict)([question], rng)
        except StopIteration as end:
            return end.value.log_weight

    steps = make_steps(torch.tensor([logits] * 1500), rng)
    weights = np.exp([log_weight(step) for step in steps])
    allowed = torch.softmax(torch.tensor(logits), 0).numpy()[matcher.mask()].sum()
    assert weights.mean() == pytest.approx(allowed, abs=4.5 * weights.std() / math.sqrt(len(steps)) + 2e-3)


@pytest.mark.parametrize("method", ["cars", "mcmc"])
def test_building_masks_beside_the_model_changes_no_sample(method):
    class AsIfOnGpu(TableModel):
        device = torch.device("cuda")

    here, beside = (sample(model, SMALL, count=50, method=method, seed=0) for model in (MODEL, AsIfOnGpu()))
    assert [drawn.tokens for drawn in here] == [drawn.tokens for drawn in beside]
