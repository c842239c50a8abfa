"""Matching for a model whose first token starts with a space that is no part of its text."""

import functools
from collections.abc import Iterable

import numpy as np

from fuzzcars.grammar import Grammar
from fuzzcars.grammar.masks import Bitmask, Matcher, Vocabulary


def first_matcher(grammar: Grammar, vocabulary: Vocabulary, drops_space: bool) -> Matcher:
    return (SpaceDroppingMatcher if drops_space else Matcher)(grammar.llguidance, vocabulary)


class SpaceDroppingMatcher(Matcher):
    def __init__(self, grammar: str, vocabulary: Vocabulary) -> None:
        self._at_start = True
        super().__init__(grammar, vocabulary)
        self._first_mask = functools.cache(
            functools.partial(_mask_token_by_token, self.copy())
        )  # for all copies

    def advance(self, tokens: Iterable[int]) -> bool:
        tokens = list(tokens)
        if self._at_start and tokens:
            if not self.allows(tokens[0]):
                return False
            self._at_start, tokens[:1] = False, self._without_space(tokens[0])
        return super().advance(tokens)

    def allows(self, token: int) -> bool:
        if self._at_start and self._has_space(token):
            return Matcher.advance(self.copy(), self._without_space(token))
        return super().allows(token)

    def bitmask(self) -> Bitmask:
        return self._first_mask() if self._at_start else super().bitmask()

    def _has_space(self, token: int) -> bool:
        return token not in self.vocabulary.end_tokens and self.vocabulary.decode([token]).startswith(b" ")

    def _without_space(self, token: int) -> list[int]:
        if not self._has_space(token):
            return [token]
        return self.vocabulary.encode(self.vocabulary.decode([token])[1:].decode())


def _mask_token_by_token(matcher: Matcher) -> Bitmask:
    return np.packbits([matcher.allows(token) for token in range(len(matcher.vocabulary))], bitorder="little")
