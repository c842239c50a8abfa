"""Turns a Python target into a function of bytes."""

import importlib
import inspect
import operator
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib.machinery import ExtensionFileLoader

from fuzzcars.core.errors import InputError
from fuzzcars.core.target import Target


def load_python_target(target: Target) -> Callable[[bytes], bool]:
    """The result says whether the target accepted an input. An exception that is not expected gets out."""
    function = _import_function(target)
    expected = tuple(kind for name in target.expect for kind in _exceptions_named(name))
    takes_text = _takes_text(function, target)

    def run(data: bytes) -> bool:
        try:
            value = data.decode() if takes_text else data
        except UnicodeDecodeError:
            return False
        try:
            function(value)
        except expected:
            return False
        return True

    return run


def _make_importable(target: Target) -> None:
    """Let the next import run the measured code afresh: a copy that fuzzcars loaded is not instrumented."""
    sys.path.insert(0, target.folder)
    packages = {name.partition(".")[0] for name in target.measure}
    for name, module in list(sys.modules.items()):
        is_native = isinstance(getattr(module, "__loader__", None), ExtensionFileLoader)
        if name.partition(".")[0] in packages - {"fuzzcars"} and not is_native:
            del sys.modules[name]


def _import_function(target: Target) -> Callable[..., object]:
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
    if (
        not callable(function)
        or inspect.iscoroutinefunction(function)
        or inspect.isgeneratorfunction(function)
    ):
        raise InputError(
            f"Calling {target.function} runs nothing.", "Wrap it in a plain function of one input."
        )
    return function


def _takes_text(function: Callable[..., object], target: Target) -> bool:
    try:
        signature = inspect.signature(function)
        (parameter,) = signature.bind(b"").arguments
    except ValueError:  # native functions may have no signature
        return False
    except TypeError as error:
        fix = "Wrap it in a function of one input."
        raise InputError(f"{target.function} cannot be called with one input: {error}.", fix) from error
    words = re.findall(r"\w+", str(signature.parameters[parameter].annotation))
    return "str" in words and "bytes" not in words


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
