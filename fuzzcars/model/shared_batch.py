"""The fast batch: one copy of each stem's keys and values, and a slot for each distinct text's."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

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
from fuzzcars.model.rows import Row
from fuzzcars.model.seating import Seat, Text, seat
from fuzzcars.model.stems import Stem, Stems

# New rows' known tokens attend to each other through one mask, so a pass takes only so many.
_KNOWN_TOKENS_IN_A_PASS = 512

Places = list[tuple[int, int]]
"""Tokens, each as its slot and its offset there."""


class SharedBatch:
    def __init__(self, network: PreTrainedModel, max_rows: int) -> None:
        self._network = network
        self._max_rows = max_rows
        self._stems = Stems(self._read)
        self._stems_in_use: dict[int, Stem] = {}  # by number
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
        stems = dict(zip(prompts, self._stems.of(prompts.values()), strict=True))
        self._stems_in_use = {stem.number: stem for stem in stems.values()}
        tails = {key: prompts[key][len(stem.tokens) :] for key, stem in stems.items()}
        return [Text(stems[id(row.prompt)].number, (*tails[id(row.prompt)], *row.tokens)) for row in rows]

    def _move_to(self, seats: list[Seat]) -> None:
        self._seats = seats
        if moves := [
            (new.source, slot) for slot, new in enumerate(seats) if new.filled and new.source != slot
        ]:
            sources, slots = self._tensor(moves).unbind(1)
            longest = max(seats[slot].filled for _, slot in moves)
            for stored in itertools.chain(*self._store.values()):
                stored[slots, :, :longest] = stored[sources, :, :longest]

    def _read(self, stem: Stem, known: int) -> None:
        new = range(known, len(stem.tokens))
        visible = self._tensor(range(new.stop)) <= self._tensor(new)[:, None] if known else None

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
            keys, values = keys.transpose(0, 1), values.transpose(0, 1)
            if known:
                old_keys, old_values = stem.layers[layer]
                keys, values = torch.cat([old_keys, keys], 1), torch.cat([old_values, values], 1)
            keys, values = stem.layers[layer] = keys.contiguous(), values.contiguous()
            heads = queries.flatten(1, 2).transpose(0, 1)[None]
            output = scaled_dot_product_attention(
                heads, keys[None], values[None], visible, is_causal=not known, scale=scale, enable_gqa=True
            )
            return output[0].transpose(0, 1).reshape(queries.shape)

        self._forward(stem.tokens[known:], new, attend, outputs=[0])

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
        stems = [self._stems_in_use[text.stem] for text in texts]
        readers = _readers(stems)
        by_stem = self._tensor([index for indices in readers.values() for index in indices])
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
                groups = queries.index_select(0, by_stem).split([*map(len, readers.values())])
                read = [
                    attend_together(group, *stem.layers[layer], None, scale)
                    for stem, group in zip(readers, groups, strict=True)
                ]
                joined = Partial(*(part.index_select(0, by_stem) for part in own)).join(concatenate(read))
                own.output.index_copy_(0, by_stem, joined)
            return own.output

        tokens = [text.tokens[offset] for text, (_, offset) in zip(texts, places, strict=True)]
        positions = [len(stem.tokens) + offset for stem, (_, offset) in zip(stems, places, strict=True)]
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


def _readers(stems: list[Stem]) -> dict[Stem, list[int]]:
    """Each stem, with the tokens of the pass that read it."""
    readers = defaultdict(list)
    for index, stem in enumerate(stems):
        if stem.tokens:
            readers[stem].append(index)
    return readers


def _aligned(length: int) -> int:
    return -(-length // KEY_ALIGNMENT) * KEY_ALIGNMENT
