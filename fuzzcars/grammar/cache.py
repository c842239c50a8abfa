"""Keeping on the disk what takes long to make from a grammar, since every worker would pay for it again."""

import functools
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

import msgspec

from fuzzcars.core.files import cache_folder, write_atomically

T = TypeVar("T")

_SECONDS_WORTH_KEEPING = 0.05

may_write = ContextVar("may_write", default=True)
"""A contained process turns it off, or its blocked write would be taken for the target's."""


def cached(key: object, shape: type[T], make: Callable[[], T], is_fresh: Callable[[T], bool] = bool) -> T:
    """`key` holds all that the result depends on, but for this package's code and what `is_fresh` checks."""
    digest = hashlib.sha256(_code_digest() + repr((shape.__name__, key)).encode())
    name = Path("grammars", digest.hexdigest())
    with suppress(OSError, msgspec.DecodeError):
        if is_fresh(kept := msgspec.msgpack.decode((cache_folder() / name).read_bytes(), type=shape)):
            return kept
    began = time.process_time()
    made = make()
    if may_write.get() and time.process_time() - began > _SECONDS_WORTH_KEEPING:
        with suppress(OSError, UnicodeError):  # a cache that is full, or cannot hold it, costs only time
            write_atomically(cache_folder() / name, msgspec.msgpack.encode(made))
    return made


@functools.cache
def _code_digest() -> bytes:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
