"""Where fuzzcars keeps its own files, and how it reads and writes any file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from fuzzcars.core.errors import InputError

T = TypeVar("T")

_FEW_FILES = 1000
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
    """Write the whole file or nothing, even if the process is killed, the disk is full or the power fails.

    The draft lies in `staging`, on the same file system, where the file's own folder must hold no strays.
    """
    write_all({path: data}, staging or path.parent)


def write_all(files: Mapping[Path, bytes], staging: Path) -> None:
    """Each file as by `write_atomically`, but many share one wait for the disk."""
    drafts = {path: staging / f".{path.name}.{os.getpid()}.draft" for path in files}
    folders = {path.parent for path in files}
    for folder in {*folders, staging}:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(files[path])
                if len(files) <= _FEW_FILES:
                    file.flush()
                    os.fsync(file.fileno())
        if len(files) > _FEW_FILES:
            os.sync()
        while drafts:
            drafts[path := next(reversed(drafts))].replace(path)
            del drafts[path]
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    for folder in folders:
        sync_folder(folder)


def sync_folder(folder: Path) -> None:
    """A rename is safe only once its folder is on the disk."""
    fd = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)
