"""Making a text use the names that are defined around it."""

import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple, TypeVar

import regex

from fuzzcars.formats import Format
from fuzzcars.formats.hints import MAX_UNIT_LENGTH, Kind

T = TypeVar("T")

_REMEMBERED_UNITS = 4096
_REMEMBERED_LENGTH = 500
# A scan is linear in ordinary text. The limit stops one that meets a place's worst case.
_SCAN_SECONDS = 0.05
_DEFINING = ("new", "local", "alias")

_Mention = tuple[int, int, int, str, str, str]
"""The stage at which a name is bound, its start and end, the verb and kind of its hole, and the name."""


class Definition(NamedTuple):
    kind: str
    name: str
    owner: str | None


class Names:
    """Finds and rebinds names as the format's hints describe them. With no hints, it changes nothing."""

    def __init__(self, format: Format) -> None:
        hints = format.hints
        self._kinds = hints.names.kinds
        self._fold = str.lower if hints.names.ignore_case else str
        self._keywords = set(map(self._fold, format.grammar.literals))
        self._find_words = regex.compile(hints.names.pattern).finditer
        self._splitter = hints.splitter()
        self._scanner = hints.names.scanner()
        self._groups = sorted(
            ((*self._role(group), number) for group, number in self._scanner.groupindex.items()), reverse=True
        )
        self._units = _remembering(self._split)
        self._mentions = _remembering(self._scan)
        self.definitions = _remembering(self._definitions, MAX_UNIT_LENGTH)

    def units(self, text: str) -> list[str]:
        """The text's independent parts, such as statements. Joined, they are the text again."""
        return list(self._units(text))

    def words(self, text: str) -> list[str]:
        """All that looks like a name, wherever it stands."""
        return [word[0] for word in self._find_words(self._fold(text))]

    def may_hold_names(self, text: str) -> bool:
        """A test that is much quicker than rebinding, and needs no context."""
        return bool(self._kinds) and not self._keywords.issuperset(self.words(text))

    def rebind(self, fragment: str, context: str, rng: Random) -> str:
        """The fragment, to be placed after the context, with unknown names replaced by defined ones."""
        units = self.units(context)
        first = len(units)
        for unit in self.units(fragment):
            units.append(self.rebind_unit(unit, units, rng))
        return "".join(units[first:])

    def rebind_unit(
        self, unit: str, before: Iterable[str], rng: Random, changed: range = range(sys.maxsize)
    ) -> str:
        """Bind the names that start in `changed`, and those elsewhere that depend on them."""
        mentions = self._mentions(unit)
        if not mentions:
            return unit
        binder = _Binder(self._kinds, [d for earlier in before for d in self.definitions(earlier)], rng)
        edits = []
        for _, start, end, verb, kind, name in mentions:
            bound = binder.bind(verb, kind, name, start in changed)
            if bound != name:
                edits.append((start, end, bound))
        for start, end, bound in sorted(edits, reverse=True):
            unit = unit[:start] + bound + unit[end:]
        return unit

    def _split(self, text: str) -> tuple[str, ...]:
        try:
            return tuple(self._splitter.findall(text, timeout=_SCAN_SECONDS))
        except TimeoutError:
            return (text,)

    def _role(self, group: str) -> tuple[int, str, str]:
        """Owners are bound before what they own, and definitions before uses."""
        verb, _, kind = group.partition("_")
        stage = 0 if verb in _DEFINING else 2 if verb == "same" else 1
        return stage + (3 if self._kinds[kind].owner else 0), verb, kind

    def _scan(self, unit: str) -> tuple[_Mention, ...]:
        if len(unit) > MAX_UNIT_LENGTH:
            return ()
        try:
            spans = self._scanner.match(unit, timeout=_SCAN_SECONDS).allspans()
        except TimeoutError:
            return ()
        fold, keywords = self._fold, self._keywords
        # A lookahead lets two holes capture one name. The groups are sorted so that the earlier stage wins.
        mentions = {
            start: (stage, start, end, verb, kind, name)
            for stage, verb, kind, group in self._groups
            for start, end in spans[group]
            if (name := fold(unit[start:end])) not in keywords or verb in ("open", "close")
        }
        return tuple(sorted(mentions.values()))

    def _definitions(self, unit: str) -> tuple[Definition, ...]:
        """What a unit defines for the units after it. An owned name belongs to the first owner mentioned."""
        first: dict[str | None, str] = {}
        found = []
        for *_, verb, kind, name in self._mentions(unit):
            first.setdefault(kind, name)
            if verb == "new":
                found.append(Definition(kind, name, first.get(self._kinds[kind].owner)))
        return tuple(found)


