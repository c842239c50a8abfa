"""Instruments a Python target. Atheris takes seconds over a large package, so its result is cached."""

import contextlib
import gc
import importlib.metadata
import marshal
import sys
from collections import defaultdict
from collections.abc import Callable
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
                by_code[_fingerprint(function.__code__)].append(function)
            except ValueError:  # its bytecode was rewritten, and holds live objects
                atheris.instrument_func(function)
    originals = {key: by_code[key][0].__code__ for key in sorted(by_code)}
    entry = f"instrumented/{input_name(repr(modules).encode())}"
    for key, code in zip(originals, _instrumented(originals, entry), strict=True):
        for function in by_code[key]:
            function.__code__ = code
    atheris.instrument_imports(include=modules).__enter__()  # for those that the target imports later


def _fingerprint(code: CodeType) -> bytes:
    # From Python 3.14 on a slice can be a constant, which the stable format cannot hold.
    plain = _map_constants(code, lambda value: ("slice", repr(value)) if type(value) is slice else value)
    return marshal.dumps(plain, _STABLE_FORMAT)


def _instrumented(originals: dict[bytes, CodeType], entry: str) -> list[CodeType]:
    """All are cached as one, since the numbers of their counters run on from one to the next."""
    first_counter = atheris._reserve_counter()
    key = (sys.version, importlib.metadata.version("atheris"), first_counter, input_name(b"".join(originals)))
    with contextlib.suppress(OSError, EOFError, ValueError):
        saved_key, last_counter, saved = marshal.loads((cache_folder() / entry).read_bytes())
        if saved_key == key:
            for _ in range(first_counter, last_counter):
                atheris._reserve_counter()
            return [_with_constant(code, _STAND_IN, atheris) for code in saved]
    codes = [patch_code(code, trace_dataflow=True, nested=True) for code in originals.values()]
    saved = [_with_constant(code, atheris, _STAND_IN) for code in codes]
    with contextlib.suppress(OSError):  # without a cache it only takes longer
        write_atomically(cache_folder() / entry, marshal.dumps((key, atheris._reserve_counter(), saved)))
    return codes


def _with_constant(code: CodeType, old: object, new: object) -> CodeType:
    return _map_constants(code, lambda value: new if value is old else value)


def _map_constants(code: CodeType, change: Callable[[object], object]) -> CodeType:
    constants = (
        _map_constants(value, change) if type(value) is CodeType else change(value)
        for value in code.co_consts
    )
    return code.replace(co_consts=tuple(constants))
