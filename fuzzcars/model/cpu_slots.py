"""Slots for a CPU, where attention for single tokens is several times quicker as sums of weighted table rows.

torch's fused kernel calls a matrix routine for each row and head, and reads every slot as far as the longest.
`embedding_bag` sums any rows of a table, with weights, as fast as memory gives them. Values weighted by
probabilities are such a sum. So are the scores of a block of keys, if the block is stored with a row for each
dimension and the query gives the weights.
"""

import functools
import math
import mmap
from typing import NamedTuple

import torch
from torch import Tensor

from fuzzcars.model.attention import Partial
from fuzzcars.model.slots import AttendOwn

_BLOCK = 32
_FIRST_BLOCKS = 12


class _Bags(NamedTuple):
    """Which rows of a table make up each sum."""

    rows: Tensor
    starts: Tensor

    def sums(self, table: Tensor, weights: Tensor) -> Tensor:
        sums: Tensor = torch.embedding_bag(
            table.flatten(0, -2), self.rows, self.starts, per_sample_weights=weights.flatten()
        )[0]
        return sums


class _Reading(NamedTuple):
    """The blocks that each head of each token reads. It is the same in all layers of one shape."""

    readers: Tensor
    """For each block that is read, by which [token, head]."""
    cells: Tensor
    """And its place in [token, head, block]."""
    keys: _Bags
    values: _Bags


class CpuSlots:
    def __init__(self, count: int, value_dtype: torch.dtype) -> None:
        """Keys are float32 in any case, since their sums come out in their own format and must be precise."""
        self._count = count
        self._value_dtype = value_dtype
        self._keys: dict[int, Tensor] = {}  # by layer: [block, slot, kv head, width, offset in block]
        self._values: dict[int, Tensor] = {}  # by layer: [block, slot, kv head, offset in block, width]

    def copy(self, sources: Tensor, targets: Tensor, length: int) -> None:
        firsts = torch.arange(math.ceil(length / _BLOCK))[:, None] * self._count
        sources, targets = (firsts + sources).flatten(), (firsts + targets).flatten()
        for stored in *self._keys.values(), *self._values.values():
            blocks = stored.flatten(0, 1)
            blocks.index_copy_(0, targets, blocks.index_select(0, sources))

    def attention(self, slots: Tensor, offsets: Tensor, latest: int) -> AttendOwn:
        blocks, within = offsets // _BLOCK, offsets % _BLOCK
        span = int(blocks.max()) + 1
        bias = torch.where(torch.arange(span * _BLOCK) <= offsets[:, None, None, None], 0.0, -torch.inf)
        reading_for = functools.cache(functools.partial(self._reading, slots, blocks, span))

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Partial:
            heads, group, width = queries.shape[1:]
            stored_keys = self._room(self._keys, layer, span, (heads, width, _BLOCK), torch.float32)
            value_shape = heads, _BLOCK, values.shape[2]
            stored_values = self._room(self._values, layer, span, value_shape, self._value_dtype)
            stored_keys[blocks, slots, :, :, within] = keys.float()
            stored_values[blocks, slots, :, within] = values.to(self._value_dtype)

            reading = reading_for(heads, group, width)
            weights = queries.reshape(-1, width).float().index_select(0, reading.readers)
            scores = reading.keys.sums(stored_keys, weights).view(*queries.shape[:3], -1)
            scores = torch.add(bias, scores, alpha=width**-0.5 if scale is None else scale, out=scores)
            shares = scores.softmax(-1)
            weights = shares.view(-1, _BLOCK).index_select(0, reading.cells).to(self._value_dtype)
            output = reading.values.sums(stored_values, weights).view(*queries.shape[:3], -1)
            return Partial(output.to(queries.dtype), scores.amax(-1) - shares.amax(-1).log_())

        return attend

    def _reading(
        self, slots: Tensor, last_blocks: Tensor, span: int, heads: int, group: int, width: int
    ) -> _Reading:
        is_read = (torch.arange(span) <= last_blocks[:, None]).repeat_interleave(heads * group, dim=0)
        readers, blocks = is_read.nonzero().unbind(1)
        stored = (blocks * self._count + slots[readers // (heads * group)]) * heads + readers // group % heads

        def bags(rows_in_block: int, blocks_in_bag: Tensor) -> _Bags:
            rows = stored.int()[:, None] * rows_in_block + torch.arange(rows_in_block, dtype=torch.int32)
            return _Bags(rows.flatten(), (blocks_in_bag.cumsum(0) - blocks_in_bag).int() * rows_in_block)

        return _Reading(
            readers,
            readers * span + blocks,
            bags(width, is_read.flatten().long()),
            bags(_BLOCK, is_read.sum(1)),
        )

    def _room(
        self, layers: dict[int, Tensor], layer: int, span: int, shape: tuple[int, ...], dtype: torch.dtype
    ) -> Tensor:
        """The layer's store, with at least `span` blocks in a slot."""
        old = layers.get(layer)
        if old is None or len(old) < span:
            layers[layer] = _untouched_zeros((max(2 * span, _FIRST_BLOCKS), self._count, *shape), dtype)
            if old is not None:
                layers[layer][: len(old)] = old
        return layers[layer]


def _untouched_zeros(shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
    """They take memory only where they are written, so slots that stay short cost little."""
    pages = mmap.mmap(-1, math.prod(shape) * dtype.itemsize, flags=mmap.MAP_PRIVATE)
    return torch.frombuffer(pages, dtype=dtype).view(shape)
