"""The dictionary of a campaign: the grammar's words and the target's own."""

import re
from pathlib import Path

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text
from fuzzcars.core.target import Target
from fuzzcars.formats import Format
from fuzzcars.mutation.dictionary import libfuzzer_dictionary

_ENTRY = re.compile(r'[^"]*"(?:[^\\]|\\[\\"]|\\x[0-9a-fA-F]{2})+"')


def dictionary_text(target: Target, format: Format | None) -> str:
    """In libFuzzer's format."""
    entries = libfuzzer_dictionary(format).splitlines() if format else []
    for path in target.dictionaries:
        for number, line in enumerate(map(str.strip, read_text(Path(path)).split("\n")), 1):
            if _ENTRY.fullmatch(line) and not line.startswith("#"):
                entries.append(line)
            elif line and not line.startswith("#"):
                raise InputError(
                    f"{path}, line {number}, is no dictionary entry.", 'Write "word" or name="word".'
                )
    return "".join(f"{entry}\n" for entry in dict.fromkeys(entries))
