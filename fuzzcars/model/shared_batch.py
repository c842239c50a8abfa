"""The fast batch: one copy of each stem's keys and values, and a slot for each distinct text's."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import PreTrainedModel

from fuzzcars.model.attention import Attend, Partial, attend_together, concatenate
from fuzzcars.model.cpu_slots import CpuSlots
from fuzzcars.model.gpu_slots import GpuSlots
from fuzzcars.model.rows import Row
from fuzzcars.model.seating import Seat, Text, seat
from fuzzcars.model.slots import Slots
from fuzzcars.model.stems import Stem, Stems

_KNOWN_TOKENS_IN_A_PASS = 512
"""What a pass needs for attention grows with its tokens times the length of their texts."""

Places = list[tuple[int, int]]
"""Tokens, each as its slot and its offset there."""


class SharedBatch:
    def __init__(self, network: PreTrainedModel, max_rows: int, value_dtype: torch.dtype) -> None:
        self._network = network
        self._device = network.device
        self._stems = Stems(self._read)
        self._stems_in_use: dict[int, Stem] = {}  # by number
        self._seats: list[Seat] = []  # by slot, without gaps
        self._slots: Slots = (CpuSlots if self._device.type == "cpu" else GpuSlots)(max_rows, value_dtype)

    @torch.inference_mode()
    def logits(self, rows: Sequence[Row]) -> Tensor:
        texts = self._texts(rows)
        self._move_to(seat(list(dict.fromkeys(texts)), before=[old.text for old in self._seats]))
        known = [
            (slot, offset)
            for slot, (text, filled, _) in enumerate(self._seats)
            for offset in range(filled, len(text.tokens) - 1)
        ]
        while len(known) > _KNOWN_TOKENS_IN_A_PASS:
            self._run(known[:_KNOWN_TOKENS_IN_A_PASS], [], outputs=[0])
            del known[:_KNOWN_TOKENS_IN_A_PASS]
        latest = [(slot, len(text.tokens) - 1) for slot, (text, *_) in enumerate(self._seats)]
        slots = {text: slot for slot, (text, *_) in enumerate(self._seats)}
        return self._run(known, latest, outputs=[len(known) + slots[text] for text in texts])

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
            self._slots.copy(sources, slots, length=max(seats[slot].filled for _, slot in moves))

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
            return output[0].transpose(0, 1).reshape(*queries.shape[:3], -1)

        self._forward(stem.tokens[known:], new, attend, outputs=[0])

    def _run(self, known: Places, latest: Places, outputs: Sequence[int]) -> Tensor:
        """One pass of the network. `latest` is each slot's last token, or empty."""
        places = known + latest
        slots, offsets = self._tensor(places).unbind(1)
        attend_own = self._slots.attention(slots, offsets, len(latest))
        texts = [self._seats[slot].text for slot, _ in places]
        stems = [self._stems_in_use[text.stem] for text in texts]
        readers = _readers(stems)
        by_stem = self._tensor([index for indices in readers.values() for index in indices])
        one_for_all = len(readers.get(stems[0], ())) == len(places)

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
            own = attend_own(layer, queries, keys, values, scale)
            if one_for_all:
                return own.join(attend_together(queries, *stems[0].layers[layer], None, scale))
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

    def _tensor(self, numbers: Sequence[int] | Places) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._device)


def _readers(stems: list[Stem]) -> dict[Stem, list[int]]:
    """Each stem, with the tokens of the pass that read it."""
    readers = defaultdict(list)
    for index, stem in enumerate(stems):
        if stem.tokens:
            readers[stem].append(index)
    return readers
