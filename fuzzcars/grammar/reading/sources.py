"""The files of one grammar."""

import json
import re
from pathlib import Path
from typing import Any

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text

MAX_FILE_BYTES = 500_000
MAX_JSON_BYTES = 5_000_000
"""Programs write these files, at length."""

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?')


class Sources:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = _read(path)
        self.imported: dict[Path, str] = {}

    def read(self, path: Path) -> str:
        """Another file that the grammar needs."""
        self.imported[path] = read_import(path, self.path.name)
        return self.imported[path]


def read_import(path: Path, importer: str) -> str:
    if not path.exists():
        raise InputError(f"{importer} needs {path}, which does not exist.")
    return _read(path)


def _read(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    limit = MAX_JSON_BYTES if path.suffix.lower() == ".json" else MAX_FILE_BYTES
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than {limit:,} bytes, the limit for a grammar.")
    return read_text(path)


def parse_json(text: str, file: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: this is not JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{file} nests more than a grammar or schema can.") from None
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None


def lines_of_strings(text: str) -> dict[str, int]:
    """Where each string of a JSON text first stands as a key, or else as a value."""
    keys: dict[str, int] = {}
    values: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for string, colon in _STRING.findall(line):
            (keys if colon else values).setdefault(string, number)
    return values | keys
