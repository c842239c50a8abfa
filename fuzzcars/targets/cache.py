"""Entries of the cache folder. Each is named after what went into it, and is there whole or not at all."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from fuzzcars.core.files import cache_folder
from fuzzcars.core.progress import SILENT, Progress


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def locked(entry: Path, progress: Progress = SILENT) -> Iterator[None]:
    entry.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(f"{entry}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress.update("Waiting for another fuzzcars that builds the same target")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def cached_folder(name: str, fill: Callable[[Path], object], progress: Progress = SILENT) -> Path:
    """The entry of that name. If it is missing, `fill` gets an empty folder that becomes it on success."""
    entry = cache_folder().resolve() / name
    if entry.exists():
        return entry
    with locked(entry, progress):
        if not entry.exists():
            draft = Path(f"{entry}.draft")
            shutil.rmtree(draft, ignore_errors=True)  # of a builder that was killed
            draft.mkdir()
            try:
                fill(draft)
                draft.rename(entry)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return entry
