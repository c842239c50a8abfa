"""Small languages whose exact distribution under a model can be written down."""

import functools
import json
import math
import random
from collections import Counter

import llguidance
import numpy as np
import torch
from scipy import stats

from fuzzcars import Grammar, Prompt
from fuzzcars.core.records.seeding import SamplerSettings
from fuzzcars.grammar.masks import Vocabulary
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.sampler import Sampler

PASS, FAIL = 1e-3, 1e-6
"""A right sampler's p-value is above the first, and a biased one's must be below the second."""


PIECES = (b"a", b"b", b"c", b"ab", b"bb")


class _Pieces:
    eos_token_id, bos_token_id, special_token_ids = 5, None, (5,)

    def __init__(self, pieces):
        self.tokens = [*pieces, b"<end>"]

    def __call__(self, text):
        return [self.tokens.index(bytes([byte])) for byte in text if bytes([byte]) in self.tokens]


class TableModel:
    """Six tokens, several ways to spell a text, and arbitrary but fixed logits after each prefix."""

    context = 400
    device = torch.device("cpu")

    def __init__(self, table=0, pieces=PIECES):
        self.vocabulary = Vocabulary(
            llguidance.LLTokenizer(llguidance.TokenizerWrapper(_Pieces(pieces))), [5]
        )
        self._table = table
        self.after = functools.cache(self._after)

    def _after(self, tokens):
        rng = random.Random(f"{self._table} {tokens}")
        return torch.tensor([rng.gauss(0, 1) for _ in range(5)] + [rng.gauss(1, 1)])

    def encode_prompt(self, prompt):
        return (0,)

    def drops_space_after(self, prompt):
        return False

    def default_rows(self, max_tokens):
        return 64

    def batch(self, max_rows):
        return self

    def logits(self, rows):
        return torch.stack([self.after(tuple(row.tokens)) for row in rows])


class Language:
    """A finite set of texts, and each one's probability given that the model writes one of them."""

    def __init__(self, model, texts, logits_after, prompt="", temperature=1.0, max_tokens=12):
        self.model, self.prompt = model, prompt if isinstance(prompt, Prompt) else Prompt(prompt)
        self.grammar = Grammar.from_lark("start: " + " | ".join(map(json.dumps, texts)))
        self.settings = {"temperature": temperature, "max_tokens": max_tokens}
        vocabulary = model.vocabulary
        (end,) = vocabulary.end_tokens
        pieces = {vocabulary.decode([token]): token for token in range(len(vocabulary))}
        logprobs = functools.cache(
            lambda tokens: torch.log_softmax(logits_after(tokens).double() / temperature, 0)
        )

        def mass(tokens, rest):
            """Of all ways to spell the rest and end. It asks neither the grammar nor a sampler."""
            if len(tokens) == max_tokens:
                return 0.0
            if not rest:
                return math.exp(logprobs(tokens)[end])
            ways = [(pieces[rest[:n]], rest[n:]) for n in range(1, len(rest) + 1) if rest[:n] in pieces]
            odds = [(math.exp(logprobs(tokens)[token]), token, tail) for token, tail in ways]
            return sum(p * mass((*tokens, token), tail) for p, token, tail in odds if p > 1e-5)

        self.masses = {text: mass((), text.encode()) for text in texts}

    def sampler(self, method, seed=0, **settings):
        return Sampler(
            self.model, self.grammar, SamplerSettings(method=method, **self.settings | settings), seed
        )

    def draw(self, method, count, each=None, check=None, **settings):
        """`each` samples come from one request, and so from one trie."""
        each = each or count
        extra = {"check": check} if check else {}
        requests = (Request(self.prompt, each, **extra) for _ in range(count // each))
        return [sample.text for sample in self.sampler(method, **settings).run(requests)]

    def _table(self, texts, keep):
        masses = {text: mass for text, mass in self.masses.items() if mass and keep(text)}
        counts = Counter(texts)
        assert counts.keys() <= masses.keys()
        shares = np.array(list(masses.values())) / sum(masses.values())
        return np.array([counts[text] for text in masses]), shares * len(texts)

    def p_value(self, texts, keep=lambda text: True):
        observed, expected = self._table(texts, keep)
        # Texts too rare for a chi-square test share a cell with the next rarest.
        rare = expected <= np.sort(expected)[np.searchsorted(np.sort(expected), 5)]
        cells = [[*column[~rare], column[rare].sum()] for column in (observed, expected)]
        assert len(cells[0]) > 2
        return stats.chisquare(*cells).pvalue

    def divergence(self, texts):
        return stats.entropy(*self._table(texts, lambda text: True))


MIXED_LENGTHS = ["a", "c", "ab", "cb", "abb", "cab", "abbc", "abbab", "cabab", "abbabb", "ababab"]


@functools.cache
def table_language(table=0, max_tokens=12):
    model = TableModel(table)
    return Language(model, MIXED_LENGTHS, model.after, max_tokens=max_tokens)
