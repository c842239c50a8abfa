"""Instruments a Python target. Atheris takes seconds over a large package, so its result is cached."""

import contextlib
import gc
import importlib.metadata
import marshal
import sys
from collections import defaultdict
from types import CodeType, FunctionType

import atheris
from atheris.instrument_bytecode import patch_code

from fuzzcars.core.files import cache_folder, write_atomically
from fuzzcars.core.inputs import input_name

_STABLE_FORMAT = 2  # later formats of marshal depend on reference counts
_STAND_IN = sys.intern("fuzzcars: the atheris module")  # instrumented code holds it, and marshal cannot


def instrument(modules: tuple[str, ...]) -> None:
    """Function by function: Atheris's import hook knows only whole top-level packages."""
    prefixes = tuple(f"{module}." for module in modules)
    objects = gc.get_objects()
    gc.freeze()  # instrumenting makes much garbage, and each collection would go through all of these
    by_code: defaultdict[bytes, list[FunctionType]] = defaultdict(list)
    for function in objects:
        if type(function) is FunctionType and f"{function.__globals__.get('__name__')}.".startswith(prefixes):
            try:
                by_code[marshal.dumps(function.__code__, _STABLE_FORMAT)].append(function)
            except ValueError:  # its bytecode was rewritten, and holds live objects
                atheris.instrument_func(function)
    originals = sorted(by_code)
    entry = f"instrumented/{input_name(repr(modules).encode())}"
    for original, code in zip(originals, _instrumented(originals, entry), strict=True):
        for function in by_code[original]:
            function.__code__ = code
    atheris.instrument_imports(include=modules).__enter__()  # for those that the target imports later


def _instrumented(originals: list[bytes], entry: str) -> list[CodeType]:
    """All are cached as one, since the numbers of their counters run on from one to the next."""
    first_counter = atheris._reserve_counter()
    key = (sys.version, importlib.metadata.version("atheris"), first_counter, input_name(b"".join(originals)))
    with contextlib.suppress(OSError, EOFError, ValueError):
        saved_key, last_counter, saved = marshal.loads((cache_folder() / entry).read_bytes())
        if saved_key == key:
            for _ in range(first_counter, last_counter):
                atheris._reserve_counter()
            return [_with_constant(code, _STAND_IN, atheris) for code in saved]
    codes = [patch_code(marshal.loads(original), trace_dataflow=True, nested=True) for original in originals]
    saved = [_with_constant(code, atheris, _STAND_IN) for code in codes]
    with contextlib.suppress(OSError):  # without a cache it only takes longer
        write_atomically(cache_folder() / entry, marshal.dumps((key, atheris._reserve_counter(), saved)))
    return codes


def _with_constant(code: CodeType, old: object, new: object) -> CodeType:
    constants = (
        _with_constant(value, old, new) if type(value) is CodeType else new if value is old else value
        for value in code.co_consts
    )
    return code.replace(co_consts=tuple(constants))
