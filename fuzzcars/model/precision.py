"""Which numbers a model computes in."""

import torch

from fuzzcars.core.errors import InputError, unknown_name
from fuzzcars.core.records.seeding import PRECISIONS, Precision

_MEASURED_IN_INT8 = frozenset(f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B"))
"""`benchmark precision` finds these within 0.01 nats a token of float32. Other models may lose more."""


def fast_precisions(device: torch.device) -> list[Precision]:
    """Those for which the device has instructions."""
    if device.type == "cuda":
        has = {"bfloat16": torch.cuda.is_bf16_supported(including_emulation=False)}
    elif device.type == "cpu" and torch.backends.mkldnn.is_available():
        has = {"bfloat16": torch.cpu._is_avx512_bf16_supported(), "int8": torch.cpu._is_vnni_supported()}
    else:
        has = {}
    return [precision for precision in PRECISIONS if precision == "float32" or has.get(precision)]


def check_precision(precision: Precision, device: torch.device) -> None:
    if precision not in PRECISIONS:
        raise unknown_name("precision", precision, PRECISIONS)
    # bfloat16 is merely slow without its instructions, but the sums of int8 would overflow.
    if precision == "int8" and precision not in fast_precisions(device):
        raise InputError("int8 needs a processor with AVX-512 VNNI.", "Leave out --precision.")


def default_precision(name: str, published_in: torch.dtype | None, device: torch.device) -> Precision:
    fast = fast_precisions(device)
    if "int8" in fast and name in _MEASURED_IN_INT8:
        return "int8"
    # A model that was trained in float32 may not bear rounding: GPT-2's logits are near -100.
    suits_bfloat16 = published_in == torch.bfloat16 or device.type == "cuda"
    return "bfloat16" if "bfloat16" in fast and suits_bfloat16 else "float32"
