"""Attention over keys that lie in several places.

A query attends to each place apart, and the results are joined by the logarithms of their softmax sums.
That is what lets every row read one copy of the prompt.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import AttentionInterface

IMPLEMENTATION = "fuzzcars"
FUSED_DEVICES = ("cpu", "cuda")
KEY_ALIGNMENT = 16
"""CUDA's kernel wants the rows of a bias to start at multiples of this."""

Attend = Callable[[int, Tensor, Tensor, Tensor, float | None], Tensor]
"""(layer, queries [token, kv head, group, width], keys and values [token, kv head, width], scale)"""


class UnservedModelError(Exception):
    """The model asks for more than plain causal attention."""


class Partial(NamedTuple):
    """What queries read from some of their keys."""

    output: Tensor  # [token, kv head, group, width]
    log_sum: Tensor  # [token, kv head, group]

    def join(self, other: "Partial") -> Tensor:
        share = torch.sigmoid(other.log_sum - self.log_sum).unsqueeze(-1)
        return torch.lerp(self.output, other.output, share.to(self.output.dtype))


def concatenate(parts: Sequence[Partial]) -> Partial:
    """Of different tokens."""
    return parts[0] if len(parts) == 1 else Partial(*map(torch.cat, zip(*parts, strict=True)))


def attend_apart(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, scale: float | None
) -> Partial:
    """Each token has keys of its own: [token, kv head, key, width]."""
    # The public function hides the softmax sums, so call the two kernels behind it.
    if queries.device.type == "cpu":
        kernel = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
        width = values.shape[-1]
        if width < keys.shape[-1]:  # as in latent attention, but this kernel wants one width
            values = pad(values, (0, keys.shape[-1] - width))
        output, log_sum = kernel(queries, keys, values, attn_mask=bias, scale=scale)
        return Partial(output[..., :width], log_sum)
    if bias is not None:
        bias = bias.expand(*queries.shape[:3], -1)
    kernel = torch.ops.aten._scaled_dot_product_efficient_attention
    output, log_sum, *_ = kernel(queries, keys, values, bias, True, scale=scale)
    return Partial(output, log_sum[..., : queries.shape[2]])


def attend_together(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, scale: float | None
) -> Partial:
    """All tokens read the same keys: [kv head, key, width]. A bias is [token, key]."""
    tokens, _, group, _ = queries.shape
    if bias is not None:
        bias = bias.repeat_interleave(group, dim=0)[:, : keys.shape[1]]
    folded = attend_apart(queries.transpose(0, 1).flatten(1, 2)[None], keys[None], values[None], bias, scale)
    return Partial(*(part[0].unflatten(1, (tokens, group)).transpose(0, 1) for part in folded))


def _forward(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    attend: Attend,
    scaling: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """Called by each layer of the model, with all tokens of a pass as one sequence."""
    if attention_mask is not None or options.get("softcap") or options.get("s_aux") is not None:
        raise UnservedModelError
    queries = query[0].transpose(0, 1).unflatten(1, (key.shape[1], -1))
    output = attend(module.layer_idx, queries, key[0].transpose(0, 1), value[0].transpose(0, 1), scaling)
    return output.flatten(1, 2)[None], None


AttentionInterface.register(IMPLEMENTATION, _forward)
