"""What `grammar check` finds: faults in a grammar, where a text leaves it, and what a target refuses."""

import itertools
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Literal, NamedTuple

from msgspec import Struct

from fuzzcars.core.feedback import Tracer, Verdict
from fuzzcars.core.progress import Progress
from fuzzcars.formats import Format
from fuzzcars.grammar.bnf import Place, Span, endless_rules
from fuzzcars.grammar.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver

_TEXTS_COMPARED = 1000
_TOKENS_PER_TEXT = 12
_TEXTS_FOR_TARGET = 500
_FEWEST_USES = 10
_QUOTED_CHARACTERS = 30
_ENDLESS = "can never end: no alternative leads to a finished text"

_Kind = Literal["endless", "unreachable", "disagreement"]


class Fault(Struct, frozen=True):
    kind: _Kind
    rule: str
    file: str
    line: int
    problem: str
    example: str | None = None


class Refusal(Struct, frozen=True):
    line: int
    column: int
    problem: str


class RuleVerdict(Struct, frozen=True):
    rule: str
    line: int
    texts: int
    """How many of the derived texts use the rule."""
    refused: int
    example: str
    """The shortest that was refused."""


class TargetVerdict(Struct, frozen=True):
    texts: int
    refused: int
    rules: list[RuleVerdict]
    """Those whose texts are mostly refused, the worst first."""


def endless_fault(place: Place) -> Fault:
    return Fault("endless", place.name, place.file, place.line, _ENDLESS)


def find_faults(grammar: Grammar) -> list[Fault]:
    """One fault for each rule and kind at most. The same grammar always gives the same list."""
    bnf = grammar.bnf
    findings: list[_Finding] = [
        *(_Finding("endless", rule, _ENDLESS) for rule in endless_rules(bnf.rules)),
        *(_Finding("unreachable", rule, f"cannot be reached from {bnf.start}") for rule in bnf.unreachable),
        *(() if grammar.is_schema else sorted(_disagreements(grammar), key=lambda f: len(f.example or ""))),
    ]
    faults: dict[tuple[str, str], Fault] = {}
    for kind, symbol, problem, example in findings:
        file, line, name = bnf.places[symbol]
        faults.setdefault((kind, name), Fault(kind, name, file, line, problem, example))
    return sorted(faults.values(), key=lambda fault: (fault.file, fault.line))


class _Finding(NamedTuple):
    kind: _Kind
    symbol: str
    problem: str
    example: str | None = None


def _disagreements(grammar: Grammar) -> Iterator[_Finding]:
    for text in _short_texts(grammar):
        try:
            spans = grammar.quick_parse(text) or grammar.sure_parse(text)
            if not grammar.matches(text.encode()):
                yield from _parser_only(grammar, text, spans)
            elif spans is None:
                yield _sampler_only(grammar, text)
            elif not grammar.matches((tight := _without_spaces(grammar, text, spans)).encode()):
                yield from _parser_only(grammar, tight, grammar.quick_parse(tight))
        except TimeoutError:
            continue


def _short_texts(grammar: Grammar) -> Iterator[str]:
    """Texts that go through each alternative in turn."""
    rng = Random(0)
    deriver = Deriver(Format.of(grammar), rng)
    productions = deriver.productions
    routes = productions.routes()
    rng.shuffle(routes)
    for route in itertools.islice(itertools.cycle(routes), _TEXTS_COMPARED):
        yield deriver.write(productions.body(route), _TOKENS_PER_TEXT)


def _without_spaces(grammar: Grammar, text: str, spans: list[Span]) -> str:
    """The text with nothing ignored on either side of punctuation."""

    def is_punctuation(token: Span) -> bool:
        return not any(map(str.isalnum, grammar.terminals[token.symbol].literal or "a"))

    tokens = [span for span in spans if span.symbol in grammar.terminals]
    for left, right in reversed(list(itertools.pairwise(tokens))):
        if is_punctuation(left) or is_punctuation(right):
            text = text[: left.end] + text[right.start :]
    return text


