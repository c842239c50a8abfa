"""One file of ANTLR 4, as a tree. ANTLR's own parser needs Java, and its Python port takes seconds a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Place
from fuzzcars.grammar.reading.limits import MAX_GROUP_NESTING, nested_too_deeply

_TOKEN = re.compile(
    r"""(?P<space>[\s\ufeff]+|//[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<name>[^\W\d]\w*)
      | (?P<number>\d+)
      | (?P<text>'(?:[^'\\\n]|\\.)*')
      | (?P<set>\[(?:[^]\\]|\\.)*\])
      | (?P<mark>->|\+=|\.\.|::|.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_CODE = re.compile(r"""[][{}]|\\.|//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""", re.DOTALL)
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class Node(NamedTuple):
    kind: str
    """name, text, set, range, any, not, choice, sequence, repeat, action, predicate or command."""
    text: str = ""
    parts: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def counts(self) -> tuple[int, int | None]:
        return _COUNTS[self.text[0]]


class Rule(NamedTuple):
    place: Place
    body: Node
    is_fragment: bool
    mode: str
    options: dict[str, str]

    @property
    def is_token(self) -> bool:
        return self.place.name[0].isupper()


@dataclass
class File:
    kind: str = ""
    """lexer, parser, or empty for both."""
    name: str = ""
    options: dict[str, str] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def parse_file(text: str, file: str) -> File:
    return _Parser(text, file).parse()


class _Parser:
    def __init__(self, text: str, file: str) -> None:
        self._text, self._at, self._line = text, 0, 1
        self._place = Place(file, 1, "the grammar")
        self._in_token_rule = False
        self._next = self._scan()

    def parse(self) -> File:
        file, mode = File(), ""
        file.kind = self._take("lexer", "parser")
        if not self._take("grammar"):
            raise self._unexpected("`grammar NAME;`")
        file.name = self._name()
        self._expect(";")
        while self._next.kind != "end":
            if self._take("import"):
                file.imports += self._imports()
            elif self._take("mode"):
                mode = mode_name(self._name())
                self._expect(";")
            elif not self._prequel(file.options):
                file.rules.append(self._rule(mode))
        return file

    def _imports(self) -> Iterator[str]:
        while True:
            name = self._name()
            yield self._name() if self._take("=") else name
            if self._expect(",", ";") == ";":
                return

    def _prequel(self, options: dict[str, str]) -> bool:
        """Options, declarations and named actions. Only the options matter."""
        if self._take("@"):
            while self._advance().kind not in ("code", "end"):
                pass
            return True
        if not re.match(r"(?s)(?:\s|//[^\n]*|/\*.*?\*/)*+\{", self._text[self._at : self._at + 500]):
            return False
        if not (keyword := self._take("options", "tokens", "channels")):
            return False
        body = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", self._advance().text)
        options |= dict(re.findall(r"(\w+)\s*=\s*'?([\w./-]+)", body)) if keyword == "options" else {}
        return True

    def _rule(self, mode: str) -> Rule:
        is_fragment = False
        while modifier := self._take("fragment", "public", "private", "protected"):
            is_fragment |= modifier == "fragment"
        self._in_token_rule = self._next.text[:1].isupper()
        self._place = Place(self._place.file, self._next.line, self._name())
        options: dict[str, str] = {}
        while not self._take(":"):
            if self._take("throws", ","):
                self._name()
            elif not (self._take("returns", "locals") or self._skip("code") or self._prequel(options)):
                raise self._unexpected("a colon")
        rule = Rule(self._place, self._choice(depth=1), is_fragment, mode, options)
        self._expect(";")
        while self._take("catch", "finally"):
            while self._skip("code"):
                pass
        return rule

    def _choice(self, depth: int) -> Node:
        if depth > MAX_GROUP_NESTING:
            raise nested_too_deeply(self._place, MAX_GROUP_NESTING)
        options = [self._sequence(depth)]
        while self._take("|"):
            options.append(self._sequence(depth))
        return Node("choice", parts=tuple(options))

    def _sequence(self, depth: int) -> Node:
        parts: list[Node] = []
        while self._next[:2] not in (("mark", "|"), ("mark", ")"), ("mark", ";")):
            if self._take("<"):  # such as <assoc=right>
                while self._advance().text not in (">", ""):
                    pass
            elif self._take("#"):
                self._name()
            elif self._take("->"):
                parts += self._commands()
            elif self._next.kind == "code":
                code = self._advance().text
                parts += [Node("predicate" if self._take("?") else "action", code)] * code.startswith("{")
            elif parts and (count := self._take(*_COUNTS)):
                parts[-1] = Node("repeat", count + self._take("?"), (parts[-1],))
            elif parts and self._take("=", "+="):
                parts.pop()  # it was a label
            else:
                parts.append(self._atom(depth))
        return Node("sequence", parts=tuple(parts))

    def _commands(self) -> Iterator[Node]:
        while True:
            name, argument = self._name(), ""
            if self._take("("):
                argument = self._advance().text
                self._expect(")")
            yield Node("command", name, (Node("argument", argument),))
            if not self._take(","):
                return

    def _atom(self, depth: int) -> Node:
        if self._take("~"):
            if self._next.text == "~":
                raise self._unexpected("a set")
            return Node("not", parts=(self._atom(depth),))
        if self._take("."):
            return Node("any")
        if self._take("("):
            if self._prequel({}) or self._next.text == ":":
                self._expect(":")
            inner = self._choice(depth + 1)
            self._expect(")")
            return inner
        if self._next.kind not in ("name", "text", "set"):
            raise self._unexpected("a name, a string or the end of the rule")
        node = Node(*self._advance()[:2])
        if node.kind == "text" and self._take(".."):
            if self._next.kind != "text":
                raise self._unexpected("a string")
            return Node("range", parts=(node, Node(*self._advance()[:2])))
        return node

    def _name(self) -> str:
        if self._next.kind != "name":
            raise self._unexpected("a name")
        return self._advance().text

    def _take(self, *texts: str) -> str:
        return self._advance().text if self._next.text in texts else ""

    def _skip(self, kind: str) -> bool:
        return self._next.kind == kind and bool(self._advance())

    def _expect(self, *texts: str) -> str:
        if not (taken := self._take(*texts)):
            raise self._unexpected(" or ".join(map(repr, texts)))
        return taken

    def _unexpected(self, wanted: str) -> InputError:
        found = repr(self._next.text[:40]) if self._next.text else "the end of the file"
        return self._place._replace(line=self._next.line).error(f"has {found} where ANTLR 4 wants {wanted}")

    def _advance(self) -> _Token:
        taken, self._next = self._next, self._scan()
        return taken

    def _scan(self) -> _Token:
        while found := _TOKEN.match(self._text, self._at):
            kind, end = str(found.lastgroup), found.end()
            if found[0] == "{" or (kind == "set" and not self._in_token_rule):
                kind, end = "code", self._end_of_code()
            token = _Token(kind, self._text[self._at : end], self._line)
            self._at, self._line = end, self._line + token.text.count("\n")
            if kind != "space":
                return token
        return _Token("end", "", self._line)

    def _end_of_code(self) -> int:
        opener, depth = self._text[self._at], 0
        for found in _IN_CODE.finditer(self._text, self._at):
            depth += (found[0] == opener) - (found[0] == ("}" if opener == "{" else "]"))
            if not depth:
                return found.end()
        raise self._place._replace(line=self._line).error(f"has a {opener} that is never closed")


def mode_name(written: str) -> str:
    return "" if written in ("DEFAULT_MODE", "0") else written
