"""Linear layers that multiply in int8, with a scale for each row and each channel. No row depends on another.

A few of a transformer's activations are hundreds of times the others, which one scale would round to zero. So
inputs and weights are both rotated first. That leaves their product as it is, and spreads each outlier thin.
"""

import functools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

_WIDEST_ROTATION = 64
_LARGEST = 127
_ZERO = 128
"""The processor multiplies unsigned inputs by signed weights."""
_CHANNELS_AT_ONCE = 64
"""So few stay in the cache while they are rotated and rounded."""


class Int8Product:
    """The weights of layers that are given the same inputs, which are then rounded and multiplied once."""

    def __init__(self, weights: Sequence[Tensor], usual_rows: int) -> None:
        self._widths = [len(weight) for weight in weights]
        parts = [part for weight in weights for part in weight.detach().split(_CHANNELS_AT_ONCE)]
        numbers = torch.empty(sum(self._widths), weights[0].shape[1], dtype=torch.int8)
        scales = []
        for part, rounded in zip(parts, numbers.split([*map(len, parts)]), strict=True):
            steps, part_scales = _in_steps(part.float())
            rounded.copy_(steps.round_().to(torch.int16))
            scales.append(part_scales)
        self._scales = torch.cat(scales).flatten()
        self._zeros = torch.zeros(len(numbers), dtype=torch.long)
        self._numbers = torch.ops.onednn.qlinear_prepack(numbers, [usual_rows, numbers.shape[1]])
        self._inputs: Tensor | None = None
        self._untaken: dict[int, Tensor] = {}

    def weight(self, part: int) -> Tensor:
        return _rotate((self._numbers.to_dense().T * self._scales[:, None]).split(self._widths)[part])

    def output(self, part: int, inputs: Tensor) -> Tensor:
        if inputs is not self._inputs or part not in self._untaken:
            self._untaken = dict(enumerate(self._multiply(inputs)))
        output = self._untaken.pop(part)
        self._inputs = inputs if self._untaken else None
        return output

    def _multiply(self, inputs: Tensor) -> list[Tensor]:
        steps, scales = _in_steps(inputs)
        # Conversion cuts off the fraction, and is several times quicker by way of int16.
        numbers = steps.add_(_ZERO + 0.5).to(torch.int16).to(torch.uint8)
        weights = self._numbers, self._scales, self._zeros
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            numbers, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        if len(self._widths) == 1:
            return [product.mul_(scales)]
        return [part * scales for part in product.split_with_sizes(self._widths, -1)]


class Int8Linear(nn.Module):
    """Takes and gives float32."""

    def __init__(self, product: Int8Product, part: int, bias: Tensor | None) -> None:
        super().__init__()
        self._product = product
        self._part = part
        self._bias = None if bias is None else bias.detach().float()

    @property
    def weight(self) -> Tensor:
        """For the few architectures that read a layer's weights themselves."""
        return self._product.weight(self._part)

    def forward(self, inputs: Tensor) -> Tensor:
        output = self._product.output(self._part, inputs)
        return output if self._bias is None else output.add_(self._bias)


def in_int8(linears: Sequence[nn.Linear], usual_rows: int) -> list[Int8Linear]:
    """Right for any layers of one input width, and quick if they are given one tensor in turn."""
    product = Int8Product([linear.weight for linear in linears], usual_rows)
    return [Int8Linear(product, part, linear.bias) for part, linear in enumerate(linears)]


def _in_steps(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row rotated and divided by its scale, so that it just fits int8, and the scales."""
    rotated = _rotate(rows)
    scales = rotated.abs().amax(-1, keepdim=True).clamp_(min=1e-30).div_(_LARGEST)
    return rotated.div_(scales), scales


def _rotate(rows: Tensor) -> Tensor:
    """Its own inverse."""
    width = math.gcd(rows.shape[-1], _WIDEST_ROTATION)
    pieces = rows.reshape(-1, width)
    rotated: Tensor = torch.ops.mkldnn._linear_pointwise(pieces, _hadamard(width), None, "none", [], "")
    return rotated.view(rows.shape)


@functools.cache
def _hadamard(width: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < width:
        matrix = torch.kron(matrix, torch.tensor([[1, 1], [1, -1]]) / math.sqrt(2))
    packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(matrix, 1024)
    return packed
