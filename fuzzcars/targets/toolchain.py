"""The programs that C targets need, and what to say when one is missing or fails."""

import errno
import functools
import importlib.util
import os
import shutil
from pathlib import Path
from subprocess import CompletedProcess

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.targets.cache import cached_folder, digest, file_digest
from fuzzcars.targets.process_group import run

RUNTIME = "clang's runtime"
C_TOOLS = ("clang", "clang++", RUNTIME, "llvm-cov", "llvm-profdata", "llvm-symbolizer", "llvm-nm")

_APT_PACKAGES = {
    "clang++": "clang",
    RUNTIME: "libclang-rt-dev",  # on Ubuntu 22.04 it comes with clang, and so is never missing
    "llvm-cov": "llvm",
    "llvm-profdata": "llvm",
    "llvm-symbolizer": "llvm",
    "llvm-nm": "llvm",
    "tclsh": "tcl",
    "dpkg-source": "dpkg-dev",
}
_LINES_SHOWN = 20


def is_installed(tool: str) -> bool:
    if tool == "atheris":
        return importlib.util.find_spec(tool) is not None
    if tool == RUNTIME:
        return is_installed("clang") and _clang_has_runtime()
    return shutil.which(tool) is not None


def install_command(*tools: str) -> str:
    packages = dict.fromkeys(_APT_PACKAGES.get(tool, tool) for tool in tools if tool != "atheris")
    commands = [f"sudo apt-get install {' '.join(packages)}"] if packages else []
    return " && ".join([*commands, "pip install 'atheris<3.2'"] if "atheris" in tools else commands)


def require(*tools: str) -> None:
    """Each tool is the name of a program, "atheris" or RUNTIME."""
    if missing := [tool for tool in tools if not is_installed(tool)]:
        raise BrokenRunError(f"This machine lacks {', '.join(missing)}.", f"Run: {install_command(*missing)}")


@functools.cache
def clang_version() -> str:
    return run(["clang", "--version"]).stdout.partition("\n")[0]


@functools.cache
def _clang_has_runtime() -> bool:
    resources = Path(run(["clang", "-print-resource-dir"]).stdout.strip())
    return any(resources.glob("lib/*/libclang_rt.profile*.a"))


def check(result: CompletedProcess[str], failure: str, fix: str = "") -> str:
    """What a build step printed. If it failed, `failure` and its complaints become the error."""
    if result.returncode == 0:
        return result.stdout
    complaints = (result.stderr or result.stdout).strip()
    if os.strerror(errno.ENOSPC) in complaints:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if result.returncode < 0:
        raise BrokenRunError(f"{failure}: {result.args[0]} was killed by signal {-result.returncode}.")
    raise InputError("\n".join([f"{failure}:", *complaints.splitlines()[-_LINES_SHOWN:]]), fix)


def compile_glue(c_file: Path) -> Path:
    """One of fuzzcars' own C files as a shared object, without instrumentation."""
    require("clang")
    name = f"{c_file.stem}.so"

    def compile_into(folder: Path) -> None:
        check(run(["clang", "-O2", "-shared", "-fPIC", c_file, "-o", folder / name]), f"Cannot build {name}")

    return cached_folder(f"glue/{digest(name, file_digest(c_file), clang_version())}", compile_into) / name
