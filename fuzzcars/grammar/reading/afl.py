"""The JSON grammars of AFL++'s Grammar-Mutator: each rule a list of alternatives, each a list of strings."""

import re
from typing import Any

from fuzzcars.grammar.bnf import Bnf, Place
from fuzzcars.grammar.patterns import of_text
from fuzzcars.grammar.reading.expressions import BnfBuilder, OneOf, Sequence, symbol_names, terminal_of
from fuzzcars.grammar.reading.sources import lines_of_strings

_RULE_NAME = re.compile(r"(<[^<> ]+>)")


def is_afl_grammar(document: Any) -> bool:
    """No schema has a keyword in angle brackets, or nothing but lists of lists."""
    if not (isinstance(document, dict) and document):
        return False
    nested = (isinstance(v, list) and v and all(isinstance(a, list) for a in v) for v in document.values())
    return any(map(_RULE_NAME.fullmatch, document)) or (
        all(nested) and not document.keys() & {"enum", "const"}
    )


def read_afl(document: dict[str, Any], text: str, file: str, start: str | None) -> Bnf:
    builder, names, lines = BnfBuilder(), symbol_names(document), lines_of_strings(text)
    for rule, alternatives in document.items():
        place = Place(file, lines.get(rule, 1), rule)
        if not isinstance(alternatives, list):
            raise place.error("is not a list of alternatives")
        options = []
        for alternative in alternatives:
            # The Fuzzing Book, from which the format comes, writes an alternative as one string.
            words = _RULE_NAME.split(alternative) if isinstance(alternative, str) else alternative
            if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
                raise place.error("has an alternative that is not a list of strings")
            for word in (word for word in words if word not in names and _RULE_NAME.fullmatch(word)):
                builder.notes.append((place, f"uses {word}, which is no rule: it is taken as text"))
            symbols = (names.get(w) or builder.anonymous(terminal_of(of_text(w)), place) for w in words if w)
            options.append(Sequence(tuple(symbols)))
        builder.add_rule(names[rule], OneOf(tuple(options)), place)
    start = start or next((name for name in names.values() if name.lower() == "start"), None)
    return builder.build(builder.choose_start(start and names.get(start, start)))
