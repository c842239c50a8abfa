"""Stems: the starts of prompts whose keys and values are kept once, for all rows to read.

What follows a prompt's stem is its tail, which runs in each row's slot as if the row had written it. So many
prompts that differ only near their end cost one stem, and their tails run in the passes of the other rows.
"""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from torch import Tensor

from fuzzcars.model.rows import Tokens, common_length

_LONGEST_TAIL = 32
"""Rows of one prompt can each have to run its tail, so a longer one is better read once."""
_WORTH_A_STEM = 8
"""Each stem costs a pass, and a call in every layer of every step. It must spare this many tokens."""
_SPARE_PROMPTS = 16


@dataclass(eq=False)
class Stem:
    number: int
    tokens: Tokens
    layers: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # [kv head, token, width]


class Stems:
    def __init__(self, read: Callable[[Stem, int], None]) -> None:
        """`read` adds the keys and values that a stem lacks, given how many of its tokens have them."""
        self._read = read
        self._of_prompt: dict[Tokens, Stem] = {}  # the most recently used comes last
        self._unused_numbers = itertools.count()

    def of(self, prompts: Collection[Tokens]) -> list[Stem]:
        """A stem for each prompt. It never holds the last token, which a row runs to get its first logits."""
        stems = []
        for prompt in prompts:
            stem = self._of_prompt.pop(prompt, None) or self._choose(prompt, [*self._of_prompt, *prompts])
            self._of_prompt[prompt] = stem
            stems.append(stem)
        while len(self._of_prompt) > len(prompts) + _SPARE_PROMPTS:
            del self._of_prompt[next(iter(self._of_prompt))]
        return stems

    def _choose(self, prompt: Tokens, others: list[Tokens]) -> Stem:
        whole = prompt[:-1]
        shared = max((common_length(whole, other) for other in others if other != prompt), default=0)
        wanted = whole[:shared] if len(prompt) - shared <= min(shared, _LONGEST_TAIL) else whole
        known = {stem: common_length(wanted, stem.tokens) for stem in dict.fromkeys(self._of_prompt.values())}
        fitting = (
            stem for stem, common in known.items() if len(stem.tokens) == common > len(wanted) - _WORTH_A_STEM
        )
        return max(fitting, key=known.__getitem__, default=None) or self._grow(wanted, known)

    def _grow(self, tokens: Tokens, known: dict[Stem, int]) -> Stem:
        """A new stem, which takes over all that it has in common with a known one."""
        stem = Stem(next(self._unused_numbers), tokens)
        if common := max(known.values(), default=0):
            for layer, (keys, values) in max(known, key=known.__getitem__).layers.items():
                stem.layers[layer] = keys[:, :common].contiguous(), values[:, :common].contiguous()
        if common < len(tokens):
            self._read(stem, common)
        return stem
