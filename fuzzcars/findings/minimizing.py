"""The smallest input that ends in the same fault."""

import itertools
import time
from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from fuzzcars.core.records.findings import OUT_OF_MEMORY, STACK_OVERFLOW, TIMEOUT
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.shrinking import smaller_texts
from fuzzcars.targets.executor import Executor
from fuzzcars.targets.faults import Sighting

Parts = TypeVar("Parts", bytes, tuple[bytes, ...])

# Waiting out the real limits would leave time for a few trials only. The result is held to the real ones.
_TRIAL_TIMEOUT = 0.2
_TRIAL_MEMORY = 64
_SPARE_FRAMES = 100
"""An input that only just overflows the stack here would pass in a plain script, which has fewer frames."""


def minimize(
    executor: Executor,
    grammar: Grammar | None,
    sighting: Sighting,
    seconds: float,
    on_other: Callable[[Sighting], object],
) -> Sighting:
    """The fewest earlier inputs, and then the smallest input. Other faults that it meets go to `on_other`."""
    wanted, limits = sighting.fault.signature, executor.limits
    if wanted.kind == TIMEOUT:
        limits = replace(limits, timeout=min(limits.timeout, _TRIAL_TIMEOUT))
    if wanted.kind == OUT_OF_MEMORY:
        limits = replace(limits, memory=min(limits.memory, _TRIAL_MEMORY))
    deeper_stack = _SPARE_FRAMES if wanted.kind == STACK_OVERFLOW else 0

    def fails(*inputs: bytes) -> bool:
        outcome = executor.run(*inputs, limits=limits, deeper_stack=deeper_stack)
        for other in outcome.sightings:
            is_real = limits == executor.limits or other.fault.signature.kind != wanted.kind
            if is_real and not wanted.names(other.fault):
                on_other(other)
        return outcome.showing(wanted) is not None

    deadline = time.monotonic() + seconds
    earlier = cut_parts(sighting.earlier, lambda fewer: fails(*fewer, sighting.data), seconds / 2)
    data = shrink(
        sighting.data, lambda smaller: fails(*earlier, smaller), grammar, deadline - time.monotonic()
    )
    if (data, earlier) == (sighting.data, sighting.earlier):
        return sighting
    # The report must be that of the input which it shows.
    last = executor.run(*earlier, data).showing(wanted)
    return last._replace(data=data, earlier=earlier) if last else sighting


def shrink(data: bytes, fails: Callable[[bytes], bool], grammar: Grammar | None, seconds: float) -> bytes:
    """By the grammar first, which drops whole constructs that no cut of bytes could, and then by bytes."""
    started = time.monotonic()
    while grammar:
        in_time = itertools.takewhile(
            lambda _: time.monotonic() - started < seconds / 2, smaller_texts(grammar, data)
        )
        smaller = next(filter(fails, in_time), None)
        if smaller is None:
            break
        data = smaller
    return cut_parts(data, fails, started + seconds - time.monotonic())


def cut_parts(whole: Parts, fails: Callable[[Parts], bool], seconds: float) -> Parts:
    """Drop ever shorter stretches, for as long as what is left still fails."""
    deadline, size_before = time.monotonic() + seconds, None
    while len(whole) != size_before:
        size_before = len(whole)
        for width in (1 << power for power in reversed(range(len(whole).bit_length()))):
            start = 0
            while start < len(whole) and time.monotonic() < deadline:
                if fails(candidate := whole[:start] + whole[start + width :]):
                    whole = candidate
                else:
                    start += 1 if width == 2 else width  # pairs such as `()` lie at any offset
    return whole
