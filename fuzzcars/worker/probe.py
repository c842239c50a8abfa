"""probe TARGET_JSON REPLY_FILE: imports a Python target, and writes its Build or why there is none."""

import importlib.metadata
import importlib.util
import os
import platform
import sys
from importlib.machinery import PathFinder
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fuzzcars.core.errors import InputError
from fuzzcars.core.inputs import input_name
from fuzzcars.core.neighbours import lies_in
from fuzzcars.core.target import Build, Target
from fuzzcars.worker.loading import load_python_target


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


def _probe(target: Target) -> Build | str:
    try:
        load_python_target(target)
    except InputError as error:
        return str(error)
    for module in target.measure:
        # Those that were inferred may be optional imports, so only the user's own words are held to this.
        if f"--measure={module}" in target.options and not _code(module):
            return f"There is no module named {module!r} with Python source to measure."
    code = tuple(place for module in target.measure for place in _code(module))
    build = Build(target=target, version="", python_code=code)
    return replace(build, version=_version(build))


if __name__ == "__main__":
    request, reply = sys.argv[1:]
    del sys.argv[1:]
    target = msgspec.json.decode(os.fsencode(request), type=Target)
    Path(reply).write_bytes(msgspec.json.encode(_probe(target)))
    os._exit(0)  # without waiting for threads that the target started
