"""Results that take a second or more to compute from a grammar, kept in the user's cache folder."""

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from fuzzcars.core.files import cache_folder, write_atomically

T = TypeVar("T")

_CODE = ("bnf", "lalr", "lark_reader", "lexemes", "mask_grammar", "patterns")


def cached(shape: type[T], source: object, compute: Callable[[], T]) -> T:
    """The result of `compute`, which must depend on `source` alone. Writers that meet each write a whole file."""
    key = hashlib.sha256(_code() + msgspec.msgpack.encode((shape.__name__, source))).hexdigest()
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode((cache_folder() / "grammars" / key).read_bytes(), type=shape)
    result = compute()
    with suppress(OSError):  # a cache that is full or read-only costs only time
        write_atomically(cache_folder() / "grammars" / key, msgspec.msgpack.encode(result))
    return result


@functools.cache
def _code() -> bytes:
    return b"".join(Path(__file__).with_name(f"{module}.py").read_bytes() for module in _CODE)
