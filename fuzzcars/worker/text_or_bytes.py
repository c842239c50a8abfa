"""Whether a Python target wants its input as text."""

import contextlib
import inspect
import re
import signal
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from fuzzcars.core.errors import InputError
from fuzzcars.worker.python import PythonHarness

_MOST_SAMPLES = 40
_SECONDS_FOR_A_SAMPLE = 0.1
_COMMON_SAMPLES = ("a", "1", "a = 1\n", '[1, {"a": 2}]', "<a>b</a>", "(a + 1)")
_FUNCTIONS_SEARCHED = 30

_Step = tuple[CodeType, int]


def declared(function: Callable[..., object], name: str) -> bool | None:
    """What its annotation says, or its own code. None where that leaves it open."""
    try:
        signature = inspect.signature(function)
        (parameter,) = signature.bind(b"").arguments
    except ValueError:  # native functions may have no signature
        return None
    except TypeError as error:
        fix = "Wrap it in a function of one input."
        raise InputError(f"{name} cannot be called with one input: {error}.", fix) from error
    words = set(re.findall(r"\w+", str(signature.parameters[parameter].annotation)))
    if words & {"str", "bytes", "bytearray"}:
        return "bytes" not in words and "str" in words
    code = getattr(function, "__code__", None)
    if code and "encode" not in code.co_names and bytes in map(type, code.co_consts):
        return False
    return None


def by_trial(harness: PythonHarness) -> bool:
    """Text, if the same few inputs take more ways through the code as text than as bytes."""
    literals = (literal for literal in _literals(harness.function) if len(literal) < 40 and literal.isascii())
    samples = [*_COMMON_SAMPLES, *dict.fromkeys(literals)][:_MOST_SAMPLES]
    _ways(harness, _COMMON_SAMPLES[0], as_text=True)  # what only a first call does would favour its side
    as_bytes, as_text = ([_ways(harness, sample, text) for sample in samples] for text in (False, True))
    misfits = [ways.count(None) for ways in (as_bytes, as_text)]
    if max(misfits) > len(samples) / 2 and misfits[0] != misfits[1]:
        return misfits[1] < misfits[0]
    steps = [set().union(*filter(None, ways)) for ways in (as_bytes, as_text)]
    return len(steps[1]) > len(steps[0])


def _ways(harness: PythonHarness, sample: str, as_text: bool) -> set[_Step] | None:
    """The instructions that it runs. None if it stumbles over the input's type."""
    steps: set[_Step] = set()

    def follow(frame: FrameType, *_: object) -> Any:
        if frame.f_globals.get("__name__", "").startswith(("fuzzcars.", "importlib")):
            return None
        frame.f_trace_opcodes = True
        steps.add((frame.f_code, frame.f_lasti))
        return follow

    harness.takes_text, harness.refusal = as_text, None
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    with contextlib.suppress(BaseException):  # any other fault waits for fuzzing, which can report it
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_FOR_A_SAMPLE)
        sys.settrace(follow)
        try:
            harness.run(sample.encode())
        except (TypeError, AttributeError):
            return None
        finally:
            sys.settrace(None)
            signal.setitimer(signal.ITIMER_REAL, 0)
    return None if isinstance(harness.refusal, TypeError | AttributeError) else steps


def _literals(function: Callable[..., object]) -> Iterator[str]:
    """Those of the function, and of the functions and tables that it names."""
    names = getattr(function, "__globals__", {})
    values: list[object] = [function]
    for value in values:  # grows on the way
        if isinstance(value, str | bytes):
            yield value if isinstance(value, str) else value.decode("latin-1")
        elif isinstance(value, CodeType):
            values += [*value.co_consts, *(names[name] for name in value.co_names if name in names)]
        elif isinstance(value, tuple | list | set | frozenset | dict):
            values += list(value)[:_MOST_SAMPLES]
        elif inspect.isfunction(value):
            values.append(value.__code__)
        if len(values) > _MOST_SAMPLES * _FUNCTIONS_SEARCHED:
            return
