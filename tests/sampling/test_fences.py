"""Texts that a code fence ends, and requests that are paused or given again."""

import itertools
import math
from collections import Counter

import pytest
from scipy import stats

from fuzzcars import Grammar, Prompt
from fuzzcars.core.records.seeding import SamplerSettings
from fuzzcars.grammar.masks import Matcher
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.sampler import Sampler
from tests.sampling.languages import MIXED_LENGTHS, PASS, TableModel, table_language

PIECES = [b"a", b"b", b"\n", b"```", b"\n``"]
A, B, BREAK, MARK, BREAK_AND_MARK, END = range(6)
MODEL = TableModel(pieces=PIECES)
GRAMMAR = Grammar.from_lark(r'start: "a" | "ab" | "b" | "b\na"')
SEQUENCES = {
    **{(A, last): "a" for last in (BREAK, MARK, BREAK_AND_MARK, END)},
    **{(A, B, last): "ab" for last in (BREAK, MARK, BREAK_AND_MARK, END)},
    **{(B, last): "b" for last in (MARK, BREAK_AND_MARK, END)},  # here the grammar takes a line break
    **{(B, BREAK, A, last): "b\na" for last in (BREAK, MARK, BREAK_AND_MARK, END)},
}


def probability(tokens):
    return math.prod(float(MODEL.after(tokens[:at]).softmax(0)[token]) for at, token in enumerate(tokens))


@pytest.mark.parametrize(("method", "each"), [("rs", 3000), ("ars", 3000), ("cars", 3000), ("cars", 3)])
def test_fenced_texts_are_sampled_exactly(method, each):
    sampler = Sampler(MODEL, GRAMMAR, SamplerSettings(method=method, temperature=1), 0)
    samples = list(sampler.run(Request(Prompt(""), each, fenced=True) for _ in range(3000 // each)))
    assert {drawn.tokens: drawn.text for drawn in samples}.items() <= SEQUENCES.items()
    counts, total = Counter(drawn.tokens for drawn in samples), sum(map(probability, SEQUENCES))
    expected = [len(samples) * probability(tokens) / total for tokens in SEQUENCES]
    assert stats.chisquare([counts[tokens] for tokens in SEQUENCES], expected).pvalue > PASS


@pytest.mark.parametrize("prefix", sorted({tokens[:at] for tokens in SEQUENCES for at in range(len(tokens))}))
def test_a_fenced_mask_allows_what_leads_to_a_text(prefix):
    matcher = Matcher(GRAMMAR.llguidance, MODEL.vocabulary.fenced)
    assert matcher.advance(prefix)
    leading = [
        any(tokens[: len(prefix) + 1] == (*prefix, token) for tokens in SEQUENCES) for token in range(6)
    ]
    assert matcher.mask().tolist() == [matcher.allows(token) for token in range(6)] == leading


def test_without_a_fence_only_an_end_token_ends_a_text():
    sampler = Sampler(MODEL, GRAMMAR, SamplerSettings(), 0)
    assert {drawn.tokens[-1] for drawn in sampler.run([Request(Prompt(""), 100)])} == {END}


def test_steps_taken_in_turns_with_pauses_give_what_one_run_gives():
    def requests():
        return (Request(Prompt(""), 5) for _ in range(20))

    whole = [drawn.tokens for drawn in table_language().sampler("cars").run(requests())]
    steps, paused = table_language().sampler("cars").steps(requests()), []
    while turn := list(itertools.islice(steps, 3)):
        paused += [drawn.tokens for samples in turn for drawn in samples]
    assert paused == whole
    assert len(whole) == 100


@pytest.mark.parametrize("keeps_trie", [True, False])
def test_a_request_that_keeps_its_trie_never_draws_the_same_tokens_again(keeps_trie):
    sampler = table_language().sampler("cars", rows=1)
    request = Request(Prompt(""), distinct=True, keeps_trie=keeps_trie)
    drawn = [sample.tokens for _ in range(8) for sample in sampler.run([request])]
    assert len(drawn) == 8
    assert (len(set(drawn)) == 8) == keeps_trie


def test_a_kept_trie_stays_exact_and_spares_attempts():
    language, attempts = table_language(), {}
    for keeps_trie in True, False:
        sampler, request = language.sampler("cars"), Request(Prompt(""), keeps_trie=keeps_trie)
        assert language.p_value([drawn.text for drawn in sampler.run([request] * 1000)]) > PASS
        attempts[keeps_trie] = sampler.cost.attempts
    assert attempts[True] < attempts[False] / 1.5


def test_a_kept_trie_is_freed_with_its_request():
    sampler, request = table_language().sampler("cars"), Request(Prompt(""), keeps_trie=True)
    assert next(sampler.run([request])).text in MIXED_LENGTHS
    assert len(sampler._kept_policies) == 1
    del request
    assert not sampler._kept_policies
