"""The file of learned hints. The user may edit it at any time, and their changes stay."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_toml, write_atomically
from fuzzcars.formats.hints import Hints

_HEADER = """\
# Hints that fuzzcars learned from the target. You may change or delete any entry, and it will stay so.
# To use them in every campaign, save this file beside the grammar under the grammar's name, as a .toml.
"""
_LINE_WIDTH = 110

Table = dict[str, Any]


class Notebook:
    """A hidden file beside it holds all that was ever written. What differs from that, the user changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._record = path.with_name(f".{path.stem}-as-written.json")
        self._offered: Table = {}
        self._last: Table = {}
        if path.exists():
            with suppress(OSError, ValueError):
                self._offered = msgspec.json.decode(self._record.read_bytes(), type=Table)

    def read(self) -> Hints:
        return read_toml(self._path, Hints) if self._path.exists() else Hints()

    def save(self, hints: Hints) -> None:
        ours = _table(hints)
        if ours == self._last:
            return
        try:
            on_disk = _table(self.read())
        except InputError:  # the user is in the middle of an edit
            return
        merged, self._offered = _merged(on_disk, ours, self._offered, self._last)
        merged["shares"] = {
            k: v for k, v in merged.get("shares", {}).items() if k in merged.get("values", {})
        }
        self._last = ours
        write_atomically(self._path, "\n".join([_HEADER, *_lines(merged), ""]).encode())
        write_atomically(self._record, msgspec.json.encode(self._offered))


def _table(hints: Hints) -> Table:
    unset = msgspec.to_builtins(Hints())
    return {
        key: json.loads(json.dumps(v)) for key, v in msgspec.to_builtins(hints).items() if v != unset[key]
    }


def _merged(on_disk: Table, ours: Table, offered: Table, last: Table) -> tuple[Table, Table]:
    """The file's new content, and the new record of what was offered. `last` is the previous `ours`."""
    merged, record = dict(on_disk), dict(offered)
    for key in ours | last:
        new, old = ours.get(key), last.get(key)
        if isinstance(new or old, dict):
            merged[key], record[key] = _merged(
                on_disk.get(key, {}), new or {}, offered.get(key, {}), old or {}
            )
        elif isinstance(new or old, list):
            withdrawn = set(old or ()) - set(new or ())
            known = {*offered.get(key, ()), *on_disk.get(key, ())}
            added = [entry for entry in new or () if entry not in known]
            deleted = set(offered.get(key, ())) - set(on_disk.get(key, ()))
            merged[key] = [entry for entry in on_disk.get(key, ()) if entry not in withdrawn] + added
            record[key] = [e for e in offered.get(key, ()) if e in deleted or e not in withdrawn] + added
        elif on_disk.get(key) == offered.get(key):
            merged[key] = record[key] = new
    return {key: value for key, value in merged.items() if value not in (None, [], {})}, record


def _lines(table: Table, path: str = "") -> Iterator[str]:
    """As TOML, with an entry on each line where a list is long."""
    plain = {key: value for key, value in table.items() if value is not None and not isinstance(value, dict)}
    if plain and path:
        yield f"\n[{path}]"
    for key, value in plain.items():
        line = f"{_key(key)} = {_value(value)}"
        if len(line) <= _LINE_WIDTH or not isinstance(value, list):
            yield line
        else:
            yield from (f"{_key(key)} = [", *(f"  {_value(entry)}," for entry in value), "]")
    for key, value in table.items():
        if isinstance(value, dict):
            inner = f"{path}.{_key(key)}".lstrip(".")
            yield from _lines(value, inner)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str) and value.isprintable() and "'" not in value:
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
