"""What fuzzcars stores. Every later release must open these files, so a field's meaning never changes."""

from pathlib import Path
from typing import TypeVar

import msgspec

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import write_atomically

FORMAT_VERSION = 2


class Document(msgspec.Struct, kw_only=True):
    """A record that is a file of its own."""

    format_version: int = FORMAT_VERSION


D = TypeVar("D", bound=Document)


def save_record(path: Path, record: Document) -> None:
    record.format_version = FORMAT_VERSION
    write_atomically(path, msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n")


def decode_record(path: Path, data: bytes | str, shape: type[D]) -> D:
    """Raises msgspec.DecodeError."""
    if msgspec.json.decode(data, type=Document).format_version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer fuzzcars.", "Upgrade fuzzcars.")
    return msgspec.json.decode(data, type=shape)


def load_record(path: Path, shape: type[D]) -> D:
    try:
        return decode_record(path, path.read_bytes(), shape)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}.", "Restore it, or move it away.") from error
