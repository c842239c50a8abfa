"""Where fuzzcars keeps its own files, and how it reads and writes any file."""

import os
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from fuzzcars.core.errors import InputError

T = TypeVar("T")

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds grammars/, seeds/ and targets/ inside the package, a checkout beside it.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def cache_folder() -> Path:
    return platformdirs.user_cache_path("fuzzcars", ensure_exists=True)


def read_text(path: Path) -> str:
    """A text file that a person saved: a BOM is dropped and line ends become LF."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}).", "Save it as UTF-8.") from error


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), shape)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}") from error


def write_atomically(path: Path, data: bytes, staging: Path | None = None) -> None:
    """Write the whole file or nothing, even if the process is killed or the disk is full.

    The draft lies in `staging`, on the same file system, where the file's own folder must hold no strays.
    """
    draft = (staging or path.parent) / f".{path.name}.{os.getpid()}.draft"
    for folder in {path.parent, draft.parent}:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
