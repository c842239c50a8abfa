"""Terminals in llguidance's syntax.

Its regular expressions have no lookarounds and would read a lazy repeat as a greedy one. But it can intersect
(`&`) and negate (`~`) them, which says the same so long as nothing looks outside the terminal.
"""

import itertools

from fuzzcars.grammar.patterns import (
    SURROGATES,
    UNFOLLOWED,
    Chars,
    Choice,
    Look,
    Part,
    Pattern,
    Repeat,
    all_parts,
    count_of,
    first_chars,
    is_open_ended,
    rewritten,
    split_boundary,
    to_regex,
    width,
)

_ANYTHING = "/(?s:.*)/"


class PatternError(Exception):
    """Says what a regular expression uses that no single lexeme can follow."""


def lexeme(pattern: Pattern) -> str:
    """Raises PatternError where the result would match other texts than Python does."""
    if UNFOLLOWED in pattern:
        raise PatternError("a backreference, an anchor or an atomic group")
    pattern = _without_tempered_repeats(pattern)
    if all(_is_plain(part) for part in all_parts(pattern)):
        return f"/{_regex(pattern)}/" if pattern else '""'
    lazy = [at for at, part in enumerate(pattern) if isinstance(part, Repeat) and part.lazy]
    if not lazy:
        return _sequence(pattern)
    if any(_has_rivals(part) for part in all_parts(pattern[lazy[0] : lazy[-1] + 1])):
        raise PatternError("a lazy repeat of alternatives that start alike")
    # A lazy repeat runs up to the first place where what closes it matches.
    end = lazy[-1] + 1
    while end < len(pattern) and width(pattern[end : end + 1])[0]:
        end += 1
    closer = pattern[lazy[-1] + 1 : end]
    if not closer or is_open_ended(closer) or width(pattern[end:])[0]:
        raise PatternError("a lazy repeat that no fixed text closes")
    greedy = _sequence(pattern[:end])
    return f"(({greedy} & ~({greedy} /(?s:.+)/)) {lexeme(pattern[end:])})"


def _is_plain(part: Part) -> bool:
    return not isinstance(part, Look) and not (isinstance(part, Repeat) and part.lazy)


def _has_rivals(part: Part) -> bool:
    """Python tries alternatives in order, and so may step over the first place where a match could end."""
    firsts = map(first_chars, part.options) if isinstance(part, Choice) else ()
    return any(one - other != one for one, other in itertools.combinations(firsts, 2))


def _without_tempered_repeats(pattern: Pattern) -> Pattern:
    """`(?:(?!END).)*END` is a long way to write `.*?END`."""
    parts = list(pattern)
    for at, part in enumerate(pattern):
        match part:
            case Repeat((Look(end, ahead=True, negated=True), Chars() as chars), 0, None):
                if pattern[at + 1 : at + 1 + len(end)] == end:
                    parts[at] = Repeat((chars,), 0, None, lazy=True)
    return tuple(parts)


def _sequence(pattern: Pattern) -> str:
    pieces: list[str] = []
    for at, part in enumerate(pattern):
        match part:
            case Chars():
                pieces.append(f"/{_regex((part,))}/")
            case Choice(options):
                pieces.append(f"({' | '.join(map(lexeme, options))})")
            case Repeat(body):
                pieces.append(f"({lexeme(body)}){count_of(part)}")
            case Look(body, ahead=False):
                if width(pattern[:at])[0] < width(body)[1]:
                    raise PatternError("a lookbehind that reaches before the terminal")
                pieces = [f"(({' '.join(pieces)}) & {'~' * part.negated}({_ANYTHING} {lexeme(body)}))"]
            case Look():
                pieces.append(_looking_ahead(part, pattern[at + 1 :]))
                break
    return f"({' '.join(pieces)})" if pieces else '""'


def _looking_ahead(look: Look, rest: Pattern) -> str:
    body, boundary = split_boundary(look.body)
    if width(rest)[0] < width(body)[1] + bool(boundary) and not _takes_all_of(rest, look.body):
        raise PatternError("a lookahead that reaches past the terminal")
    tail = f"(/{_regex((~boundary,))}/ {_ANYTHING})?" if boundary else _ANYTHING
    return f"({_sequence(rest)} & {'~' * look.negated}({lexeme(body)} {tail}))"


def _takes_all_of(rest: Pattern, looked_for: Pattern) -> bool:
    """Does `rest` end in a greedy repeat that leaves none of these characters to the next terminal?"""
    match rest:
        case (*_, Repeat((Chars() as taken,), _, None, lazy=False)):
            body = split_boundary(looked_for)[0]
            return not any(part - taken for part in all_parts(body) if isinstance(part, Chars))
    return False


def _regex(pattern: Pattern) -> str:
    return to_regex(
        rewritten(pattern, lambda part: (part - SURROGATES if isinstance(part, Chars) else part,))
    )
