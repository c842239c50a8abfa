"""The rules by which an instance is parsed and mutated: those of all JSON, with the schema's own words."""

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import BUNDLED, read_text
from fuzzcars.grammar.schema.document import Schema
from fuzzcars.grammar.schema.shapes import Shape

_MOST_WORDS = 2000


def check_satisfiable(schema: Schema, file: str) -> None:
    """As far as its first keywords show."""
    if not (shape := Shape(schema, [schema.root])).types or shape.values == []:
        raise InputError(f"No value satisfies the schema {file}.")


def lark_text_of(schema: Schema) -> str:
    """What it adds leaves the language as it is, but shows mutation the names and values that matter."""
    keys = [key for part in schema.parts for key in part.get("properties", ())]
    values = [part["const"] for part in schema.parts if "const" in part]
    values += [value for part in schema.parts for value in part.get("enum", ())]
    text = read_text(BUNDLED / "grammars" / "json.lark")
    for rule, words in (("key", keys), ("string", [value for value in values if isinstance(value, str)])):
        plain = [word for word in dict.fromkeys(words) if word.isprintable() and not {'"', "\\"} & set(word)]
        quoted = (f'"\\"{word}\\""' for word in plain[:_MOST_WORDS])
        text += f"%extend {rule}: {' | '.join(quoted)}\n" * bool(plain)
    return text