def _remembering(compute: Callable[[str], T], max_length: int = _REMEMBERED_LENGTH) -> Callable[[str], T]:
    """Only results for short texts are kept, so the cache is bounded in bytes as well."""
    remembered = functools.lru_cache(_REMEMBERED_UNITS)(compute)
    return lambda unit: remembered(unit) if len(unit) <= max_length else compute(unit)


class _Binder:
    """Chooses the names of one unit, mention by mention."""

    def __init__(self, kinds: dict[str, Kind], inherited: Sequence[Definition], rng: Random) -> None:
        self._kinds = kinds
        self._inherited = inherited
        self._rng = rng
        self._own: dict[str, list[str]] = {}
        self._mentioned: dict[str | None, list[str]] = {}
        self._renamed: dict[tuple[str, str], str] = {}
        self._visible: dict[str, list[str]] = {}
        self._open: list[str] = []

    def bind(self, verb: str, kind: str, name: str, changed: bool) -> str:
        if verb == "close":
            return self._open.pop() if self._open else name
        if verb in _DEFINING:
            name = self._define(verb, kind, name, changed)
        else:
            name = self._use(verb, kind, self._renamed.get((kind, name), name), changed)
        if verb == "open":
            self._open.append(name)
        self._mentioned.setdefault(kind, []).append(name)
        return name

    def _define(self, verb: str, kind: str, name: str, changed: bool) -> str:
        own = self._own.setdefault(kind, [])
        if verb == "new" and (changed or name in own):
            taken = {*own, *self._in_scope(kind), *(d.name for d in self._inherited if not d.owner)}
            if name in taken:
                fresh = next(n for i in itertools.count(1) if (n := f"{kind[0]}{i}") not in taken)
                if name not in own:
                    self._renamed[kind, name] = fresh
                name = fresh
        own.append(name)
        if verb == "local":
            self._in_scope(kind).append(name)
        return name

    def _use(self, verb: str, kind: str, name: str, changed: bool) -> str:
        hints, own, mentioned = self._kinds[kind], self._own.get(kind, []), self._mentioned.get(kind, [])
        visible = mentioned if verb == "same" else self._in_scope(kind)
        if (
            name in visible
            or name in own
            or name in hints.builtin
            or name in self._mentioned.get(hints.owner, ())
        ):
            return name
        # An unknown name in untouched text may be defined in a way that the hints do not describe.
        if not changed and not any(d.name == name and d.kind == kind for d in self._inherited):
            return name
        choices = visible or own
        if verb == "unique":
            choices = [choice for choice in choices if choice not in mentioned]
        return self._rng.choice(choices or hints.otherwise or [name])

    def _in_scope(self, kind: str) -> list[str]:
        if kind not in self._visible:
            owner = self._kinds[kind].owner
            owners = self._mentioned.get(owner, []) if owner else [None]
            names = [d.name for d in self._inherited if d.kind == kind and d.owner in owners]
            # An owner that is defined with no names of its own, as a view can be, may have any of them.
            if (
                owner
                and not names
                and kind not in self._own
                and any(d.name in owners for d in self._inherited)
            ):
                names = [d.name for d in self._inherited if d.kind == kind]
            self._visible[kind] = names
        return self._visible[kind]
