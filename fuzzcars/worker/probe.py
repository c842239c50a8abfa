"""probe TARGET_JSON REPLY_FILE: imports a Python target, and writes its Build or why there is none."""

import importlib.metadata
import importlib.util
import os
import platform
import sys
from importlib.machinery import PathFinder
from pathlib import Path

import msgspec

from fuzzcars.core.corpus import input_name
from fuzzcars.core.errors import InputError
from fuzzcars.core.target import Build, Target
from fuzzcars.worker.loading import load_python_target


def _source_files(module: str) -> dict[str, str]:
    """The path of each Python file of a module or package, by its short name. Imports nothing."""
    parts = module.split(".")
    spec = importlib.util.find_spec(parts[0])
    for depth in range(2, len(parts) + 1):
        spec = spec and PathFinder.find_spec(".".join(parts[:depth]), spec.submodule_search_locations or [])
    if not spec:
        return {}
    if folders := spec.submodule_search_locations:
        files = [(Path(folder), file) for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
        return {str(Path(*parts, file.relative_to(folder))): str(file.resolve()) for folder, file in files}
    origin = Path(spec.origin or "")
    return {"/".join(parts) + ".py": str(origin.resolve())} if origin.suffix == ".py" else {}


def _version(package: str, files: dict[str, str], target: Target) -> str:
    paths = [Path(path) for name, path in files.items() if Path(name).parts[0] in (package, f"{package}.py")]
    if not paths:
        return ""
    if not Path(target.folder, next(iter(_source_files(package)), "")).is_file():
        if package in sys.stdlib_module_names:
            return f"Python {platform.python_version()}"
        # The index of all packages is slow to make, and most distributions are named after theirs.
        try:
            return f"{package} {importlib.metadata.version(package)}"
        except importlib.metadata.PackageNotFoundError:
            for distribution in importlib.metadata.packages_distributions().get(package, []):
                return f"{distribution} {importlib.metadata.version(distribution)}"
    return f"{package} {input_name(b''.join(map(Path.read_bytes, paths)))[:8]}"


def _probe(target: Target) -> Build | str:
    try:
        load_python_target(target)
    except InputError as error:
        return str(error)
    files = {name: path for module in target.measured for name, path in _source_files(module).items()}
    packages = dict.fromkeys(module.partition(".")[0] for module in target.measured)
    versions = dict.fromkeys(_version(package, files, target) for package in packages)
    return Build(target=target, version=", ".join(filter(None, versions)), python_files=files)


if __name__ == "__main__":
    request, reply = sys.argv[1:]
    del sys.argv[1:]
    Path(reply).write_bytes(msgspec.json.encode(_probe(msgspec.json.decode(request, type=Target))))
    os._exit(0)  # without waiting for threads that the target started
