"""GBNF, the grammar format of llama.cpp, translated into Lark's syntax."""

import re
from collections import deque
from typing import NamedTuple

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Place
from fuzzcars.grammar.reading.limits import MAX_GROUP_NESTING, nested_too_deeply

_TOKEN = re.compile(
    r"""(?P<space>\s+|\#.*)
      | (?P<rule>[A-Za-z0-9_-]+)\s*::=
      | (?P<name>[A-Za-z0-9_-]+)
      | "(?P<literal>(?:[^"\\]|\\.)*)"
      | \[(?P<set>(?:[^]\\]|\\.)*)\]
      | (?P<count>[*+?]|\{\s*\d+\s*(?:,\s*\d*\s*)?\})
      | (?P<other>.)""",
    re.VERBOSE,
)
_CHARACTER = r"(?:\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)|[^\\])"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# Lark multiplies the choices of a sequence out. Past this many, each gets a rule of its own.
_MAX_INLINE_CHOICES = 3


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def gbnf_to_lark(text: str, file: str, start: str | None = None) -> tuple[str, dict[str, Place]]:
    """The same language in Lark's syntax, and where each of its rules stands in the file."""
    translator = _Translator(text, file, start or "root")
    return translator.translate(), translator.places


class _Translator:
    def __init__(self, text: str, file: str, root: str) -> None:
        self._root = root
        self.places: dict[str, Place] = {}
        self._file = file
        self._tokens: deque[_Token] = deque()
        self._names: dict[str, str] = {}
        self._lines: list[str] = []
        line = 1
        for match in _TOKEN.finditer(text):
            if (kind := str(match.lastgroup)) != "space":
                self._tokens.append(_Token(kind, match[kind], line))
            line += match[0].count("\n")
        self._place = Place(file, 1, "the grammar")
        for token in (token for token in self._tokens if token.kind == "rule"):
            place = Place(file, token.line, token.text)
            if token.text in self._names:
                raise place.error("is defined twice")
            self._names[token.text] = self._new_rule("start" if token.text == root else token.text, place)
        self._tokens.append(_Token("rule", "", line))  # ends the last rule

    def translate(self) -> str:
        if self._root not in self._names:
            raise InputError(
                f"{self._file} has no rule named {self._root}.", "GBNF starts at root, or at --start."
            )
        while len(self._tokens) > 1:
            token = self._tokens.popleft()
            if token.kind != "rule":
                raise self._unexpected(token)
            self._place = self.places[self._names[token.text]]
            self._lines.append(f"{self._names[token.text]}: {self._choice(depth=1)}\n")
        return "".join(self._lines)

    def _new_rule(self, wanted: str, place: Place) -> str:
        """Lark's rules are in lower case, and only GBNF's root may be called start."""
        name = re.sub(r"[-_]+", "_", wanted.lower()).strip("_")
        if not name[:1].isalpha() or (name == "start" and place.name != self._root):
            name = f"rule_{name}".rstrip("_")
        while name in self.places:
            name += f"_{len(self.places)}"
        self.places[name] = place
        return name

    def _as_rule(self, body: str) -> str:
        name = self._new_rule(f"{self._place.name}_part", self._place)
        self._lines.append(f"{name}: {body}\n")
        return name

    def _choice(self, depth: int) -> str:
        if depth > MAX_GROUP_NESTING:
            raise nested_too_deeply(self._place, MAX_GROUP_NESTING)
        sequences = [self._sequence(depth)]
        while self._take("|"):
            sequences.append(self._sequence(depth))
        return " | ".join(sequences)

    def _sequence(self, depth: int) -> str:
        items: list[tuple[str, bool]] = []
        while self._tokens[0].kind != "rule" and self._tokens[0][:2] not in (("other", "|"), ("other", ")")):
            item, counted = self._atom(depth), False
            while self._tokens[0].kind == "count":
                item = self._repeat(self._as_rule(item) if counted else item, self._tokens.popleft().text)
                counted = True
            items.append((item, counted))
        crowded = sum(counted for _, counted in items) > _MAX_INLINE_CHOICES
        return " ".join(self._as_rule(item) if crowded and counted else item for item, counted in items)

    def _repeat(self, item: str, count: str) -> str:
        if count in "*+?":
            return item + count
        least, comma, most = (part.strip() for part in count[1:-1].partition(","))
        if most and int(most) < int(least):
            raise self._place.error(f"has the count {count}, which runs backwards")
        return (
            f"{item}~{least} {item}*"
            if comma and not most
            else self._as_rule(f"{item}~{least}..{most or least}")
        )

    def _atom(self, depth: int) -> str:
        token = self._tokens.popleft()
        match token.kind, token.text:
            case "name", name:
                if name not in self._names:
                    raise self._place._replace(line=token.line).error(f"uses {name}, which is not defined")
                return self._names[name]
            case "literal", body:
                spelled = "".join(_spell(self._unescape(c), "\\") for c in re.findall(_CHARACTER, body))
                return f'"{spelled}"' if body else self._as_rule("")
            case "set", body:
                return self._character_set(body)
            case "other", ".":
                return "/./s"
            case "other", "(":
                inner = self._choice(depth + 1)
                if not self._take(")"):
                    raise self._place._replace(line=token.line).error("has a ( that is never closed")
                return self._as_rule(inner)
        raise self._unexpected(token)

    def _character_set(self, body: str) -> str:
        negation = "^" * body.startswith("^")
        ranges = re.findall(f"({_CHARACTER})(?:-({_CHARACTER}))?", body.removeprefix("^"))
        if not ranges:
            raise self._place.error("has an empty character set")
        members = (
            "-".join(_spell(self._unescape(end), "\\/[]^-&~|") for end in ends if end) for ends in ranges
        )
        return f"/[{negation}{''.join(members)}]/"

    def _unescape(self, character: str) -> str:
        if len(character) > 2:
            return chr(int(character[2:], 16))
        if len(character) == 2 and character[1].isalnum():
            if character[1] not in _ESCAPES:
                raise self._place.error(f"has the unknown escape {character}")
            return _ESCAPES[character[1]]
        return character[-1]

    def _take(self, mark: str) -> bool:
        found = self._tokens[0][:2] == ("other", mark)
        if found:
            self._tokens.popleft()
        return found

    def _unexpected(self, token: _Token) -> InputError:
        place = self._place._replace(line=token.line)
        if token.text in ("<", "!"):
            return place.error("names a model's token, but seeds are plain text", "Write the text in quotes.")
        return place.error(f"has an unexpected {token.text!r}")


def _spell(character: str, special: str) -> str:
    if character in special:
        return f"\\{character}"
    return character if character.isprintable() and character != '"' else f"\\U{ord(character):08x}"
