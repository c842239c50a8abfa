"""The ways to cut a file into pieces that may be inputs."""

import html
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from fuzzcars.learning.words.source import unescaped

_MAX_PIECE_LENGTH = 20_000
_FENCED = re.compile(r"^[ \t]*(```|~~~)[^\n]*\n(.*?)^[ \t]*\1", re.MULTILINE | re.DOTALL)
_TAGGED = re.compile(r"<(pre|code|tt)\b[^<>]*>(.{1,4000}?)</\1>", re.DOTALL | re.IGNORECASE)
_INLINE = re.compile(r"(?<!`)(``?)([^`\n]+)\1(?!`)")
_LONG_LITERAL = re.compile(r"(\"\"\"|''')(.*?)\1", re.DOTALL)
# C and Python both join literals that stand side by side. An escaped quote opens none: in a literal that is
# cut off, each would start another search to the end of the line.
_LITERALS = re.compile(r"""(?<!\\)(?:(?:"(?:[^"\\\n]|\\.)*+"\s*+)++|(?<![^\Wrbu])'(?:[^'\\\n]|\\.)*+')""")
_LITERAL = re.compile(r""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'""")
_DELIMITED = re.compile(r"^[ \t]*([/!|%~@])((?:(?!\1)[^\\]|\\.){1,2000}+)\1", re.MULTILINE | re.DOTALL)
_BRACED = re.compile(r"\{([^{}]{8,4000}+)\}")


def _whole(text: str) -> list[str]:
    return [text]


def _paragraphs(text: str) -> Iterator[str]:
    return (textwrap.dedent(paragraph).strip() for paragraph in re.split(r"\n[ \t\r]*\n", text))


def _lines(text: str) -> Iterator[str]:
    return map(str.strip, text.split("\n"))


def _blocks(text: str) -> Iterator[str]:
    """The code in Markdown, reStructuredText and HTML, whole and line by line."""
    blocks = [textwrap.dedent(block) for _, block in _FENCED.findall(text) + _INLINE.findall(text)]
    blocks += [html.unescape(re.sub(r"<[^<>]*>", "", block)) for _, block in _TAGGED.findall(text)]
    for block in blocks:
        yield block.strip()
        yield from _lines(block)


def _literals(text: str) -> Iterator[str]:
    for _, content in _LONG_LITERAL.findall(text):
        yield textwrap.dedent(content).strip()
    for row in _LITERALS.finditer(text):
        content = "".join(map("".join, _LITERAL.findall(row[0])))
        yield content if text[row.start() - 1] == "r" else unescaped(content)


def _enclosed(text: str) -> Iterator[str]:
    """Test scripts set their inputs off by a mark at both ends, or by braces."""
    yield from (content for _, content in _DELIMITED.findall(text))
    yield from (textwrap.dedent(content).strip() for content in _BRACED.findall(text))


CUTS: dict[str, Callable[[str], Iterable[str]]] = {
    "whole": _whole,
    "blocks": _blocks,
    "enclosed": _enclosed,
    "literals": _literals,
    "paragraphs": _paragraphs,
    "lines": _lines,
}


def pieces(text: str, cut: str) -> list[str]:
    """Distinct, and in the order of the file. A binary file can only be taken whole."""
    if cut != "whole" and "\0" in text[:1000]:
        return []
    return [piece for piece in dict.fromkeys(CUTS[cut](text)) if 1 < len(piece) <= _MAX_PIECE_LENGTH]
