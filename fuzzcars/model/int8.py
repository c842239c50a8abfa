"""Linear layers that multiply in int8, with a scale for each row and each channel. No row depends on another.

A few of a transformer's activations are hundreds of times the others, which one scale would round to zero. So
inputs and weights are both rotated first. That leaves their product as it is, and spreads each outlier thin.
"""

import functools
import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

_WIDEST_ROTATION = 64
_LARGEST = 127
_ZERO = 128
"""The processor multiplies unsigned inputs by signed weights."""
_CHANNELS_AT_ONCE = 64
"""So few stay in the cache while they are rotated and rounded."""


class Rounded(NamedTuple):
    numbers: Tensor
    scales: Tensor


class InputRounder:
    """Layers that are given one tensor in turn, as for queries, keys and values, share its rounding."""

    def __init__(self) -> None:
        self._last: tuple[Tensor, Rounded] | None = None

    def __call__(self, inputs: Tensor) -> Rounded:
        if self._last is None or self._last[0] is not inputs:
            steps, scales = _in_steps(inputs)
            # Conversion cuts off the fraction, and is several times quicker by way of int16.
            self._last = inputs, Rounded(steps.add_(_ZERO + 0.5).to(torch.int16).to(torch.uint8), scales)
        return self._last[1]


class Int8Linear(nn.Module):
    """Takes and gives float32."""

    def __init__(self, linear: nn.Linear, usual_rows: int, round_inputs: InputRounder) -> None:
        super().__init__()
        self.in_features, self.out_features = linear.in_features, linear.out_features
        self.bias = linear.bias
        self._round_inputs = round_inputs
        numbers = torch.empty(linear.weight.shape, dtype=torch.int8)
        self._scales = torch.empty(self.out_features)
        self._zeros = torch.zeros(self.out_features, dtype=torch.long)
        for start in range(0, self.out_features, _CHANNELS_AT_ONCE):
            channels = slice(start, start + _CHANNELS_AT_ONCE)
            steps, scales = _in_steps(linear.weight.detach()[channels].float())
            numbers[channels], self._scales[channels] = steps.round_().to(torch.int16), scales[:, 0]
        self._weight = torch.ops.onednn.qlinear_prepack(numbers, [usual_rows, self.in_features])

    @property
    def weight(self) -> Tensor:
        """For the few architectures that read a layer's weights themselves."""
        return _rotate(self._weight.to_dense().T * self._scales[:, None])

    def forward(self, inputs: Tensor) -> Tensor:
        numbers, scales = self._round_inputs(inputs)
        output: Tensor = torch.ops.onednn.qlinear_pointwise(
            numbers,
            1.0,
            _ZERO,
            self._weight,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        output.mul_(scales)
        return output if self.bias is None else output.add_(self.bias)


def _in_steps(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row rotated and divided by its scale, so that it just fits int8, and the scales."""
    rotated = _rotate(rows)
    scales = rotated.abs().amax(-1, keepdim=True).clamp_(min=1e-30).div_(_LARGEST)
    return rotated.div_(scales), scales


def _rotate(rows: Tensor) -> Tensor:
    """Its own inverse."""
    width = math.gcd(rows.shape[-1], _WIDEST_ROTATION)
    return torch.mm(rows.reshape(-1, width), _hadamard(width)).view(rows.shape)


@functools.cache
def _hadamard(width: int) -> Tensor:
    if width == 1:
        return torch.ones(1, 1)
    return torch.kron(_hadamard(width // 2), torch.tensor([[1, 1], [1, -1]]) / math.sqrt(2))
