"""The names that stand for the bundled grammars."""

from fuzzcars.core.files import BUNDLED


def format_names() -> list[str]:
    return sorted(path.stem for path in (BUNDLED / "grammars").glob("*.lark"))
