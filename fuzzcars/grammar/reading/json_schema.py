"""A JSON Schema as a grammar: llguidance compiles its masks, and the JSON grammar gives its structure."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import BUNDLED, read_text
from fuzzcars.grammar.masking.mask_grammar import HEADER

MAX_SCHEMA_NESTING = 60

_MASKS = f"{HEADER}\nstart: SPACE? instance SPACE?\nSPACE: /[ \\t\\n\\r]+/\ninstance: %json "
# The keywords whose members are named by the user, and those that hold data and no schema.
_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
_DATA = ("const", "enum", "default", "examples")


def read_schema(text: str, file: str) -> tuple[str, str]:
    """The JSON grammar with the schema's own words added, and the schema in llguidance's dialect."""
    from llguidance import LLMatcher

    try:
        schema = json.loads(text)
        parts = list(_subschemas(schema, depth=1))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: this is not JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{file} nests more than {MAX_SCHEMA_NESTING} deep.") from None
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    for part in parts:
        if isinstance(target := part.get("$ref"), str) and not target.startswith("#") and "$id" not in schema:
            raise InputError(
                f"{_locate(text, file, [target])}: $ref points outside the file, to {target}.",
                "Copy that schema into $defs.",
            )
    masks = _MASKS + json.dumps(schema)
    if problem := LLMatcher.validate_grammar(masks):
        reason = re.sub(r"^at \d+\(\d+\): ", "", problem.splitlines()[0])
        raise InputError(
            f"{_locate(text, file, _suspects(reason))}: token masks cannot follow this schema: {reason}",
            "Correct that part, or remove it: seeds are then drawn from the wider schema that remains.",
        )
    return read_text(BUNDLED / "grammars" / "json.lark") + _words(parts), masks


def _subschemas(node: Any, depth: int) -> Iterator[dict[str, Any]]:
    if depth > MAX_SCHEMA_NESTING:
        raise RecursionError
    if isinstance(node, list):
        for item in node:
            yield from _subschemas(item, depth + 1)
    elif isinstance(node, dict):
        yield node
        for keyword, value in node.items():
            if keyword not in _DATA:
                named = keyword in _NAMED_SCHEMAS and isinstance(value, dict)
                yield from _subschemas(list(value.values()) if named else value, depth + 1)


def _words(parts: list[dict[str, Any]]) -> str:
    """Alternatives that leave the language as it is, but show mutation the names and values that matter."""
    keys = [key for part in parts if isinstance(part.get("properties"), dict) for key in part["properties"]]
    values = [part["const"] for part in parts if "const" in part]
    values += [value for part in parts if isinstance(part.get("enum"), list) for value in part["enum"]]
    lines = ""
    for rule, words in (("key", keys), ("string", [value for value in values if isinstance(value, str)])):
        plain = [word for word in dict.fromkeys(words) if word.isprintable() and not {'"', "\\"} & set(word)]
        lines += "".join(f'%extend {rule}: "\\"{word}\\""\n' for word in plain)
    return lines


def _suspects(reason: str) -> list[str]:
    """The words of llguidance's message that may stand in the file, the likeliest first."""
    quoted = re.findall(r"""["']([^"']+)["']""", reason)
    words = sorted(re.findall(r"[$#\w][-\w/$]*", reason), key=len, reverse=True)
    return quoted + words


def _locate(text: str, file: str, strings: list[str]) -> str:
    for string in strings:
        if (at := text.find(f'"{string}"')) >= 0:
            line = text.count("\n", 0, at) + 1
            return f"{file}, line {line}"
    return file
