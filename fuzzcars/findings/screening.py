"""Finds the faults of many inputs, which share processes for as long as nothing goes wrong."""

from collections.abc import Callable, Iterable, Iterator

from fuzzcars.core.records.findings import MEMORY_LEAK, Fault
from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.findings.minimizing import cut_parts
from fuzzcars.targets.executor import Executor
from fuzzcars.targets.faults import Sighting

_MOST_INPUTS = 500
_MOST_BYTES = 4 * LONGEST_INPUT
_SECONDS_TO_FIND_A_LEAK = 10


def screen(
    executor: Executor, inputs: Iterable[bytes], is_known: Callable[[Fault], bool]
) -> Iterator[Sighting]:
    """A leak that is known is passed over, since finding its input takes several runs."""
    for whole_batch in _batches(inputs):
        waiting = [whole_batch]
        while waiting:
            batch = waiting.pop()
            # An exception may leave a mess. Undefined behaviour may be too common for a fork each time.
            outcome = executor.run(*batch, stop_at_fault=not executor.build.library)
            for sighting in outcome.sightings:
                if sighting.fault.signature.kind != MEMORY_LEAK:
                    yield sighting
                elif not is_known(sighting.fault):
                    yield _with_its_inputs(executor, sighting)
            if any(sighting.at_start for sighting in outcome.sightings):
                return
            # A process that died was not checked for leaks.
            before = batch[: outcome.completed - 1] if outcome.died and executor.build.library else []
            waiting += filter(None, [batch[outcome.completed :], before])


def _with_its_inputs(executor: Executor, leak: Sighting) -> Sighting:
    def leaks(inputs: tuple[bytes, ...]) -> bool:
        return bool(inputs and executor.run(*inputs).showing(leak.fault.signature))

    *earlier, data = cut_parts((*leak.earlier, leak.data), leaks, _SECONDS_TO_FIND_A_LEAK)
    return leak._replace(data=data, earlier=tuple(earlier))


def _batches(inputs: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for data in inputs:
        batch.append(data)
        size += len(data)
        if len(batch) == _MOST_INPUTS or size > _MOST_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
