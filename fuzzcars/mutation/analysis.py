"""What `grammar check` finds: faults in a grammar, where a text leaves it, and what a target refuses."""

import itertools
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from random import Random
from typing import Literal, NamedTuple

from msgspec import Struct

from fuzzcars.core.feedback import Tracer, Verdict
from fuzzcars.core.progress import Progress
from fuzzcars.formats import Format
from fuzzcars.grammar.bnf import Place, endless_rules
from fuzzcars.grammar.grammar import Grammar
from fuzzcars.grammar.masking.pieces import text_cut_short
from fuzzcars.grammar.octets import spelled_out, to_bytes, to_text
from fuzzcars.mutation.derivation import Deriver

_TEXTS_COMPARED = 1000
_BYTES_COMPARED = 50_000
_TOKENS_PER_TEXT = 12
_TEXTS_FOR_TARGET = 500
_FEWEST_USES = 10
_QUOTED_CHARACTERS = 30
_LONGEST_OBJECTION = 200
_ENDLESS = "can never end: no alternative leads to a finished text"

_Kind = Literal["endless", "unreachable", "disagreement"]


class Fault(Struct, frozen=True):
    kind: _Kind
    rule: str
    file: str
    line: int
    problem: str
    example: str | None = None


class Note(Struct, frozen=True):
    """Something that the file says, and that is only approximated."""

    rule: str
    file: str
    line: int
    text: str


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


def list_notes(grammar: Grammar) -> list[Note]:
    return [Note(name, file, line, text) for (file, line, name), text in sorted(grammar.bnf.notes)]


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
    if grammar.bnf.lexer:  # it decides alone what the tokens are
        return
    for name, terminal in grammar.terminals.items():
        if text := text_cut_short(terminal.regex):
            problem = "describes a text of which it matches only the start: put its longer alternatives first"
            yield _Finding("disagreement", name, problem, text)
    if grammar.bnf.octets:
        return
    if not grammar.masks.text:
        yield _Finding("disagreement", grammar.start, "holds no text, since its words may not touch")
        return
    for text in _short_texts(grammar) if grammar.lark_text else ():
        try:
            yield from _lost(grammar, text)
        except TimeoutError:
            continue


def _short_texts(grammar: Grammar) -> Iterator[str]:
    """Texts that go through each alternative in turn."""
    rng = Random(0)
    deriver = Deriver(Format.of(grammar), rng)
    productions = deriver.productions
    routes = productions.routes()
    rng.shuffle(routes)
    spare = _BYTES_COMPARED
    for route in itertools.islice(itertools.cycle(routes), _TEXTS_COMPARED):
        yield (text := deriver.write(productions.body(route), _TOKENS_PER_TEXT))
        if (spare := spare - len(text)) < 0:
            return


def _lost(grammar: Grammar, text: str) -> Iterator[_Finding]:
    """Where the parser takes a text, and the masks do not."""
    matcher = grammar.matcher()
    if (matcher.advance(data := to_bytes(text)) and matcher.is_complete) or not (
        spans := grammar.sure_parse(text)
    ):
        return
    at = _allowed_characters(grammar, data)
    if rules := [s for s in spans if s.symbol in grammar.rules and s.start < at <= s.end]:
        around = next((span for span in rules if at < span.end), rules[-1])
        problem = f"parses a text only by cutting a longer token short, in {text[max(at - 10, 0) : at + 1]!r}"
        yield _Finding("disagreement", around.symbol, problem, text)


def _allowed_characters(grammar: Grammar, data: bytes) -> int:
    """The length of the longest start that the token masks allow."""
    matcher = grammar.matcher()
    allowed = next((at for at, byte in enumerate(data) if byte == 0xFF or not matcher.advance([byte])), None)
    return len(data[:allowed].decode(errors="ignore"))


def explain_refusal(grammar: Grammar, data: bytes) -> Refusal:
    """Where a text that the grammar does not hold first goes wrong."""
    text = to_text(data)
    stray = None if grammar.bnf.octets else re.search("[\udc80-\udcff]", text)
    clean = text[: stray.start()] if stray else text
    if grammar.schema and not stray and grammar.spans(text) and (objection := grammar.schema.objection(text)):
        return Refusal(1, 1, f"is no instance: {objection[:_LONGEST_OBJECTION]}")
    has_masks = grammar.lark_text and not grammar.bnf.octets and not grammar.schema and grammar.masks.text
    allowed = _allowed_characters(grammar, data) if has_masks else len(clean)
    if not (has_masks and grammar.masks.is_exact):
        allowed = min(allowed, grammar.parsed_length(clean))
    at = bisect_left(range(allowed), True, key=lambda last: not grammar.check.prefix(text[: last + 1]))
    if at == len(text):
        problem = "is not well-formed" if grammar.matches(data) else "ends too soon"
    elif stray and at == stray.start():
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
    verdicts = {}
    for done, text in enumerate(texts):
        progress.update("Running derived texts", done, len(texts))
        verdicts[text] = tracer.trace(to_bytes(text)).verdict is Verdict.REFUSED
    return blame_rules(grammar, verdicts)


def blame_rules(grammar: Grammar, is_refused: Mapping[str, bool]) -> TargetVerdict:
    uses: Counter[tuple[str, int]] = Counter()
    refused: dict[tuple[str, int], list[str]] = {}
    files = {
        path.name for path in (grammar.path, *grammar.imports) if path and not grammar.schema
    }  # no library's
    for text in is_refused:
        spans = grammar.spans(text) or ()
        places = {grammar.bnf.places[span.symbol] for span in spans if span.symbol in grammar.rules}
        uses.update(rules := {(p.name, p.line) for p in places if not files or p.file in files})
        for rule in rules if is_refused[text] else ():
            refused.setdefault(rule, []).append(text)
    verdicts = [
        RuleVerdict(*rule, uses[rule], len(bad), spelled_out(min(bad, key=len)))
        for rule, bad in refused.items()
        if uses[rule] >= min(_FEWEST_USES, len(is_refused) // _FEWEST_USES) and len(bad) > uses[rule] / 2
    ]
    verdicts.sort(key=lambda verdict: (-verdict.refused / verdict.texts, -verdict.texts, verdict.rule))
    return TargetVerdict(len(is_refused), sum(is_refused.values()), verdicts)
