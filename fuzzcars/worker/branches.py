"""Tells whether inputs steer a Python target. A count of edges cannot: each function's entry is one."""

import sys
from types import CodeType

import atheris

from fuzzcars.worker.protocol import Status


def watch_for_a_branch(status: Status) -> None:
    """Set `status.branched` once two ways have led out of one block, and then get out of the hot path.

    Ways through exception handlers do not count: any wrapper around native code has those.
    """
    count_block = atheris._trace_branch  # instrumented code looks this name up at each block
    entries: dict[CodeType, int] = {}
    latest: dict[CodeType, int | None] = {}
    successors: dict[int, int] = {}

    def watch_block(block: int) -> None:
        count_block(block)
        code = sys._getframe(1).f_code
        is_entry = entries.setdefault(code, block) == block
        handling = sys.exception() is not None
        before, latest[code] = latest.get(code), None if handling else block
        if before is not None and not is_entry and not handling:
            status.branched |= successors.setdefault(before, block) != block
        if status.branched:
            atheris._trace_branch = count_block

    atheris._trace_branch = watch_block
