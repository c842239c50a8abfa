"""All words of a target, ranked by how much uncovered code each seems to lead to."""

import itertools
import re
import string
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from fuzzcars.core.feedback import SourceLine
from fuzzcars.learning.trials import Steps
from fuzzcars.learning.words.source import SourceFile

_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_MAX_MENTIONS = 60_000
_LINES_AHEAD = 3
_NEARBY_MENTIONS = 25
_LINES_BEFORE = 12
_BRANCH_PROMISE = 0.3
_TABLE_PROMISE = 0.15
_LEAST_PROMISE = 0.03
_TRIES_TO_HALVE = 60
_PLACED_SHARE = 0.25


@dataclass(eq=False, slots=True)
class Mention:
    """One literal in the source."""

    word: str
    number: int
    """Its place among all mentions. Neighbours tend to be entries of one table, or cases of one switch."""
    file: Path
    line: int
    callees: Sequence[tuple[Path, range]] = ()
    """The functions that its line names. In a table, that is the code behind the word."""
    promise: float = _LEAST_PROMISE
    lines_behind: int = 0
    tries: int = 0


class Vocabulary:
    def __init__(self, keywords: Iterable[str], rng: Random) -> None:
        self._keywords = frozenset(keywords)
        self._rng = rng
        self._mentions: list[Mention] = []
        self._by_word: dict[str, list[Mention]] = defaultdict(list)
        self._by_file: dict[Path, list[Mention]] = defaultdict(list)
        self._odds: dict[bool, tuple[list[Mention], list[float]]] = {}
        self.placed: set[str] = set()
        """The words that have worked somewhere."""

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and len(word) > 1 and word in self._by_word

    def read(self, sources: Sequence[Path]) -> Steps:
        paths = list(dict.fromkeys(sources))
        known, measured = set(paths), set(paths)
        functions: dict[str, tuple[Path, range]] = {}
        named: dict[Mention, list[str]] = {}
        for path in paths:  # grows on the way
            source = SourceFile(path)
            headers = [header for header in dict.fromkeys(source.headers()) if header not in known]
            paths += headers
            known.update(headers)
            yield True
            own = {name: (path, lines) for name, lines in source.functions()}
            functions |= own
            yield True
            literals = source.literals() if path in measured else source.constants()
            for word, line in literals[: max(_MAX_MENTIONS - len(self._mentions), 0)]:
                mention = self._add(word, path, line)
                named[mention] = source.names_on(line)
            yield True
        for mention, names in named.items():
            mention.callees = [functions[name] for name in dict.fromkeys(names) if name in functions]
        for letter in string.ascii_lowercase:  # harnesses and their fixed data favour short names
            self._add(letter, Path(), 0)

    def weigh(self, lines: Iterable[SourceLine]) -> None:
        """Judge each mention by the coverage of the code that it names, or else of the code around it."""
        by_name: dict[str, dict[int, bool]] = defaultdict(dict)
        for name, number, _, has_run in lines:
            by_name[name][number] = has_run
        endings = {Path(*path.parts[-n:]).as_posix(): path for n in range(8, 0, -1) for path in self._by_file}
        coverage = {endings[name]: covered for name, covered in by_name.items() if name in endings}

        def ran(file: Path, numbers: range) -> list[bool]:
            covered = coverage.get(file, {})
            return [covered[number] for number in numbers if number in covered]

        bodies = {callee: ran(*callee) for callee in {c for m in self._mentions for c in m.callees}}
        for mention in self._mentions:
            file, line = mention.file, mention.line
            # A function's head runs as Python loads it, so only its body tells.
            unentered = [bodies[c] for c in mention.callees if bodies[c] and not any(bodies[c][1:])]
            here = ran(file, range(line, line + _LINES_AHEAD))
            if unentered and (not here or here[0]):
                mention.promise, mention.lines_behind = 1, sum(map(len, unentered))
            elif not all(here) and any(ran(file, range(line - _LINES_BEFORE, line + 1))):
                mention.promise, mention.lines_behind = _BRANCH_PROMISE, here.count(False)
            else:
                mention.promise, mention.lines_behind = _LEAST_PROMISE if here else _TABLE_PROMISE, 0
        self._odds.clear()

    def draw(self, tried: Container[str], names_only: bool) -> Mention | None:
        """By promise, of the words that have not been tried."""
        if names_only not in self._odds:
            mentions = [m for m in self._mentions if not names_only or self._is_name(m.word)]
            mentions.sort(key=self._weight, reverse=True)
            self._odds[names_only] = mentions, list(itertools.accumulate(map(self._weight, mentions)))
        mentions, odds = self._odds[names_only]
        drawn = self._rng.choices(mentions, cum_weights=odds, k=4) if mentions else []
        return next((m for m in itertools.chain(drawn, mentions) if m.word not in tried), None)

    def related(self, word: str) -> list[Mention]:
        """Mentions within the code behind the word, and then those near it."""
        mentions = self._by_word.get(word, [])[:4]
        within = [
            m
            for own in mentions
            for file, lines in own.callees[-1:]
            for m in self._by_file[file]
            if m.line in lines
        ]
        return within + [near for own in mentions for near in self.neighbours(own, _NEARBY_MENTIONS)[::-1]]

    def same_file(self, word: str) -> list[Mention]:
        mentions = self._by_word.get(word)
        return self._by_file[max(mentions, key=lambda m: bool(m.callees)).file] if mentions else []

    def neighbours(self, mention: Mention, reach: int) -> list[Mention]:
        """Those within this many mentions or lines of it, the nearest last."""
        near = [
            other
            for other in self._mentions[max(mention.number - 4 * reach, 0) : mention.number + 4 * reach + 1]
            if other.file == mention.file
            and other is not mention
            and min(abs(other.number - mention.number), abs(other.line - mention.line)) <= reach
        ]
        return sorted(near, key=lambda other: -abs(other.number - mention.number))

    def names_a_function(self, word: str) -> bool:
        return any(mention.callees for mention in self._by_word.get(word, ()))

    def unplaced_beside(self, word: str) -> list[str]:
        """The entries next to it in a table, if they name code that has not run and have worked nowhere."""
        beside = [near for own in self._by_word.get(word, [])[:4] for near in self.neighbours(own, 2)]
        return [
            m.word for m in beside if m.promise == 1 and m.word not in self.placed and self._is_name(m.word)
        ]

    def uncovered(self) -> list[str]:
        """Names that lead to uncovered code, the most promising first."""
        behind = [m for m in self._mentions if m.lines_behind and len(m.word) > 2 and self._is_name(m.word)]
        behind.sort(key=lambda m: (-m.promise, m.word not in self.placed, -m.lines_behind))
        return list(dict.fromkeys(mention.word for mention in behind))

    def best(self, count: int) -> list[str]:
        """Those that have worked and the most promising others, in the order of the source."""
        ranked = sorted(self._mentions, key=lambda m: (m.word not in self.placed, -m.promise))
        first: dict[str, Mention] = {}
        for mention in ranked:
            if len(mention.word) > 1 and mention.word not in self._keywords:
                first.setdefault(mention.word, mention)
        return [m.word for m in sorted(itertools.islice(first.values(), count), key=lambda m: m.number)]

    def _add(self, word: str, file: Path, line: int) -> Mention:
        mention = Mention(word, len(self._mentions), file, line)
        for mentions in (self._mentions, self._by_word[word], self._by_file[file]):
            mentions.append(mention)
        return mention

    def _is_name(self, word: str) -> bool:
        return _NAME.fullmatch(word) is not None and word not in self._keywords

    def _weight(self, mention: Mention) -> float:
        share = _PLACED_SHARE if mention.word in self.placed else 1
        share /= 1 + mention.tries / _TRIES_TO_HALVE
        return (
            share
            * mention.promise
            * (0.2 if len(mention.word) == 1 else 1)
            / len(self._by_word[mention.word])
        )
