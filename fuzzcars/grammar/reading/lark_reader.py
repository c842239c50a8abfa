"""Reading a grammar in Lark's syntax. Lark's own loader resolves imports, templates, %extend and repeats."""

import itertools
import re
from collections import ChainMap
from pathlib import Path
from typing import Any

import regex
from lark.exceptions import LarkError, VisitError
from lark.load_grammar import _parse_grammar, load_grammar, stdlib_loader

from fuzzcars.core.errors import InputError, unknown_name
from fuzzcars.grammar.bnf import Bnf, EndlessGrammarError, Place, Rules, Terminal, endless_rules, reachable
from fuzzcars.grammar.patterns import as_literal, nesting, parse, width
from fuzzcars.grammar.reading.expressions import looks_like_line_end, stand_in_note
from fuzzcars.grammar.reading.limits import (
    MAX_NESTING,
    MAX_SHORTEST_TOKEN,
    check_rules,
    check_terminals,
    nested_too_deeply,
)
from fuzzcars.grammar.reading.sources import Sources, read_import

_DEFINITION = re.compile(r"[ \t]*(?:%override[ \t]+)?[?!]*(\w+)(?:\{[^}]*\})?(?:\.-?\d+)?[ \t]*:")
_DIRECTIVE = re.compile(r"[ \t]*%(import|declare|ignore)\b(.*)")
# The names that Lark makes up: __rule_star_3, module__rule and template{ARGUMENT}.
_MADE_UP = re.compile(r"^__(?=.*_(?:star|plus|repeat)_)|_(?:star|plus|repeat_a\d+_b\d+(?:_opt)?)_\d+$|\{.*\}")
# Where Lark's messages name a symbol, the one with a line first.
_CULPRITS = (r"\(in \w+ (\w+)\)", r" in (\w+)\)", r"<(\w+) :", r"'(\w+)'", r"[(:] ?(\w+)\)?$")


def has_lark_syntax(text: str) -> bool:
    try:
        _parse_grammar(text, "grammar")
    except (LarkError, RecursionError):
        return False
    return True


