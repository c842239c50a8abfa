"""A slot is a gap in a text where a word might go."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fuzzcars.grammar.parsing.tree import Node, Tree
from fuzzcars.learning.language import Language
from fuzzcars.mutation.tokens import is_quoted

NONSENSE = "zqj"
MOST_ITEMS = 5

Items = tuple[str, ...]

_LINK = re.compile(r"[^\w(\[{,=]+")
_WORD = re.compile(r"(?<!\\)\b[A-Za-z_]\w*")


@dataclass(frozen=True)
class Slot:
    before: str
    after: str
    terminal: str = field(compare=False)
    token_parts: tuple[str, str] = field(compare=False)
    """What its token holds before and after it. Nothing, if the word is a whole name."""
    role: str = field(compare=False)
    """The rules that the token stands in, and the token before it there."""
    follower: str = field(compare=False)
    """The next token, or its terminal if that has many spellings."""
    carrier: Node | None = field(compare=False)
    """In `x.word`, the node of x. What the word means depends on it."""

    @property
    def is_quoted(self) -> bool:
        return is_quoted("".join(self.token_parts))

    @property
    def arguments(self) -> int:
        """How many follow it, up to three. With the wrong number, a word may show nothing."""
        inside = self.after.partition(")")[0].partition("(")[2] if self.follower == "(" else ""
        return min(inside.count(",") + 1, 3) if inside.strip() else 0

    @property
    def position(self) -> int:
        """How many items stand before it in its brackets, up to three."""
        return min(self.before.rpartition("(")[2].count(","), 3)

    def carried_by(self, text: str) -> "Slot":
        assert self.carrier
        symbol, start, end = self.carrier
        before = self.before[:start] + text + self.before[end:]
        return replace(self, before=before, carrier=(symbol, start, start + len(text)))

    def called(self) -> "Slot":
        return replace(self, after=f"(){self.after}", follower="(")

    def filled(self, word: str, language: Language) -> str | None:
        """None where the grammar has no room for the word."""
        text = self.before + word + self.after
        if language.grammar.spells(self.terminal, word.join(self.token_parts)):
            return text
        is_path = "." in word and not any(self.token_parts) and not self.carrier
        return text if is_path and language.tree(text) else None


class ItemList(NamedTuple):
    """Where a list can stand after a slot."""

    span: tuple[int, int]
    """In the text after the slot."""
    item: str
    """The symbol of its items."""
    mark: str
    """What stands between them."""
    gap: str
    """What stands before them, where no bracket does."""

    def after(self, slot: Slot, word: str, items: Items) -> str:
        head, tail = slot.after[: self.span[0]] or self.gap, slot.after[self.span[1] :]
        return slot.before + word + head + self.mark.join(items) + tail


def slots_of(tree: Tree, language: Language) -> Iterator[Slot]:
    """One for each word in a token that can be spelled otherwise, and one at the end of each string."""
    tokens = tree.tokens()
    for number, token in enumerate(tokens):
        if language.is_fixed(token):
            continue
        terminal, start, end = token
        spelling = tree.text_of(token)
        gaps = [word.span() for word in _WORD.finditer(spelling)][:3]
        gaps += [(len(spelling) - 1,) * 2] if is_quoted(spelling) and not gaps else []
        for first, last in gaps:
            parts = spelling[:first], spelling[last:]
            if language.grammar.spells(terminal, NONSENSE.join(parts)):
                role, carrier = _role(tree, tokens, number, language)
                if any(parts) and not is_quoted(spelling):
                    role += parts[0][-2:]
                follower = _kind(tree, tokens[number + 1], language) if number + 1 < len(tokens) else ""
                before, after = tree.text[:start] + parts[0], parts[1] + tree.text[end:]
                yield Slot(before, after, terminal, parts, role, follower, None if any(parts) else carrier)


def _role(tree: Tree, tokens: list[Node], number: int, language: Language) -> tuple[str, Node | None]:
    """A token's role, and its carrier if it is a name that hangs on one by a mark."""
    token, rules = tokens[number], language.grammar.rules
    ancestors = tree.ancestors(token)
    aliases = [node[0] for node in ancestors if node[1:] == token[1:]]
    parent = ancestors[min(len(aliases), len(ancestors) - 1)]
    role = f"{aliases[0]} {aliases[-1]} {parent[0]}"
    if parent[1] == token[1]:
        return role, None
    link = tokens[number - 1]
    is_only_a_name = all(len(symbols) == 1 for alias in aliases[1:] for symbols in rules[alias])
    if not (is_only_a_name and link[1] > parent[1] and _LINK.fullmatch(tree.text_of(link))):
        return f"{role} {link[0]}", None
    span = parent[1], tokens[number - 2][2]
    return f"{role} {link[0]}", next((n for n in tree.nodes if n[1:] == span and n[0] in rules), None)


def _kind(tree: Tree, token: Node, language: Language) -> str:
    spelling = tree.text_of(token)
    return (
        spelling
        if language.is_fixed(token) or (not spelling[0].isalnum() and len(spelling) == 1)
        else token[0]
    )
