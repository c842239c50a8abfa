"""Inputs as files, and folders of them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import write_atomically


def input_name(data: bytes) -> str:
    """The name that libFuzzer gives an input, so that equal inputs meet in one file."""
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


def save_input(folder: Path, data: bytes, suffix: str = "") -> Path:
    path = folder / (input_name(data) + suffix)
    if not path.exists():
        write_atomically(path, data, staging=folder.parent)
    return path


def list_inputs(paths: Iterable[Path]) -> list[Path]:
    """The files named and those below the folders named, hidden ones left out, in a fixed order."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            visible = (p for p in path.rglob("*") if "/." not in f"/{p.relative_to(path)}")
            found += sorted(filter(Path.is_file, visible))
        elif path.is_file():
            found.append(path)
        else:
            raise InputError(f"There is no file or folder {path}.")
    return found
