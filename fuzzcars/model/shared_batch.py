"""The fast batch: one copy of each prompt's keys and values, and a slot for each distinct text's."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import PreTrainedModel

from fuzzcars.model.attention import (
    KEY_ALIGNMENT,
    Attend,
    Partial,
    attend_apart,
    attend_together,
    concatenate,
)
from fuzzcars.model.rows import Row, Tokens
from fuzzcars.model.seating import Seat, Text, seat

# New rows' known tokens attend to each other through one mask, so a pass takes only so many.
_KNOWN_TOKENS_IN_A_PASS = 512
_SPARE_PROMPTS = 16

Places = list[tuple[int, int]]
"""Tokens, each as its slot and its offset there."""


@dataclass(eq=False)
class _Prompt:
    """All of a prompt but its last token, which each row feeds itself to get its first logits."""

    length: int
    layers: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # [kv head, token, width]


class SharedBatch:
    def __init__(self, network: PreTrainedModel, max_rows: int) -> None:
        self._network = network
        self._max_rows = max_rows
        self._prompt_numbers: dict[Tokens, int] = {}  # the most recently used comes last
        self._prompts: dict[int, _Prompt] = {}
        self._unused_numbers = itertools.count()
        self._seats: list[Seat] = []  # by slot, without gaps, so that attention reads a plain slice
        self._store: dict[int, tuple[Tensor, Tensor]] = {}  # by layer: [slot, kv head, offset, width]

    @torch.inference_mode()
    def logits(self, rows: Sequence[Row]) -> Tensor:
        texts = self._texts(rows)
        self._move_to(seat(list(dict.fromkeys(texts)), before=[old.text for old in self._seats]))
        *early, last = self._starts()
        for starts in early:
            self._run(starts, [], outputs=[-1])
        latest = [(slot, len(text.tokens) - 1) for slot, (text, *_) in enumerate(self._seats)]
        logits = self._run(last, latest, outputs=range(-len(latest), 0))
        slots = {text: slot for slot, (text, *_) in enumerate(self._seats)}
        return logits.index_select(0, self._tensor([slots[text] for text in texts]))

    def _texts(self, rows: Sequence[Row]) -> list[Text]:
        prompts = {id(row.prompt): row.prompt for row in rows}  # a long one is too slow to hash for each row
        numbers = {key: self._prompt_number(prompt) for key, prompt in prompts.items()}
        while len(self._prompts) > len(numbers) + _SPARE_PROMPTS:
            del self._prompts[self._prompt_numbers.pop(next(iter(self._prompt_numbers)))]
        return [Text(numbers[id(row.prompt)], (row.prompt[-1], *row.tokens)) for row in rows]

    def _prompt_number(self, tokens: Tokens) -> int:
        if (number := self._prompt_numbers.pop(tokens, None)) is None:
            number = next(self._unused_numbers)
            self._prompts[number] = self._read_prompt(tokens[:-1])
        self._prompt_numbers[tokens] = number
        return number

    def _move_to(self, seats: list[Seat]) -> None:
        self._seats = seats
        if moves := [
            (new.source, slot) for slot, new in enumerate(seats) if new.filled and new.source != slot
        ]:
            sources, slots = self._tensor(moves).unbind(1)
            longest = max(seats[slot].filled for _, slot in moves)
            for stored in itertools.chain(*self._store.values()):
                stored[slots, :, :longest] = stored[sources, :, :longest]

    def _read_prompt(self, tokens: Tokens) -> _Prompt:
        prompt = _Prompt(len(tokens))

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
            keys, values = prompt.layers[layer] = (
                keys.transpose(0, 1).contiguous(),
                values.transpose(0, 1).contiguous(),
            )
            heads = queries.flatten(1, 2).transpose(0, 1)[None]
            output = scaled_dot_product_attention(
                heads, keys[None], values[None], is_causal=True, scale=scale, enable_gqa=True
            )
            return output[0].transpose(0, 1).reshape(queries.shape)

        if tokens:
            self._forward(tokens, range(len(tokens)), attend, outputs=[0])
        return prompt

    def _starts(self) -> Iterator[Places]:
        """All but the last token of each text that lacks some of those, in passes that hold whole texts."""
        places: Places = []
        for slot, (text, filled, _) in enumerate(self._seats):
            if filled < (length := len(text.tokens) - 1):
                if places and len(places) + length > _KNOWN_TOKENS_IN_A_PASS:
                    yield places
                    places = []
                places += [(slot, offset) for offset in range(length)]
        yield places

    def _run(self, starts: Places, latest: Places, outputs: Sequence[int]) -> Tensor:
        """One pass of the network, on what `starts` lacks. `latest` is each slot's last token, or empty."""
        known = [(slot, offset) for slot, offset in starts if offset >= self._seats[slot].filled]
        places = known + latest
        slots, offsets = self._tensor(places).unbind(1)
        start_slots, start_offsets = self._tensor(starts).view(-1, 2).unbind(1)
        split = len(known)
        span = _aligned(max(offset for _, offset in places) + 1)
        texts = [self._seats[slot].text for slot, _ in places]
        prompts = [self._prompts[text.prompt] for text in texts]
        readers = _readers(prompts)
        by_prompt = self._tensor([index for indices in readers.values() for index in indices])
        earlier_in_row = (slots[:split, None] == start_slots) & (offsets[:split, None] >= start_offsets)
        known_bias = self._bias(pad(earlier_in_row, (0, _aligned(len(starts)) - len(starts))))
        latest_bias = self._bias(self._tensor(range(span)) <= offsets[split:, None])[:, None, None]

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
            stored_keys, stored_values = self._room(layer, span, keys, values)
            stored_keys[slots, :, offsets] = keys
            stored_values[slots, :, offsets] = values
            parts = []
            if known:
                keys, values = (
                    stored.transpose(0, 1)[:, start_slots, start_offsets]
                    for stored in (stored_keys, stored_values)
                )
                parts.append(attend_together(queries[:split], keys, values, known_bias, scale))
            if latest:
                stored = stored_keys[: len(latest), :, :span], stored_values[: len(latest), :, :span]
                parts.append(attend_apart(queries[split:], *stored, latest_bias, scale))
            own = concatenate(parts)
            if readers:
                groups = queries.index_select(0, by_prompt).split([*map(len, readers.values())])
                read = [
                    attend_together(group, *prompt.layers[layer], None, scale)
                    for prompt, group in zip(readers, groups, strict=True)
                ]
                joined = Partial(*(part.index_select(0, by_prompt) for part in own)).join(concatenate(read))
                own.output.index_copy_(0, by_prompt, joined)
            return own.output

        tokens = [text.tokens[offset] for text, (_, offset) in zip(texts, places, strict=True)]
        positions = [prompt.length + offset for prompt, (_, offset) in zip(prompts, places, strict=True)]
        return self._forward(tokens, positions, attend, outputs)

    def _room(self, layer: int, span: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """The layer's store, long enough for `span` tokens a row. It starts as zeros: NaN survives a mask."""
        if layer not in self._store:
            keys, values = (
                new.new_zeros(self._max_rows, new.shape[1], 0, new.shape[2]) for new in (keys, values)
            )
            self._store[layer] = keys, values
        keys, values = self._store[layer]
        if span > keys.shape[2]:
            more = (0, 0, 0, _aligned(span * 3 // 2) - keys.shape[2])
            self._store[layer] = pad(keys, more), pad(values, more)
        return self._store[layer]

    def _forward(
        self, tokens: Sequence[int], positions: Sequence[int], attend: Attend, outputs: Sequence[int]
    ) -> Tensor:
        """The logits after the tokens at `outputs`. The output layer, the largest, skips all others."""
        output: Tensor = self._network(
            input_ids=self._tensor(tokens)[None],
            position_ids=self._tensor(positions)[None],
            use_cache=False,
            logits_to_keep=self._tensor(outputs),
            attend=attend,
        ).logits
        return output[0]

    def _bias(self, visible: Tensor) -> Tensor:
        return torch.where(visible, 0.0, -torch.inf).to(self._network.dtype)

    def _tensor(self, numbers: Sequence[int] | Places) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._network.device)


def _readers(prompts: list[_Prompt]) -> dict[_Prompt, list[int]]:
    """Each prompt, with the tokens of the pass that read it."""
    readers = defaultdict(list)
    for index, prompt in enumerate(prompts):
        if prompt.length:
            readers[prompt].append(index)
    return readers


def _aligned(length: int) -> int:
    return -(-length // KEY_ALIGNMENT) * KEY_ALIGNMENT
