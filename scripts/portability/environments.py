"""Each function installs the checkout in a new environment inside a folder, and returns its command."""

import shutil
import subprocess
import sys
import tomllib
from collections.abc import Collection
from pathlib import Path

import click
from packaging.requirements import Requirement

_ROOT = Path(__file__).resolve().parents[2]
_PROJECT = tomllib.loads((_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
_DEPENDENCIES = [Requirement(line) for line in _PROJECT["dependencies"]]
_PINNED = ("--constraint", str(_ROOT / "constraints.txt"))
_ONLY_FOR_MODELS = ("torch", "transformers")


def system_python(folder: Path) -> Path:
    _uv("venv", "--python", "/usr/bin/python3", folder / "venv")
    return _install(folder / "venv", _ONLY_FOR_MODELS, *_PINNED)


def newest_python(folder: Path) -> Path:
    _uv("venv", "--python", _conda_python(folder, "python=3.14"), folder / "venv")
    return _install(folder / "venv", _ONLY_FOR_MODELS, *_PINNED)


def lowest_versions(folder: Path) -> Path:
    # conda-forge's torch, since PyPI's comes with gigabytes of CUDA.
    (torch,) = (dependency for dependency in _DEPENDENCIES if dependency.name == "torch")
    (lowest_torch,) = (bound.version for bound in torch.specifier if bound.operator == ">=")
    lowest_python = _PROJECT["requires-python"].removeprefix(">=")
    packages = (f"python={lowest_python}", f"pytorch-cpu={lowest_torch}", "libblas=*=*openblas")
    _uv("venv", "--system-site-packages", "--python", _conda_python(folder, *packages), folder / "venv")
    return _install(folder / "venv", ["torch"], "--resolution", "lowest-direct")


def _conda_python(folder: Path, *packages: str) -> Path:
    if not shutil.which("micromamba"):
        raise click.ClickException("This check needs micromamba on the PATH.")
    create = ["micromamba", "create", "--yes", "--override-channels", "--channel=conda-forge"]
    _run(*create, "--no-pyc", "--prefix", folder / "conda", *packages)
    return folder / "conda/bin/python"


def _install(venv: Path, left_out: Collection[str], *options: str) -> Path:
    wanted = [str(dependency) for dependency in _DEPENDENCIES if dependency.name not in left_out]
    _uv("pip", "install", "--python", venv, *options, *wanted)
    _uv("pip", "install", "--python", venv, "--no-deps", _ROOT)
    return venv / "bin/fuzzcars"


def _uv(*words: str | Path) -> None:
    _run(sys.executable, "-m", "uv", *words)


def _run(*words: str | Path) -> None:
    # Not --quiet, with which micromamba fails without a word.
    result = subprocess.run(words, capture_output=True, text=True)
    if result.returncode:
        raise click.ClickException(f"Cannot make the environment:\n{result.stderr}")
