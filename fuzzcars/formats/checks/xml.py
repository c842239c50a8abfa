"""XML's well-formedness, namespaces included, as expat judges it.

No handler for external entities is set, so no file is read. expat itself stops entities that multiply.
"""

import re
from xml.parsers import expat

from fuzzcars.core.check import Check

# Older versions of expat follow a chain of entities on the C stack.
MAX_ENTITIES = 500
MAX_ELEMENTS = 500_000

_SEPARATOR = "\x01"  # no XML text can hold it
_END_TAG = re.compile(rb"</(\S*)(\s*)")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"?|'[^']*'?)?""")
_TAG_NAME = re.compile(rb"<[^\s!?/]+")


class _Reader:
    def __init__(self) -> None:
        self.open_tags: list[str] = []
        self._entities = self._elements = 0

    def read(self, data: bytes, final: bool) -> bytes | None:
        """The last piece of markup if it is unfinished, or None if there is a fault before it."""
        parser = expat.ParserCreate(namespace_separator=_SEPARATOR)
        parser.namespace_prefixes = True
        parser.StartElementHandler = self._open
        parser.EndElementHandler = lambda _name: self.open_tags.pop()
        parser.EntityDeclHandler = self._count_entity
        try:
            parser.Parse(data, final)
        except (expat.ExpatError, LookupError, ValueError):  # the last two: an encoding that is unknown
            return None
        return data[max(parser.CurrentByteIndex, 0) :]

    def _open(self, name: str, _attributes: object) -> None:
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise expat.ExpatError
        parts = name.split(_SEPARATOR)  # of namespace, local name and prefix, those that it has
        self.open_tags.append(f"{parts[2]}:{parts[1]}" if len(parts) == 3 else parts[-1])

    def _count_entity(self, *_declaration: object) -> None:
        self._entities += 1
        if self._entities > MAX_ENTITIES:
            raise expat.ExpatError


def _can_be_completed(text: str) -> bool:
    reader = _Reader()
    unfinished = reader.read(text.encode(), final=False)
    if unfinished is None:
        return False
    # expat judges a tag only at its ">", many tokens after the model went wrong.
    if end_tag := _END_TAG.fullmatch(unfinished):
        if not reader.open_tags:
            return False
        name, expected = end_tag[1], reader.open_tags[-1].encode()
        if not name.isascii() and "encoding" in text.partition(">")[0]:
            return True  # the declared encoding may spell the name with other bytes
        return name == expected if end_tag[2] else expected.startswith(name)
    if start_tag := _TAG_NAME.match(unfinished):
        names = _ATTRIBUTE.findall(unfinished, start_tag.end())
        return len(names) == len(set(names))
    return True


def _is_well_formed(text: str) -> bool:
    return _Reader().read(text.encode(), final=True) is not None


CHECK = Check(_can_be_completed, _is_well_formed)
