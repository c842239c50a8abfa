"""All words of a target, ranked by how much uncovered code each seems to lead to."""

import itertools
import re
import string
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from fuzzcars.core.feedback import SourceLine
from fuzzcars.learning.trials import Steps
from fuzzcars.learning.words.source import SourceFile
from fuzzcars.mutation.variables import names_in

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
_UNPLACED_SHARE = 0.3
"""A word that has worked nowhere is often none of the language's."""
_MOST_LINES_BEHIND = 150
_MUCH_CODE = 10
_UNFINISHED_WORDS = 30
_LINES_BEHIND_AN_ENTRY = 1
"""A guess, for a word in a table that names no function."""

Coverage = dict[Path, dict[int, SourceLine]]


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
    lines_behind: float = 0
    tries: int = 0


class Vocabulary:
    def __init__(self, keywords: Iterable[str], rng: Random) -> None:
        self._keywords = frozenset(keywords)
        self._rng = rng
        self._mentions: list[Mention] = []
        self._by_word: dict[str, list[Mention]] = defaultdict(list)
        self._by_file: dict[Path, list[Mention]] = defaultdict(list)
        self._functions: dict[str, tuple[Path, range]] = {}
        self._odds: dict[bool, tuple[list[Mention], list[float]]] = {}
        self.placed: set[str] = set()
        """The words that have worked somewhere."""
        self.full_names: dict[str, str] = {}
        """Of those that work after another word and a dot, such as a function after its module."""

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and len(word) > 1 and word in self._by_word

    def read(self, sources: Sequence[Path]) -> Steps:
        paths = list(dict.fromkeys(sources))
        known, measured = set(paths), set(paths)
        functions = self._functions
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
        by_name: dict[str, dict[int, SourceLine]] = defaultdict(dict)
        for source_line in lines:
            by_name[source_line.file][source_line.number] = source_line
        endings = {Path(*path.parts[-n:]).as_posix(): path for n in range(8, 0, -1) for path in self._by_file}
        coverage = {endings[name]: covered for name, covered in by_name.items() if name in endings}

        def ran(file: Path, numbers: range) -> list[bool]:
            return [line.covered for line in _lines_of(coverage, file, numbers)]

        bodies = {callee: ran(*callee) for callee in {c for m in self._mentions for c in m.callees}}
        behind = {callee: self._lines_behind(callee, coverage) for callee in bodies}
        sharers = Counter(callee for mention in self._mentions for callee in mention.callees)
        for mention in self._mentions:
            file, line = mention.file, mention.line
            # A function's head runs as Python loads it, so only its body tells.
            unentered = [bodies[c] for c in mention.callees if bodies[c] and not any(bodies[c][1:])]
            here = ran(file, range(line, line + _LINES_AHEAD))
            if unentered and (not here or here[0]):
                mention.promise, mention.lines_behind = 1, 0
            elif not all(here) and any(ran(file, range(line - _LINES_BEFORE, line + 1))):
                mention.promise, mention.lines_behind = _BRANCH_PROMISE, here.count(False)
            else:
                mention.promise, mention.lines_behind = _LEAST_PROMISE if here else _TABLE_PROMISE, 0
            if not here or here[0]:
                mention.lines_behind += sum(behind[c] / sharers[c] for c in mention.callees)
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
        near = [other for own in mentions for other in self.neighbours(own, _NEARBY_MENTIONS)[::-1]]
        return self._within(word) + near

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

    def names(self) -> list[str]:
        """The shortest first."""
        return sorted(filter(self._is_name, self._by_word), key=len)

    def lines_behind(self, word: str) -> float:
        return max((mention.lines_behind for mention in self._by_word.get(word, ())), default=0)

    def unfinished(self) -> list[str]:
        """Words that have worked, and have much uncovered code behind them all the same."""
        ranked = sorted(self.placed, key=lambda word: (-self.lines_behind(word), word))
        return [word for word in ranked[:_UNFINISHED_WORDS] if self.lines_behind(word) >= _MUCH_CODE]

    def strings_behind(self, word: str) -> list[str]:
        """The literals within the code behind the word, and those beside uncovered code in its file."""
        hopeful = [m for m in self.same_file(word) if m.promise == _BRANCH_PROMISE]
        return list(dict.fromkeys(m.word for m in [*self._within(word), *hopeful]))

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

        def promise(mention: Mention) -> float:
            is_unused_entry = mention.promise == _TABLE_PROMISE and not mention.callees
            if is_unused_entry and mention.word not in self.placed:
                return _LINES_BEHIND_AN_ENTRY
            has_worked = mention.word.rpartition(".")[2] in self.placed or mention.word in self.placed
            return mention.lines_behind * (1 if has_worked else _UNPLACED_SHARE)

        names = [m for m in self._mentions if len(m.word) > 2 and self._is_name(m.word)]
        names = [m for m in names if promise(m) >= 1 or m.promise == 1]
        parts = {part for word in self._by_word if _NAME.fullmatch(word) for part in word.split(".")[1:]}
        ranked = sorted(names, key=promise, reverse=True)
        return list(dict.fromkeys(self.full_names.get(m.word, m.word) for m in ranked if m.word not in parts))

    def best(self, count: int) -> list[str]:
        """Those that have worked and the most promising others, in the order of the source."""
        ranked = sorted(self._mentions, key=lambda m: (m.word not in self.placed, -m.promise))
        first: dict[str, Mention] = {}
        for mention in ranked:
            if len(mention.word) > 1 and mention.word not in self._keywords:
                first.setdefault(mention.word, mention)
        return [m.word for m in sorted(itertools.islice(first.values(), count), key=lambda m: m.number)]

    def _within(self, word: str) -> list[Mention]:
        callees = [callee for own in self._by_word.get(word, [])[:4] for callee in own.callees[-1:]]
        return [m for file, lines in callees for m in self._by_file[file] if m.line in lines]

    def _lines_behind(self, function: tuple[Path, range], coverage: Coverage) -> int:
        """Its uncovered lines, and those of the functions that these lead to and that have never run."""
        total, reached, waiting = 0, {function}, [function]
        while waiting and total < _MOST_LINES_BEHIND:
            missed = [line for line in _lines_of(coverage, *waiting.pop()) if not line.covered]
            total += len(missed)
            for name in {name for line in missed for name in names_in(line.text)}:
                if (callee := self._functions.get(name)) and callee not in reached:
                    reached.add(callee)
                    waiting += [callee] * (not any(line.covered for line in _lines_of(coverage, *callee)[1:]))
        return min(total, _MOST_LINES_BEHIND)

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


def _lines_of(coverage: Coverage, file: Path, numbers: range) -> list[SourceLine]:
    """The executable ones."""
    lines = coverage.get(file, {})
    return [lines[number] for number in numbers if number in lines]
