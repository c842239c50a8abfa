"""Signatures of format 1, which stored findings and baselines may still hold.

They name the two innermost functions, a standard library's too, and the failing line. So they can match
more than the fault that they were written for.
"""

from itertools import dropwhile

from fuzzcars.core.records.findings import OUT_OF_MEMORY, STACK_OVERFLOW, TIMEOUT, Fault, Signature
from fuzzcars.targets.places import statement_at

_NEAR = 6


def was_written_for(old: Signature, fault: Fault) -> bool:
    if fault.signature.places is None:
        return old == fault.signature
    # UBSan's report used to end the run, before the crash that it announces.
    if old.kind != fault.signature.kind and f"Sanitizer: {old.kind} " not in fault.report:
        return False
    functions = tuple(dict.fromkeys(frame.function for frame in fault.stack))
    if not old.functions:
        return not functions or old.kind in ("exit", "SystemExit")  # an exit had no stack
    if old.kind == STACK_OVERFLOW:
        return old.functions[0] in fault.signature.functions or old.functions[0] in functions[:_NEAR]
    if old.kind in (TIMEOUT, OUT_OF_MEMORY):  # a few samples could all fall in a function that the loop calls
        above = tuple(dropwhile(lambda name: name in fault.callees and name not in functions, old.functions))
        return functions[: len(above[:2])] == above[:2]
    if not old.statement:  # the compiler had merged two calls, and lost their lines and inlined frames
        return set(old.functions) <= set(functions)
    return old.functions == functions[:2] and old.statement == statement_at(fault.stack[0])
