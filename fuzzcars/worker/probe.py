"""probe FOLDER: imports the Python target of FOLDER/target, and replies with its Build or why it has none."""

import importlib.metadata
import importlib.util
import os
import platform
import sys
import sysconfig
from importlib.machinery import ExtensionFileLoader, PathFinder
from pathlib import Path
from types import ModuleType

import msgspec
from msgspec.structs import replace

from fuzzcars.core.errors import InputError
from fuzzcars.core.inputs import input_name
from fuzzcars.core.neighbours import lies_in
from fuzzcars.core.target import Build, Target
from fuzzcars.core.text import printable
from fuzzcars.worker.protocol import Status
from fuzzcars.worker.python import PythonHarness
from fuzzcars.worker.text_or_bytes import by_trial, declared


def _code(module: str) -> list[tuple[str, str]]:
    """The short name and the path of a module's file, or of a package's folders. Imports nothing."""
    parts = module.split(".")
    spec = importlib.util.find_spec(parts[0])
    for depth in range(2, len(parts) + 1):
        spec = spec and PathFinder.find_spec(".".join(parts[:depth]), spec.submodule_search_locations or [])
    if spec and spec.submodule_search_locations:
        return [("/".join(parts), folder) for folder in spec.submodule_search_locations]
    if spec and spec.origin and spec.origin.endswith(".py"):
        return [("/".join(parts) + ".py", spec.origin)]
    return []


def _release(package: str) -> str | None:
    if package in sys.stdlib_module_names:
        return f"Python {platform.python_version()}"
    # The index of all packages is slow to make, and most distributions are named after theirs.
    for distribution in importlib.metadata.distributions(name=package):
        return f"{distribution.name} {distribution.version}"
    for name in importlib.metadata.packages_distributions().get(package, []):
        return f"{name} {importlib.metadata.version(name)}"
    return None


def _version(build: Build) -> str:
    """The releases of installed packages, and one digest for code that has none."""
    packages = dict.fromkeys(module.partition(".")[0] for module in build.target.measure if _code(module))
    releases = [None if lies_in(Path(build.target.folder), name) else _release(name) for name in packages]
    if None in releases:
        sources = b"".join(map(Path.read_bytes, build.python_files().values()))
        releases.append(f"sources {input_name(sources)[:16]}")
    return ", ".join(dict.fromkeys(filter(None, releases)))


def _fingerprint(build: Build, modules: list[ModuleType]) -> str:
    """Of all code that it loads. An installed package that is not measured counts by its files' sizes."""
    loaded = {Path(file) for module in modules if (file := getattr(module, "__dict__", {}).get("__file__"))}
    measured, parts = set(build.python_files().values()), [sys.version]
    for file in filter(Path.is_file, loaded | measured):
        if file not in measured and "site-packages" in file.parts:
            parts.append(str(file.stat().st_size))
        elif file in measured or not file.is_relative_to(sysconfig.get_path("stdlib")):
            parts.append(input_name(file.read_bytes()))
    return input_name(" ".join(sorted(set(parts))).encode())[:16]


def _blind_spots(target: Target) -> tuple[str, ...]:
    """The C extensions of the measured packages: those inside one, and those named as `_json` is."""
    packages = {name.partition(".")[0] for name in target.measure}
    measured = [name for name in sys.modules if f"{name}.".startswith(tuple(f"{m}." for m in target.measure))]
    twins = {f"_{name.rpartition('.')[2].lower()}" for name in measured}
    native = [
        name
        for name, module in sorted(sys.modules.items())
        if (name.partition(".")[0] in packages or name in twins)
        and (
            name in sys.builtin_module_names
            or type(getattr(module, "__loader__", None)) is ExtensionFileLoader
        )
    ]
    if not native:
        return ()
    return (
        f"{target.name} has a C accelerator or extension ({', '.join(native[:3])}), whose code gives no "
        "feedback and has no sanitizer. Switch it off in a wrapper, or fuzz its source through a C harness.",
    )


def _probe(target: Target, reply: Path) -> None:
    before = set(sys.modules)
    harness = PythonHarness(target, False, Status(), lambda _: None)
    for module in target.measure:
        # Those that were inferred may be optional imports, so only the user's own words are held to this.
        if f"--measure={module}" in target.options and not _code(module):
            raise InputError(f"There is no module named {module!r} with Python source to measure.")
    takes_text = declared(harness.function, target.function or "")
    code = tuple(place for module in target.measure for place in _code(module))
    build = Build(target=target, version="", code="", python_code=code, takes_text=bool(takes_text))
    build = replace(
        build,
        code=_fingerprint(build, [module for name, module in sys.modules.items() if name not in before]),
        blind_spots=_blind_spots(target),
        is_a_shell=True,
        version=_version(build),
    )
    reply.write_bytes(msgspec.json.encode(build))  # it stands if the trial takes this process down
    if takes_text is None and by_trial(harness):
        reply.write_bytes(msgspec.json.encode(replace(build, takes_text=True)))


if __name__ == "__main__":
    exchange = Path(sys.argv.pop(1))
    asked = msgspec.json.decode((exchange / "target").read_bytes(), type=Target)
    try:
        _probe(asked, exchange / "reply")
    except InputError as error:
        (exchange / "reply").write_bytes(msgspec.json.encode(printable(str(error))))
    os._exit(0)  # without waiting for threads that the target started
