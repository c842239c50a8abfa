"""Linear layers whose weights oneDNN has laid out once for the CPU's matrix kernels."""

import ctypes
import mmap
from collections import Counter

import torch
from torch import Tensor, nn

from fuzzcars.core.records.seeding import Precision
from fuzzcars.model.int8 import InputRounder, Int8Linear


class PackedLinear(nn.Module):
    """The same product as `nn.Linear`, which lays its weights out again on every call."""

    def __init__(self, linear: nn.Linear, usual_rows: int) -> None:
        super().__init__()
        self.in_features, self.out_features = linear.in_features, linear.out_features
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


def pack_linear_layers(network: nn.Module, precision: Precision, usual_rows: int) -> None:
    """One layer at a time, so that the weights are never in memory twice."""
    uses = Counter(weight.data_ptr() for _, weight in network.named_parameters(remove_duplicate=False))
    round_inputs = InputRounder()
    for name in [name for name, module in network.named_modules() if type(module) is nn.Linear]:
        linear = network.get_submodule(name)
        assert isinstance(linear, nn.Linear)
        if precision == "int8":
            network.set_submodule(name, Int8Linear(linear, usual_rows, round_inputs))
        else:
            network.set_submodule(name, PackedLinear(linear, usual_rows))
        if uses[linear.weight.data_ptr()] == 1:
            _release_mapped(linear.weight)
    if precision == "int8":
        network.float()


def _release_mapped(weight: Tensor) -> None:
    """A checkpoint is mapped into memory whole, and stays there as long as any of its tensors is in use."""
    if weight.untyped_storage().resizable() or not weight.is_contiguous():  # torch's own, which it frees
        return
    start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
    pages = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE
    if pages > 0:
        length = ctypes.c_size_t(pages * mmap.PAGESIZE)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), length, mmap.MADV_DONTNEED)
