"""Finds a Python target's function, and the exceptions with which it refuses an input."""

import importlib
import operator
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib.machinery import ExtensionFileLoader

from fuzzcars.core.errors import InputError
from fuzzcars.core.target import Target


def _make_importable(target: Target) -> None:
    """Let the next import run the measured code afresh: a copy that fuzzcars loaded is not instrumented."""
    sys.path.insert(0, target.folder)
    packages = {name.partition(".")[0] for name in target.measure}
    for name, module in list(sys.modules.items()):
        is_native = isinstance(getattr(module, "__loader__", None), ExtensionFileLoader)
        if name.partition(".")[0] in packages - {"fuzzcars"} and not is_native:
            del sys.modules[name]


def import_function(target: Target) -> Callable[..., object]:
    module_name, _, name = (target.function or "").rpartition(":")
    _make_importable(target)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        fix = f"Install it where fuzzcars runs: {sys.executable} -m pip install ..."
        raise InputError(f"Cannot import {module_name}: {error}.", fix) from error
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"Cannot import {module_name}: {type(error).__name__}: {error}"
        raise InputError(cause, f"It was raised in {place.filename}, line {place.lineno}.") from error
    try:
        function: Callable[..., object] = operator.attrgetter(name)(module)
    except AttributeError as error:
        raise InputError(f"{module_name} has no function {name}.") from error
    if not callable(function):
        raise InputError(f"{target.function} is no function.", "Name a function of one input.")
    return function


def refusal_test(target: Target) -> Callable[[BaseException], bool]:
    """Each of `expect` is `NAME`, or `NAME:TEXT` for only those with this text in their message."""
    entries = [entry.partition(":") for entry in target.expect]
    kinds = [(tuple(_exceptions_named(name.strip())), text.strip()) for name, _, text in entries]
    always = tuple(kind for some, text in kinds if not text for kind in some)
    return lambda error: (
        isinstance(error, always)
        or any(isinstance(error, some) and text in str(error) for some, text in kinds)
    )


def _exceptions_named(name: str) -> list[type[BaseException]]:
    """A dotted name is imported. A bare one means every loaded exception of that name."""
    try:
        found = [pkgutil.resolve_name(name)] if "." in name else [c for c in _loaded() if c.__name__ == name]
    except (ImportError, AttributeError, ValueError):
        found = []
    if not found or not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in found):
        raise InputError(
            f"There is no exception named {name!r}.", "Try its full name, as in package.ParseError."
        )
    return found


def _loaded(base: type[BaseException] = BaseException) -> Iterator[type[BaseException]]:
    yield base
    for subclass in base.__subclasses__():
        yield from _loaded(subclass)
