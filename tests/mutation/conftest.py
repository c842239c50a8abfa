import functools

import pytest

from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar

LANGUAGE = r"""
start: statement+
statement: "let" NAME "=" sum ";" | "print" sum ("," sum)* ";" | "if" sum block ("else" block)?
block: "{" statement* "}"
sum: sum "+" product | product
product: product "*" atom | atom
atom: NUMBER | NAME | "(" sum ")" | "-" atom
NAME: /[a-d][0-9]?/
NUMBER: /[0-9]+/
%ignore /[ \n]+/
"""


@pytest.fixture(scope="session")
def load():
    """A bundled format by name, or "user": a small language with no hints."""
    return functools.cache(
        lambda name: Format.of(Grammar.from_lark(LANGUAGE)) if name == "user" else Format.load(name)
    )


@pytest.fixture(params=["json", "sql", "xml", "user"], scope="session")
def format(request, load):
    return load(request.param)


@pytest.fixture
def with_hints(tmp_path):
    """The small language, saved beside the hints given."""

    def save(hints, **how):
        folder = tmp_path / "my grammaires é"
        folder.mkdir(exist_ok=True)
        (folder / "calc.lark").write_text(LANGUAGE)
        (folder / "calc.toml").write_text(hints, **how)
        return Format.load(folder / "calc.lark")

    return save
