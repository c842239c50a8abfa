"""The ways in which llguidance fails silently."""

import random

import llguidance
import pytest

from fuzzcars import Grammar
from fuzzcars.grammar import masks
from fuzzcars.grammar.masks import Matcher, ParserLimitError, Vocabulary


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("json", '{"a": tr'),
        ("json", '["\\u00'),
        ("json", "[1]"),
        ("sql", "SELECT 1 ORD"),
        ("xml", "<a><![CD"),
    ],
)
def test_the_mask_holds_exactly_the_tokens_that_can_follow(model, name, prefix):
    vocabulary = model.vocabulary
    matcher = Matcher(Grammar.load(name).llguidance, vocabulary)
    assert matcher.advance(vocabulary.encode(prefix))
    mask = matcher.mask()
    assert mask.sum() > 1  # with forcing, only one spelling of "ue" would be left
    assert [matcher.allows(token) for token in range(len(vocabulary))] == mask.tolist()


def _walk(root, seed, length=12):
    """A text whose lexer states are nearly all new."""
    matcher, rng = root.copy(), random.Random(seed)
    for _ in range(length):
        assert matcher.mask()[[ord("a"), ord("b")]].all()
        assert matcher.advance([ord(rng.choice("ab"))])


@pytest.fixture
def many_states():
    return Grammar.from_lark("start: /[ab]*a[ab]{12}/").llguidance


def test_a_lexer_that_other_texts_have_filled_is_replaced(many_states, monkeypatch):
    monkeypatch.setattr(masks, "_LIMITS", llguidance.LLParserLimits(max_lexer_states=200))
    root = Matcher(many_states, Vocabulary.of_bytes())
    for seed in range(100):
        _walk(root, seed)
    assert root._root.matcher is not root._copied_from


def test_a_full_lexer_refuses_no_valid_text_where_no_mask_is_asked_for(many_states, monkeypatch):
    monkeypatch.setattr(masks, "_LIMITS", llguidance.LLParserLimits(max_lexer_states=200))
    root, rng = Matcher(many_states, Vocabulary.of_bytes()), random.Random(0)
    root.mask()  # this is what sets the limit
    for _ in range(100):
        matcher = root.copy()
        for byte in b"a" + bytes(rng.choices(b"ab", k=12)):
            assert matcher.allows(byte)
            assert matcher.advance([byte])
        assert matcher.is_complete
    assert root._root.matcher is not root._copied_from


def test_a_parser_limit_is_an_error_and_no_refusal(many_states, monkeypatch):
    monkeypatch.setattr(masks, "_LIMITS", llguidance.LLParserLimits(max_lexer_states=200))
    matcher = Matcher(many_states, Vocabulary.of_bytes())
    with pytest.raises(ParserLimitError):
        _walk(matcher, seed=0, length=2000)
