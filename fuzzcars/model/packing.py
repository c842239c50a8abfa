"""Linear layers whose weights oneDNN has laid out once for the CPU's matrix kernels."""

import torch
from torch import Tensor, nn


class PackedLinear(nn.Module):
    """The same float32 product as `nn.Linear`, which lays its weights out again on every call."""

    def __init__(self, linear: nn.Linear, usual_rows: int) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), usual_rows)
        self.bias = linear.bias

    @property
    def weight(self) -> Tensor:
        """For the few architectures that read a layer's weights themselves."""
        dense: Tensor = self._weight.to_dense()
        return dense

    def forward(self, inputs: Tensor) -> Tensor:
        output: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self.bias, "none", [], "")
        return output


def pack_linear_layers(module: nn.Module, usual_rows: int) -> None:
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, PackedLinear(child, usual_rows))
        else:
            pack_linear_layers(child, usual_rows)
