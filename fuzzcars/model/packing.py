"""Linear layers whose weights oneDNN has laid out once for the CPU's matrix kernels."""

import ctypes
import mmap
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from fuzzcars.core.records.seeding import Precision
from fuzzcars.model.int8 import in_int8

_SAME_INPUT_AS = {"k_proj": "q_proj", "v_proj": "q_proj", "up_proj": "gate_proj"}


class PackedLinear(nn.Module):
    """The same product as `nn.Linear`, which lays its weights out again on every call."""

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


def pack_linear_layers(network: nn.Module, precision: Precision, usual_rows: int) -> None:
    """One layer at a time, so that the weights are never in memory twice."""
    uses = Counter(weight.data_ptr() for _, weight in network.named_parameters(remove_duplicate=False))
    for names in _linear_layers(network):
        linears = [cast(nn.Linear, network.get_submodule(name)) for name in names]
        packed: Sequence[nn.Module] = (
            in_int8(linears, usual_rows)
            if precision == "int8"
            else [PackedLinear(linear, usual_rows) for linear in linears]
        )
        for name, linear, replacement in zip(names, linears, packed, strict=True):
            network.set_submodule(name, replacement)
            if uses[linear.weight.data_ptr()] == 1:
                _release_mapped(linear.weight)
    if precision == "int8":
        network.float()


def _linear_layers(network: nn.Module) -> list[list[str]]:
    """Their names, grouped by the input that they are usually given."""
    groups = defaultdict(list)
    for name, module in network.named_modules():
        if type(module) is nn.Linear:
            parent, _, own = name.rpartition(".")
            groups[parent, _SAME_INPUT_AS.get(own, own), module.in_features].append(name)
    return list(groups.values())


def _release_mapped(weight: Tensor) -> None:
    """A checkpoint is mapped into memory whole, and stays there as long as any of its tensors is in use."""
    if weight.untyped_storage().resizable() or not weight.is_contiguous():  # torch's own, which it frees
        return
    start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
    pages = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE
    if pages > 0:
        length = ctypes.c_size_t(pages * mmap.PAGESIZE)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), length, mmap.MADV_DONTNEED)
