"""Finding the terminals that would cost llguidance's lexer a text.

That lexer reads on while any expected lexeme can, and never backs up. In `1..2` it takes the first dot for a
part of `1.5`, and the text is lost. A terminal that can lure it past the end of a token is written in pieces.
"""

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from fuzzcars.grammar.automaton import Automaton, State
from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.masking.pieces import Alphabet, Pieces, is_too_large, members, pieces_of
from fuzzcars.grammar.neighbours import Neighbours
from fuzzcars.grammar.patterns import (
    Chars,
    Pattern,
    Repeat,
    all_parts,
    first_chars,
    is_open_ended,
    split_boundary,
)

_MOST_STATES = 20_000
_MOST_PAIRS = 300
_FEW_TERMINALS = 20
_WORD = Chars(((0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A), (0x80, 0x10FFFF)))
_LETTERS = Chars(((ord("A"), ord("Z")), (ord("a"), ord("z"))))


def find_pieces(bnf: Bnf, patterns: Mapping[str, Pattern], hard: Collection[str]) -> dict[str, Pieces]:
    """The pieces of the `hard` terminals, and of all that have to be in pieces so that no text is lost.

    Masks are slow inside pieces, and pieces lead to more pieces. So a larger grammar is read as lexers do:
    a token does not end inside a word, or where an open-ended terminal matches more, and a string or comment
    that is expected and has begun is read to its end.
    """
    is_large = len(patterns) > _FEW_TERMINALS or bool(bnf.lexer)
    has_words = is_large and any(map(_is_name, patterns.values()))
    word = _WORD - Chars.of(r for kin in _kin_of_marks(bnf) for r in kin.ranges) if has_words else Chars()
    free = {name for name, pattern in patterns.items() if _is_free_text(pattern)}
    hard = {*hard, *(name for name in free if is_too_large(patterns[name]))}  # it would swamp the search
    guarded = _guarded(bnf)
    whole = free - guarded if is_large else set()
    neighbours, wanted = Neighbours(bnf), set[str]()
    while True:
        split = {
            name: pieces_of(pattern, word) for name, pattern in patterns.items() if name in hard | wanted
        }
        conflicts = _Search(bnf, neighbours, patterns, split, word, is_large).conflicts()
        # Only pieces can be lost in the middle of a token, and that is worse than what they were to cure.
        harms = {(ended.terminal, lure) for ended, lure in conflicts if ended.inner and lure in whole}
        forced = {lure for harmed, lure in harms if harmed in hard}
        forced |= {
            lure for ended, lure in conflicts if lure in free and (lure == ended.terminal or lure in guarded)
        }
        harmed = {harmed for harmed, _ in harms} - hard
        new = {lure for _, lure in conflicts} - whole
        if not (forced or harmed or new):
            return split
        hard, whole = hard | forced, whole | harmed
        wanted = (wanted | new) - harmed


def _guarded(bnf: Bnf) -> set[str]:
    """The terminals that a lexer may pass over though they match, if there are any others."""
    yielding = {rule.terminal for rule in bnf.lexer if rule.yields}
    return yielding if any(not rule.yields for rule in bnf.lexer) else set()


def _kin_of_marks(bnf: Bnf) -> dict[Chars, Chars]:
    """The lexer reads bytes, so one character can lure it into the first byte of another.

    For the characters whose UTF-8 starts as a literal's does, those with which such literals start.
    """
    kin: dict[Chars, Chars] = defaultdict(Chars)
    for code in {
        ord(t.literal[0]) for t in bnf.terminals.values() if t.literal and not t.literal[0].isascii()
    }:
        shortest, span = (
            (0x80, 0x3F) if code < 0x800 else (0x800, 0xFFF) if code < 0x10000 else (0x10000, 0x3FFFF)
        )
        kin[Chars(((max(code & ~span, shortest), code | span),))] |= Chars(((code, code),))
    return {} if bnf.octets else kin


def _is_name(pattern: Pattern) -> bool:
    return bool(first_chars(pattern) & _LETTERS) and any(
        chars & _LETTERS and " " not in chars for chars in _repeated(pattern)
    )


def _is_free_text(pattern: Pattern) -> bool:
    return any("a" in chars and " " in chars for chars in _repeated(pattern))


def _repeated(pattern: Pattern) -> Iterator[Chars]:
    """The characters of each repeat that has no limit."""
    for repeat in all_parts(pattern):
        if isinstance(repeat, Repeat) and repeat.most is None:
            yield Chars.of(
                r for part in all_parts(repeat.body) if isinstance(part, Chars) for r in part.ranges
            )