def _parser_only(grammar: Grammar, text: str, spans: list[Span] | None) -> Iterator[_Finding]:
    at = _allowed_characters(grammar, text.encode())
    if rules := [s for s in spans or () if s.symbol in grammar.rules and s.start < at <= s.end]:
        around = next((span for span in rules if at < span.end), rules[-1])
        stuck = text[max(at - 10, 0) : at + 1]
        problem = f"parses a text that cannot be sampled: the sampler's lexer cannot back out of {stuck!r}"
        yield _Finding("disagreement", around.symbol, problem, text)


def _sampler_only(grammar: Grammar, text: str) -> _Finding:
    """Python's regular expressions stop at the first alternative that matches, and the sampler's go on."""
    for name, terminal in grammar.terminals.items():
        pattern = re.compile(terminal.regex)
        for short in filter(None, (pattern.match(text, start) for start in range(len(text)))):
            if any(pattern.fullmatch(text, short.start(), end + 1) for end in range(short.end(), len(text))):
                problem = "can be sampled with a text that does not parse: put its longer alternatives first"
                return _Finding("disagreement", name, problem, text)
    return _Finding("disagreement", grammar.start, "can be sampled with a text that does not parse", text)


def _allowed_characters(grammar: Grammar, data: bytes) -> int:
    """The length of the longest start that the token masks allow."""
    matcher = grammar.matcher()
    allowed = next((at for at, byte in enumerate(data) if byte == 0xFF or not matcher.advance([byte])), None)
    return len(data[:allowed].decode(errors="ignore"))


def explain_refusal(grammar: Grammar, data: bytes) -> Refusal:
    """Where a text that the grammar does not hold first goes wrong."""
    text = data.decode(errors="surrogateescape")
    allowed = _allowed_characters(grammar, data)
    at = bisect_left(range(allowed), True, key=lambda last: not grammar.check.prefix(text[: last + 1]))
    if at == len(text):
        problem = "is not well-formed" if grammar.matches(data) else "ends too soon"
    elif "\udc80" <= text[at] <= "\udcff":
        problem = "is not UTF-8"
    else:
        problem = "is not well-formed" if at < allowed else "leaves the grammar"
        problem += f" at {text[at : at + _QUOTED_CHARACTERS]!r}"
        problem += f", after {text[max(at - _QUOTED_CHARACTERS, 0) : at]!r}" * (at > 0)
    return Refusal(text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at), problem)


def judge_by_target(grammar: Grammar, tracer: Tracer, progress: Progress) -> TargetVerdict:
    """Derive texts, and count for each rule how many of those that use it the target refuses."""
    deriver = Deriver(Format.of(grammar), Random(0))
    texts = dict.fromkeys(text for _ in range(_TEXTS_FOR_TARGET) if (text := deriver.sample()) is not None)
    uses: Counter[tuple[str, int]] = Counter()
    refused: dict[tuple[str, int], list[str]] = {}
    refusals = 0
    for done, text in enumerate(texts):
        progress.update("Running derived texts", done, len(texts))
        places = {
            grammar.bnf.places[s.symbol] for s in grammar.spans(text) or () if s.symbol in grammar.rules
        }
        rules = [(place.name, place.line) for place in places]
        uses.update(rules)
        if tracer.trace(text.encode()).verdict is Verdict.REFUSED:
            refusals += 1
            for rule in rules:
                refused.setdefault(rule, []).append(text)
    verdicts = [
        RuleVerdict(*rule, uses[rule], len(bad), min(bad, key=len))
        for rule, bad in refused.items()
        if uses[rule] >= min(_FEWEST_USES, len(texts) // _FEWEST_USES) and len(bad) > uses[rule] / 2
    ]
    verdicts.sort(key=lambda verdict: (-verdict.refused / verdict.texts, -verdict.texts, verdict.rule))
    return TargetVerdict(len(texts), refusals, verdicts)
