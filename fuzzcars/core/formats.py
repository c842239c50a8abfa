"""How a grammar is named: by a bundled name or a path, and perhaps `#` and its start rule."""

import re
from pathlib import Path

from fuzzcars.core.files import BUNDLED


def format_names() -> list[str]:
    return sorted(path.stem for path in (BUNDLED / "grammars").glob("*.lark"))


def with_start(source: str, start: str | None) -> str:
    return f"{split_start(source)[0]}#{start}" if start else source


def split_start(source: str) -> tuple[str, str | None]:
    found = re.fullmatch(r"(.+)#([^#/]+)", source)
    return (found[1], found[2]) if found and not Path(source).exists() else (source, None)
