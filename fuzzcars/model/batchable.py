"""Whether a network can run on the shared batch, in which the tokens of unrelated rows stand side by side."""

import contextlib
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel

from fuzzcars.model.attention import FUSED_DEVICES, IMPLEMENTATION
from fuzzcars.model.rows import Row
from fuzzcars.model.shared_batch import SharedBatch

_PROBE = list(range(40, 48))


def plain_attention_span(config: Any) -> int | None:
    """The length past which windows, chunks or rescaled positions set in. A short probe would miss them."""
    limits = [getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size")]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        limits.append(rope["original_max_position_embeddings"])
    return min(filter(None, limits), default=None)


@torch.inference_mode()
def share_attention(network: PreTrainedModel) -> int:
    """Switch the network to shared attention, and give the bytes that it stores for a token. Else give 0."""
    if network.device.type not in FUSED_DEVICES:
        return 0
    own_attention = network.config._attn_implementation
    expected = network(input_ids=torch.tensor([_PROBE], device=network.device), use_cache=False).logits[0]
    with contextlib.suppress(Exception):  # an architecture that is not served can fail anywhere in its code
        network.set_attn_implementation(IMPLEMENTATION)
        if (stored := _stored_if_only_attention_mixes(network)) and _gives(network, expected):
            return stored
    network.set_attn_implementation(own_attention)
    return 0


def _stored_if_only_attention_mixes(network: PreTrainedModel) -> int:
    """With attention cut out, a NaN must stay with its token, however weak a convolution or a state is."""
    layers, stored = [], []

    def attend_to_self(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: object) -> Tensor:
        layers.append(layer)
        stored.append(keys[0].nbytes + values[0].nbytes)
        return values[:, :, None].repeat(1, 1, queries.shape[2], 1)

    def poison(module: object, inputs: object, embeddings: Tensor) -> None:
        embeddings[0, 1] = torch.nan

    with network.get_input_embeddings().register_forward_hook(poison):
        tokens = torch.tensor([_PROBE[:3]], device=network.device)
        logits = network(input_ids=tokens, use_cache=False, attend=attend_to_self).logits[0]
    once_in_each_layer = layers == list(range(network.config.get_text_config().num_hidden_layers))
    return sum(stored) if once_in_each_layer and logits.isnan().any(1).tolist() == [False, True, False] else 0


def _gives(network: PreTrainedModel, expected: Tensor) -> bool:
    """What structure does not show, such as positions that are counted from elsewhere."""
    lengths = [len(_PROBE), 3]
    rows = [Row(tuple(_PROBE[:3]), _PROBE[3:length]) for length in lengths]
    expected = expected[[length - 1 for length in lengths]].float()
    error = SharedBatch(network, len(rows), network.dtype).logits(rows) - expected
    # In half precision, two right answers differ by rounding alone.
    return bool(error.std() <= (1e-3 if network.dtype == torch.float32 else 0.1) * expected.std())
