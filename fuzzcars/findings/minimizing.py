"""The smallest input that ends in the same fault."""

import itertools
import time
from collections.abc import Callable

from msgspec.structs import replace

from fuzzcars.core.records.findings import MEMORY_LEAK, OUT_OF_MEMORY, TIMEOUT, Signature
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.shrinking import smaller_texts
from fuzzcars.targets.executor import Rerunner

# Waiting out the real limits would leave time for a few trials only. The result is held to the real ones.
_TRIAL_TIMEOUT = 0.2
_TRIAL_MEMORY = 64


def minimize(
    rerunner: Rerunner, grammar: Grammar | None, data: bytes, wanted: Signature, seconds: float
) -> bytes:
    settings = limits = rerunner.settings
    if wanted.kind == TIMEOUT:
        limits = replace(settings, timeout=min(settings.timeout, _TRIAL_TIMEOUT))
    if wanted.kind == OUT_OF_MEMORY:
        limits = replace(settings, memory=min(settings.memory, _TRIAL_MEMORY))

    def fails(candidate: bytes, in_earnest: bool = False) -> bool:
        if wanted.kind == MEMORY_LEAK:
            fault = rerunner.leaks.fault(candidate)
        else:
            fault = rerunner.fault(candidate, settings if in_earnest else limits)
        return fault is not None and fault.signature.matches(wanted)

    smallest = shrink(data, fails, grammar, seconds)
    return smallest if limits == settings or smallest == data or fails(smallest, in_earnest=True) else data


def shrink(data: bytes, fails: Callable[[bytes], bool], grammar: Grammar | None, seconds: float) -> bytes:
    """By the grammar first, which drops whole constructs that no cut of bytes could, and then by bytes."""
    started = time.monotonic()

    def within(share: float) -> bool:
        return time.monotonic() - started < share * seconds

    while grammar:
        candidates = itertools.takewhile(lambda _: within(0.5), smaller_texts(grammar, data))
        smaller = next(filter(fails, candidates), None)
        if smaller is None:
            break
        data = smaller
    size_before = None
    while len(data) != size_before:
        size_before = len(data)
        for width in (1 << power for power in reversed(range(len(data).bit_length()))):
            start = 0
            while start < len(data) and within(1):
                candidate = data[:start] + data[start + width :]
                if fails(candidate):
                    data = candidate
                else:
                    start += 1 if width == 2 else width  # pairs such as `()` lie at any offset
    return data
