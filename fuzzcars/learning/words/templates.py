"""Turning a text in which a word works into a template: a value for a rule, with holes for the rest."""

import re
from collections.abc import Container
from typing import NamedTuple

from fuzzcars.formats.hints import VALUE_HOLE
from fuzzcars.grammar.parsing.tree import Node, Tree
from fuzzcars.learning.language import Language
from fuzzcars.mutation.inference import VARIABLES
from fuzzcars.mutation.tokens import is_quoted

_MAX_LENGTH = 100
_CLOSERS = (")", "]", "}", ">")


class Template(NamedTuple):
    symbol: str
    text: str


def template_around(tree: Tree, token: Node, language: Language, words: Container[str]) -> Template | None:
    """Of the smallest part around the token that is closed by a bracket, or else of its whole unit."""
    ancestors = [node for node in tree.ancestors(token) if not node[0].startswith("__")]
    tokens = tree.tokens()
    # A word in a string means something only to the name before it.
    names = (t[1] for t in reversed(tokens) if t[0] in language.names and t[1] <= token[1])
    start = next(names, token[1]) if is_quoted(tree.text_of(token)) else token[1]
    unit = language.unit.rule if language.unit else None
    closed = (n for n in ancestors if n[0] == unit or (n[1] <= start and tree.text_of(n).endswith(_CLOSERS)))
    span = next(closed, ancestors[-1] if len(tokens) < 8 else token)[1:]
    node = next(node for node in ancestors if node[1:] == span)
    if node[2] - node[1] > _MAX_LENGTH or VALUE_HOLE.search(tree.text_of(node)) or node[0] in language.names:
        return None
    if node == token and is_quoted(tree.text_of(token)):
        return None
    text, position = "", node[1]
    variables: dict[str, str] = {}
    for other in (t for t in tokens if node[1] <= t[1] < node[2] and t != token and not language.is_fixed(t)):
        spelling = tree.text_of(other)
        if other[0] in language.names:
            if spelling not in words:
                spelling = variables.setdefault(spelling, VARIABLES[len(variables) % len(VARIABLES)])
        elif _is_ordinary(spelling) and not other[0].startswith("__"):
            spelling = f"{{{other[0]}}}"
        text += tree.text[position : other[1]] + spelling
        position = other[2]
    text += tree.text[position : node[2]]
    return Template(node[0], text) if language.suits_hints(text) else None


def _is_ordinary(token: str) -> bool:
    """A string with marks or a longer word in it was probably chosen for a reason."""
    return re.fullmatch(r"[\d.]+|(['\"])\w?\1", token) is not None