class _Lexeme(NamedTuple):
    terminal: str
    pattern: Pattern
    opens: bool = True
    closes: bool = True
    inner: int = 0
    """The pieces of the same terminal that can come next."""


class _Search:
    """A set of lexemes is an integer, and so is a set of characters."""

    def __init__(
        self,
        bnf: Bnf,
        neighbours: Neighbours,
        patterns: Mapping[str, Pattern],
        split: Mapping[str, Pieces],
        word: Chars,
        is_large: bool,
    ) -> None:
        self._bnf = bnf
        self._lexemes = lexemes = list(_lexemes(patterns, split))
        self._automaton = Automaton([lexeme.pattern for lexeme in lexemes])
        firsts = [first_chars(lexeme.pattern) for lexeme in lexemes]
        barred = [split_boundary(lexeme.pattern)[1] for lexeme in lexemes]
        kin = _kin_of_marks(bnf)
        self._alphabet = alphabet = Alphabet(
            [word, *firsts, *barred, *self._automaton.classes, *kin, *kin.values()]
        )
        self._kin = [(alphabet.of[alike], alphabet.of[marks]) for alike, marks in kin.items()]
        self._word = word
        self._first, self._barred = ([alphabet.of[chars] for chars in each] for each in (firsts, barred))
        self._ignored = self._those(lambda lexeme: lexeme.opens and lexeme.terminal in bnf.ignored)
        is_lexed = any(not rule.yields for rule in bnf.lexer) and not any(rule.mode for rule in bnf.lexer)
        guarded = _guarded(bnf)
        self._longer_wins = self._those(
            lambda lexeme: (
                is_large and lexeme.terminal not in guarded and (is_lexed or is_open_ended(lexeme.pattern))
            )
        )
        # What ends the lure's harm by matching. A lexer takes the longest token, expected or not.
        self._whole = self._those(lambda lexeme: is_lexed and lexeme.terminal not in guarded | split.keys())
        self._literals = self._those(lambda lexeme: bool(bnf.terminals[lexeme.terminal].literal))
        self._suspects = self._those(lambda lexeme: lexeme.terminal not in split)
        self._followers, self._contexts = self._find_followers(neighbours)
        self._rivals = [0] * len(lexemes)
        self._start_after = functools.cache(lambda n: self._automaton.start_of(members(self._followers[n])))
        self._harmless: set[tuple[int, int, int]] = set()
        self._chars_after = functools.cache(lambda n: _union(self._first, self._followers[n]))

    def conflicts(self) -> list[tuple[_Lexeme, str]]:
        """Each lexeme that can be lost, with the terminal that it is lost to."""
        steps = list(self._steps_past_an_end())
        self._find_rivals({_bits(state.accepts) for state, _, _ in steps})
        found = [0] * len(self._lexemes)
        for state, chars, after in steps:
            if after is None or not (going_on := _bits(after.alive) & self._suspects):
                continue
            for ended in state.accepts:
                lures = going_on & self._rivals[ended] & ~found[ended]
                if lures and (marks := self._marks_like(chars, ended)):
                    found[ended] |= _bits(n for n in members(lures) if self._stops_at(state, marks, n))
                if lures and (next_chars := chars & self._chars_after(ended) & ~self._barred[ended]):
                    found[ended] |= _bits(
                        n for n in members(lures) if self._loses(ended, next_chars, n, after)
                    )
        pairs = zip(self._lexemes, found, strict=True)
        return [(ended, self._lexemes[lure].terminal) for ended, lures in pairs for lure in members(lures)]

    def _marks_like(self, chars: int, ended: int) -> int:
        """The starts of the literals that can come next and share a first byte with the characters."""
        alike = sum(marks for kin, marks in self._kin if chars & kin)
        return alike and alike & _union(self._first, self._followers[ended] & self._literals)

    def _stops_at(self, state: State, marks: int, lure: int) -> bool:
        afters = (state[self._alphabet.example(1 << group)] for group in members(marks))
        return any(after is None or lure not in after.alive for after in afters)

    def _those(self, test: Callable[[_Lexeme], bool]) -> int:
        return _bits(number for number, lexeme in enumerate(self._lexemes) if test(lexeme))

    def _find_followers(self, neighbours: Neighbours) -> tuple[list[int], set[int]]:
        """What can follow each lexeme, and the sets of lexemes that are expected together."""
        numbers = {name: number for number, name in enumerate(neighbours.bits)}
        openers = [0] * len(numbers)
        for number, lexeme in enumerate(self._lexemes):
            openers[numbers[lexeme.terminal]] |= lexeme.opens << number
        expected = functools.cache(lambda terminals: _union(openers, terminals) | self._ignored)
        followers, contexts = [], {expected(neighbours.first[self._bnf.start])}
        for lexeme in self._lexemes:
            is_ignored = lexeme.terminal in self._bnf.ignored
            after = (1 << len(openers)) - 1 if is_ignored else neighbours.follow[lexeme.terminal]
            followers.append(lexeme.inner | (expected(after) if lexeme.closes else 0))
            # After ignored text, the same is expected as before it.
            if lexeme.inner or not is_ignored:
                contexts.add(followers[-1])
            elif lexeme.closes:
                contexts.add(expected(neighbours.follow[lexeme.terminal]))
        return followers, contexts

    def _steps_past_an_end(self) -> Iterator[tuple[State, int, State | None]]:
        """Each state in which a lexeme has matched, with characters and the state to which they lead."""
        word = self._alphabet.of[self._word]
        pending = [(self._automaton.start, False)]
        seen = set()
        for state, in_word in itertools.islice(pending, _MOST_STATES):
            if state.accepts:
                yield state, 0, None
            for chars in self._alphabet.divide([*self._automaton.classes_at(state), self._word]):
                if (after := state[self._alphabet.example(chars)]) is None:
                    continue
                if (key := (id(after), bool(chars & word))) not in seen:
                    seen.add(key)
                    pending.append((after, key[1]))
                if state.accepts and state is not self._automaton.start and not (in_word and chars & word):
                    yield state, chars, after

    def _find_rivals(self, ties: set[int]) -> None:
        """Which lexemes are expected with each. Where two match one text, so is all that follows either."""
        ties = {tie for tie in ties if tie.bit_count() > 1}
        pending, followed = list(self._contexts), set[int]()
        for context in itertools.islice(pending, _MOST_STATES):
            for tie in {tie & context for tie in ties} - followed:
                followed.add(tie)
                if tie.bit_count() > 1 and (joint := _union(self._followers, tie)) not in self._contexts:
                    self._contexts.add(joint)
                    pending.append(joint)
        # With hundreds of keywords there are thousands of contexts, and most lie within a few wide ones.
        widest: list[int] = []
        for context in sorted(pending[:_MOST_STATES], key=int.bit_count, reverse=True):
            if all(context & ~wider for wider in widest):
                widest.append(context)
                for number in members(context):
                    self._rivals[number] |= context

    def _loses(self, ended: int, chars: int, lure: int, state: State) -> bool:
        """Where a lure may keep what it matches: can a next token be whole before it matches again?"""
        if self._lexemes[ended].inner or (lure != ended and not self._longer_wins >> lure & 1):
            return True
        if _bits(state.accepts) & (matched := self._whole | 1 << lure):
            return False
        follower = self._start_after(ended)
        blocks = self._alphabet.divide(self._automaton.classes_at(follower))
        pairs = [
            (state, follower[self._alphabet.example(block & chars)]) for block in blocks if block & chars
        ]
        seen = set()
        for state, token in pairs:
            if (
                token is None
                or _bits(state.accepts) & matched
                or (key := (lure, id(state), id(token))) in seen
            ):
                continue
            if key in self._harmless:
                continue
            seen.add(key)
            if token.accepts or len(seen) > _MOST_PAIRS:
                return True
            classes = [*self._automaton.classes_at(state), *self._automaton.classes_at(token)]
            for character in map(self._alphabet.example, self._alphabet.divide(classes)):
                if (after := state[character]) is not None and lure in after.alive:
                    pairs.append((after, token[character]))
                elif token[character] is not None:
                    return True
        self._harmless |= seen
        return False


def _lexemes(patterns: Mapping[str, Pattern], split: Mapping[str, Pieces]) -> Iterator[_Lexeme]:
    count = 0
    for name, pattern in patterns.items():
        if name not in split:
            yield _Lexeme(name, pattern)
            count += 1
            continue
        steps, last = split[name]
        leaving: dict[int, int] = {}
        for number, (at, _, _) in enumerate(steps, count):
            leaving[at] = leaving.get(at, 0) | 1 << number
        yield from (_Lexeme(name, piece, at == 0, to in last, leaving.get(to, 0)) for at, piece, to in steps)
        count += len(steps)


def _bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


def _union(sets: list[int], chosen: int) -> int:
    return functools.reduce(operator.or_, (sets[number] for number in members(chosen)), 0)
