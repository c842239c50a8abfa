"""Reading a C or Python source file for its literals and its functions, with no compiler."""

import codecs
import re
import warnings
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzzcars.mutation.variables import names_in

_MAX_FILE_BYTES = 32 << 20
_MAX_LITERAL_LENGTH = 48
_DISPATCHED_FUNCTIONS = 5
_QUOTED = r"""(?P<quoted>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_C_TOKEN = re.compile(rf"/\*[\s\S]*?\*/|//.*|#\s*include.*|{_QUOTED}")
_PYTHON_TOKEN = re.compile(rf"\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|#.*|{_QUOTED}")
_C_FUNCTION = re.compile(
    r"^(?:[A-Za-z_][\w \t*]{0,120}[ *])?(?!(?:if|for|while|switch)\b)\b(\w+) ?\([^;{}()]{0,400}\)\s*\{",
    re.MULTILINE,
)
_PYTHON_FUNCTION = re.compile(r"^[ \t]*(?:async )?def (\w+)", re.MULTILINE)
_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"\n]+)"', re.MULTILINE)
# A macro that turns its first argument into a string, as tables of built-in functions often use.
_QUOTING_MACRO = re.compile(r"#\s*define\s+(\w+)\(\s*(\w+)\b(?:.|\\\n){0,400}?(?<!#)#\2\b")
_NAME = re.compile(r"[A-Za-z_]\w*")


class Literal(NamedTuple):
    text: str
    line: int


class Function(NamedTuple):
    name: str
    lines: range
    """From its head to that of the next one."""


class SourceFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_python = path.suffix == ".py"
        self._text = ""
        with suppress(OSError), path.open("rb") as file:
            self._text = file.read(_MAX_FILE_BYTES).decode(errors="replace")
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", self._text))]

    def headers(self) -> list[Path]:
        """Those beside it that it includes. They hold no executable line, but often names."""
        return list(filter(Path.is_file, map(self.path.parent.joinpath, _INCLUDE.findall(self._text))))

    def functions(self) -> list[Function]:
        heads = list((_PYTHON_FUNCTION if self._is_python else _C_FUNCTION).finditer(self._text))
        lines = [*(self._line_of(head.start(1)) for head in heads), len(self._line_starts) + 1]
        return [Function(head[1], range(lines[i], lines[i + 1])) for i, head in enumerate(heads)]

    def literals(self) -> list[Literal]:
        """In the order of the file. Sentences are left out: they are messages."""
        found = sorted([*self._quoted(), *(self._dispatched() if self._is_python else self._macro_names())])
        return [Literal(text, self._line_of(position)) for position, text in found]

    def constants(self) -> list[Literal]:
        """The literals that it gives a name with #define."""
        return [literal for literal in self.literals() if self.names_on(literal.line)[:1] == ["define"]]

    def names_on(self, line: int) -> list[str]:
        start = self._line_starts[line - 1]
        return names_in(self._text[start : start + 200].partition("\n")[0])

    def _quoted(self) -> Iterator[tuple[int, str]]:
        for token in (_PYTHON_TOKEN if self._is_python else _C_TOKEN).finditer(self._text):
            if not token["quoted"]:
                continue
            text = unescaped(token["quoted"][1:-1]).strip()
            if self._text.startswith(".split(", token.end()):
                yield from ((token.start(), word) for word in text.split())
            elif " " not in text:
                # A regex or a dotted name holds words that also stand alone.
                parts = [text, *(name for name in _NAME.findall(text) if len(name) > 1)]
                usable = (p for p in dict.fromkeys(parts) if 0 < len(p) <= _MAX_LITERAL_LENGTH)
                yield from ((token.start(), part) for part in usable if part.isprintable())

    def _macro_names(self) -> Iterator[tuple[int, str]]:
        if macros := "|".join(sorted({macro for macro, _ in _QUOTING_MACRO.findall(self._text)})):
            uses = re.finditer(rf"^[ \t]*(?:{macros})\(\s*(\w+)", self._text, re.MULTILINE)
            yield from ((use.start(1), use[1]) for use in uses)

    def _dispatched(self) -> Iterator[tuple[int, str]]:
        """Python finds `do_title` from the word "title", where many functions share such a prefix."""
        heads = _PYTHON_FUNCTION.finditer(self._text)
        names = {head.start(1): head[1].strip("_").partition("_") for head in heads}
        prefixes = Counter(prefix for prefix, _, _ in names.values())
        for position, (prefix, _, word) in names.items():
            if word and prefixes[prefix] >= _DISPATCHED_FUNCTIONS:
                yield position, word

    def _line_of(self, position: int) -> int:
        return bisect(self._line_starts, position)


def unescaped(text: str) -> str:
    """What a string literal stands for, as far as C and Python agree. With a wrong escape, it stays."""
    if "\\" in text:
        with suppress(UnicodeError), warnings.catch_warnings(action="ignore"):
            plain = codecs.decode(text.encode("latin-1", "backslashreplace"), "unicode_escape")
            return plain.encode().decode()
    return text
