"""Exactness where a small bias cannot hide: equally likely token sequences, each a cell of its own."""

import itertools
import random
from collections import Counter

import pytest
import torch
from scipy import stats

from fuzzcars import Grammar, Prompt
from fuzzcars.core.records.seeding import SamplerSettings
from fuzzcars.sampling import rejection
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.sampler import Sampler
from fuzzcars.sampling.trie import Node, Trie
from tests.sampling.languages import PASS, PIECES, TableModel

B, END = PIECES.index(b"b"), len(PIECES)
SEQUENCES = [
    (*tokens, END)
    for length in (2, 3)
    for tokens in itertools.product(range(END), repeat=length)
    if len(text := b"".join(PIECES[token] for token in tokens)) == 3 and b"c" not in text
]
DRAWS = 6000
TRIES = {"fresh": (30, 16, 10**5), "full": (DRAWS, 64, 10**5), "frozen": (DRAWS, 64, 25)}
"""Samples from one trie, rows, and the most nodes."""


class FlatModel(TableModel):
    """Gives all valid sequences one probability, though each prefix loses another share to invalid tokens."""

    def _after(self, tokens):
        shares = self._shares(tokens)
        valid = torch.tensor([shares.get(token, 0.0) for token in range(END + 1)])
        return torch.where(valid > 0, valid, (1 - valid.sum()) / (valid == 0).sum()).log()

    def _shares(self, prefix):
        following = Counter(tokens[len(prefix)] for tokens in SEQUENCES if tokens[: len(prefix)] == prefix)
        weights = {token: count / self._valid_mass((*prefix, token)) for token, count in following.items()}
        kept = random.Random(str(prefix)).uniform(0.7, 0.98)
        return {token: kept * weight / sum(weights.values()) for token, weight in weights.items()}

    def _valid_mass(self, prefix):
        if prefix[-1] == END:
            return 1.0
        return sum(
            share * self._valid_mass((*prefix, token)) for token, share in self._shares(prefix).items()
        )


@pytest.fixture
def p_value(monkeypatch):
    def p_value(method, trie, seed=0):
        each, rows, nodes = TRIES[trie]
        monkeypatch.setitem(rejection.LEARNING, method, rejection.Learning(method == "cars", nodes))
        settings = SamplerSettings(method=method, temperature=1, rows=rows)
        sampler = Sampler(FlatModel(), Grammar.from_lark("start: /[ab]{3}/"), settings, seed)
        samples = sampler.run(Request(Prompt(""), each) for _ in range(DRAWS // each))
        counts = Counter(drawn.tokens for drawn in samples)
        assert counts.keys() == set(SEQUENCES)
        return stats.chisquare(list(counts.values())).pvalue

    return p_value


def plant_bias(monkeypatch, log_factor):
    """Below the second token, descents favour one token. The masses that the trie stores stay right."""
    descend, branches = Trie.descend, Node.branches

    def biased_descend(trie, rng):
        shallow = {trie.root, *trie.root.children}

        def tilted(node):
            tilts = [log_factor * (child.token == B and node not in shallow) for child in node.children]
            return [mass + tilt for mass, tilt in zip(branches(node), [*tilts, 0], strict=True)]

        Node.branches = tilted
        try:
            return descend(trie, rng)
        finally:
            Node.branches = branches

    monkeypatch.setattr(Trie, "descend", biased_descend)


@pytest.mark.parametrize("trie", TRIES)
@pytest.mark.parametrize("method", ["ars", "cars"])
def test_token_sequences_fit(p_value, method, trie):
    assert p_value(method, trie) > PASS


@pytest.mark.parametrize(("trie", "log_factor"), [("fresh", 0.9), ("full", 0.35), ("frozen", 0.9)])
def test_a_small_bias_deep_in_the_trie_is_caught(p_value, monkeypatch, trie, log_factor):
    plant_bias(monkeypatch, log_factor)
    assert p_value("cars", trie) < PASS
