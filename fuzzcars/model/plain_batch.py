"""The slow batch, for any model: row by row, on the library's own attention and cache."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import Cache, PreTrainedModel

from fuzzcars.model.rows import Row


class PlainBatch:
    def __init__(self, network: PreTrainedModel) -> None:
        self._network = network
        self._caches: dict[Row, dict[str, Cache]] = {}

    @torch.inference_mode()
    def logits(self, rows: Sequence[Row]) -> Tensor:
        self._caches = {row: self._caches.get(row, {}) for row in rows}
        return torch.stack([self._advance(row) for row in rows])

    def _advance(self, row: Row) -> Tensor:
        tokens = row.tokens[-1:] if self._caches[row] else [*row.prompt, *row.tokens]
        inputs = torch.tensor([tokens], device=self._network.device)
        output = self._network(input_ids=inputs, use_cache=True, **self._caches[row])
        # Architectures name their cache differently, and each takes it back under its own name.
        self._caches[row] = {name: value for name, value in output.items() if isinstance(value, Cache)}
        logits: Tensor = output.logits[0, -1].clone()
        return logits
