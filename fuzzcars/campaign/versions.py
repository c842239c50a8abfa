"""The versions of the programs and libraries that decide results."""

import importlib.metadata
import platform
from contextlib import suppress

from fuzzcars.core.target import Build
from fuzzcars.targets import toolchain

_PACKAGES = ("fuzzcars", "atheris", "coverage", "lark", "llguidance", "torch", "transformers")


def installed_versions(build: Build | None) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    if build and build.library:
        versions["clang"] = toolchain.clang_version()
    return versions