class LarkReader:
    def __init__(self, text: str, sources: Sources | None, places: dict[str, Place] | None = None) -> None:
        """`places` are for a text that was translated from another syntax."""
        self._text = text
        self._sources = sources
        self._path = path = sources.path if sources else None
        self._file = path.name if path else "the grammar"
        self._places = ChainMap(places or {}, {})  # definitions, and then mentions in directives
        if not places:
            self._add_places(text, self._file)

    def read(self, start: str | None = None) -> Bnf:
        try:
            check_terminals(self._text, self._file, self._place_of)
            loaded, _ = load_grammar(self._text, str(self._path or "grammar"), [self._import], False)
            check_rules(loaded, self._place_of)
            return self._compile(loaded, start)
        except RecursionError:
            raise InputError(f"{self._file} nests too deeply, or its imports form a circle.") from None
        except (LarkError, ValueError, AssertionError, re.error) as error:  # Lark asserts on some bad input
            raise self._explain(error) from None

    def _import(self, folder: object, file: str) -> tuple[object, str]:
        """Lark's own library first. The user's files are read as the grammar itself is."""
        if not isinstance(folder, str):
            try:
                return stdlib_loader(folder, file)  # type: ignore[arg-type]
            except OSError:
                folder = str(self._path.parent) if self._path else ""
        path = Path(folder, file)
        text = self._sources.read(path) if self._sources else read_import(path, self._file)
        self._add_places(text, path.name)
        check_terminals(text, path.name, self._place_of)
        return str(path), text

    def _compile(self, loaded: Any, start: str | None) -> Bnf:
        written = [str(name) for name, parameters, _, _ in loaded.rule_defs if not parameters]
        if not written:
            raise InputError(f"{self._file} has no rule.", 'Add one, such as: start: "a"+')
        own = [name for name in written if self._place_of(name).file == self._file and "__" not in name]
        if start and start not in written:
            raise unknown_name("start rule", start, own)
        start = start or ("start" if "start" in written else self._first_rule(own or written))
        definitions, compiled, ignored = loaded.compile(written, set())
        alternatives: dict[str, list[tuple[str, ...]]] = {}
        for rule in compiled:
            symbols = tuple(str(symbol.name) for symbol in rule.expansion)
            alternatives.setdefault(str(rule.origin.name), []).append(symbols)
        everything: Rules = {name: tuple(each) for name, each in alternatives.items()}
        used = reachable(everything, start) | set(ignored)
        rules = {name: each for name, each in everything.items() if name in used}
        places = self._locate(rules, [*written, *ignored])
        declared = sorted(used - rules.keys() - {definition.name for definition in definitions})
        line_ends = [name for name in declared if looks_like_line_end(name)]
        empty = tuple(name for name in declared if name not in line_ends)
        rules |= dict.fromkeys(empty, ((),))
        notes = tuple(
            (places[name], f"is only declared: {stand_in_note(name in line_ends)}") for name in declared
        )
        if start in (endless := endless_rules(rules)):
            raise EndlessGrammarError([places[name] for name in (start, *endless)])
        terminals = {str(d.name): _terminal(d, places[d.name]) for d in definitions if d.name in used}
        terminals |= dict.fromkeys(line_ends, Terminal(r"\n", "\n"))
        unreachable = tuple(name for name in own if name not in used)
        return Bnf(start, rules, terminals, tuple(map(str, ignored)), unreachable, places, (), empty, notes)

    def _first_rule(self, names: list[str]) -> str:
        defined = [match[1] for line in self._text.split("\n") if (match := _DEFINITION.match(line))]
        return next((name for name in defined if name in names), names[0])

    def _locate(self, rules: Rules, others: list[str]) -> dict[str, Place]:
        places = {str(name): self._place_of(name) for name in (*rules, *others)}
        for rule, alternatives in rules.items():
            for symbol in {symbol for alternative in alternatives for symbol in alternative} - places.keys():
                places[symbol] = self._place_of(symbol, otherwise=places[rule])
        return places

    def _place_of(self, symbol: str, otherwise: Place | None = None) -> Place:
        name = _MADE_UP.sub("", symbol)
        found = self._places.get(name) or self._places.get(name.rpartition("__")[2])
        return found or otherwise or Place(self._file, 1, name)

    def _add_places(self, text: str, file: str) -> None:
        defined, mentioned = self._places.maps
        ignores = itertools.count()
        for number, line in enumerate(text.split("\n"), 1):
            if definition := _DEFINITION.match(line):
                defined.setdefault(definition[1], Place(file, number, definition[1]))
            elif directive := _DIRECTIVE.match(line):
                for name in re.findall(r"\w+", directive[2]):
                    mentioned.setdefault(name, Place(file, number, name))
                if directive[1] == "ignore":
                    mentioned.setdefault(f"__IGNORE_{next(ignores)}", Place(file, number, "%ignore"))

    def _explain(self, error: Exception) -> InputError:
        """Lark names the line only for errors of syntax."""
        if isinstance(error, VisitError):
            error = error.orig_exc
        message = str(error).strip() or "Lark cannot load it."
        lines = []
        if isinstance(error, re.error | regex.error):  # Lark measures terminals with either
            message = f"The regular expression /{error.pattern!s}/ is wrong: {error.msg}."
            numbered = enumerate(self._text.split("\n"), 1)
            lines = [(self._file, number) for number, line in numbered if f"/{error.pattern!s}/" in line]
        elif " line " not in message:
            names = (found[1] for culprit in _CULPRITS if (found := re.search(culprit, message)))
            lines = [self._places[name][:2] for name in names if name in self._places]
        where = "{}, line {}".format(*lines[0]) if lines else self._file
        return InputError(f"{where}: {message}")


def _terminal(definition: Any, place: Place) -> Terminal:
    source = definition.pattern.to_regexp()
    try:
        re.compile(source)
        pattern = parse(source)
    except (re.error, OverflowError) as error:
        raise place.error(f"has a wrong regular expression: {error}") from None
    if nesting(pattern) > MAX_NESTING:
        raise nested_too_deeply(place)
    if width(pattern)[0] > MAX_SHORTEST_TOKEN:
        raise place.error(f"matches no text of up to {MAX_SHORTEST_TOKEN:,} characters")
    if width(pattern)[0] == 0:
        raise place.error(
            "has a terminal that matches the empty text", "Write X+ for X*, and make its use optional."
        )
    return Terminal(source, *as_literal(pattern), definition.priority)
