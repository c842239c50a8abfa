"""A bundled format is a grammar under grammars/ and a folder of the same name under seeds/."""

from pathlib import Path

from fuzzcars.core.corpus import list_inputs
from fuzzcars.core.files import BUNDLED


def format_names() -> list[str]:
    return sorted(path.stem for path in (BUNDLED / "grammars").glob("*.lark"))


def example_files(grammar: str | None) -> list[Path]:
    """The catalogue of the format that a `--grammar` value names. A user's own grammar has none."""
    return list_inputs([BUNDLED / "seeds" / grammar / "examples"]) if grammar in format_names() else []
