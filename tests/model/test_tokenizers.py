"""Tokenizers and chat templates with habits of their own."""

import copy
import datetime

import pytest
from transformers import LlamaTokenizer

from fuzzcars import FuzzcarsError, Grammar, Model, Prompt, distribution, sample
from fuzzcars.model.prompting import prompt_text
from fuzzcars.sampling.first_space import SpaceDroppingMatcher
from tests.model.networks import tiny_network

SPECIAL = ["<unk>", "<s>", "</s>"]
PIECES = [*SPECIAL, *(f"<0x{byte:02X}>" for byte in range(256)), "▁", "a", "{", "}", "▁a", "▁{", "▁}"]
BRACES = Grammar.from_lark('start: "{}" | "{ }"')


def sentence_pieces():
    merges = [("▁", letter) for letter in "a{}"]
    tokenizer = LlamaTokenizer(vocab={piece: number for number, piece in enumerate(PIECES)}, merges=merges)
    tokenizer.chat_template = "[INST] {{ messages[0].content }} [/INST]"
    return tokenizer


@pytest.fixture(scope="module")
def llama():
    tokenizer = sentence_pieces()
    return Model(tiny_network("llama", tokenizer, initializer_range=0.02), tokenizer)


def test_the_space_of_a_first_sentence_piece_is_no_part_of_the_text(llama):
    samples = sample(llama, BRACES, "a", count=100, method="gcd", seed=0)
    assert {drawn.text for drawn in samples} == distribution(llama, BRACES, "a").keys() == {"{}", "{ }"}
    assert {PIECES[drawn.tokens[0]] for drawn in samples} == {"▁{", "▁", "<0x20>", "{", "<0x7B>"}


def test_only_one_space_is_dropped_and_only_where_an_answer_starts(llama, model):
    matcher = SpaceDroppingMatcher(BRACES.llguidance, llama.vocabulary)
    assert matcher.mask().tolist() == [matcher.allows(token) for token in range(len(PIECES))]
    assert matcher.advance([PIECES.index("▁")])
    assert not matcher.allows(PIECES.index("▁{"))
    assert not llama.drops_space_after(Prompt("a", lead_in="x ="))
    assert not model.drops_space_after(Prompt("a"))


def test_an_opener_is_read_as_the_model_would_have_written_it(llama):
    samples = sample(llama, BRACES, "a", count=20, opener="{", method="gcd", seed=0)
    assert {drawn.text for drawn in samples} == {"{}", "{ }"}


def test_a_token_that_has_no_logit_is_left_out():
    tokenizer = sentence_pieces()
    network = tiny_network("llama", tokenizer)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<image>"]})
    model = Model(network, tokenizer)
    assert sample(model, BRACES, "a", method="gcd", seed=0)[0].text in ("{}", "{ }")
    with pytest.raises(FuzzcarsError, match="cannot read '<image>'"):
        sample(model, BRACES, "<image>")


def rendered(tokenizer, template, prompt):
    tokenizer = copy.copy(tokenizer)
    tokenizer.chat_template = template
    return prompt_text(tokenizer, prompt)


def test_a_thought_that_the_template_opens_is_closed(tokenizer):
    text = rendered(tokenizer, "{{ messages[0].content + '<think>\n' }}", Prompt("Hi", lead_in="```"))
    assert text.split() == ["Hi<think>", "</think>", "```"]


def test_a_template_is_not_told_todays_date(tokenizer):
    date = rendered(tokenizer, "{{ strftime_now('%Y-%m-%d') }}", Prompt(""))
    assert datetime.date.fromisoformat(date) != datetime.date.today()
