"""Slots for fused attention kernels, which read all slots as one slice of equal lengths."""

import itertools

import torch
from torch import Tensor
from torch.nn.functional import pad

from fuzzcars.model.attention import KEY_ALIGNMENT, Partial, attend_apart, attend_together, concatenate
from fuzzcars.model.slots import AttendOwn


class GpuSlots:
    def __init__(self, count: int, dtype: torch.dtype) -> None:
        self._count = count
        self._dtype = dtype
        self._layers: dict[int, tuple[Tensor, Tensor]] = {}  # [slot, kv head, offset, width]

    def copy(self, sources: Tensor, targets: Tensor, length: int) -> None:
        for stored in itertools.chain(*self._layers.values()):
            stored[targets, :, :length] = stored[sources, :, :length]

    def attention(self, slots: Tensor, offsets: Tensor, latest: int) -> AttendOwn:
        split, span = len(slots) - latest, _aligned(int(offsets.max()) + 1)
        all_offsets = torch.arange(span, device=offsets.device)
        latest_bias = self._bias(all_offsets <= offsets[split:, None])[:, None, None]
        # The other tokens attend as one sequence, to all that stands before any of them.
        lengths = slots.new_zeros(self._count).scatter_reduce_(0, slots[:split], offsets[:split] + 1, "amax")
        read_slots, read_offsets = (all_offsets < lengths[:, None]).nonzero().unbind(1)
        visible = (slots[:split, None] == read_slots) & (offsets[:split, None] >= read_offsets)
        known_bias = self._bias(pad(visible, (0, _aligned(len(read_slots)) - len(read_slots))))

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Partial:
            stored = self._room(layer, span, keys, values)
            stored[0][slots, :, offsets], stored[1][slots, :, offsets] = keys, values
            parts = []
            if split:
                keys, values = (part.transpose(0, 1)[:, read_slots, read_offsets] for part in stored)
                parts.append(attend_together(queries[:split], keys, values, known_bias, scale))
            if latest:
                keys, values = (part[:latest, :, :span] for part in stored)
                parts.append(attend_apart(queries[split:], keys, values, latest_bias, scale))
            return concatenate(parts)

        return attend

    def _room(self, layer: int, span: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """The layer's store, long enough for `span` tokens a row. It starts as zeros: NaN survives a mask."""
        if layer not in self._layers:
            keys, values = (
                new.new_zeros(self._count, new.shape[1], 0, new.shape[2]) for new in (keys, values)
            )
            self._layers[layer] = keys, values
        keys, values = self._layers[layer]
        if span > keys.shape[2]:
            more = (0, 0, 0, _aligned(span * 3 // 2) - keys.shape[2])
            self._layers[layer] = pad(keys, more), pad(values, more)
        return self._layers[layer]

    def _bias(self, visible: Tensor) -> Tensor:
        return torch.where(visible, 0.0, -torch.inf).to(self._dtype)


def _aligned(length: int) -> int:
    return -(-length // KEY_ALIGNMENT) * KEY_ALIGNMENT
