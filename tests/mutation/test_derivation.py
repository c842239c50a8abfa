import re
import subprocess
import sys
from random import Random

import pytest

from fuzzcars.core.errors import InputError
from fuzzcars.formats import Format
from fuzzcars.formats.hints import Hints
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.derivation.productions import Productions
from fuzzcars.mutation.derivation.spelling import Speller
from fuzzcars.mutation.dictionary import libfuzzer_dictionary
from fuzzcars.mutation.shrinking import smaller_texts
from fuzzcars.seeding.grammar_openers import alternative_openers


def from_lark(text):
    return Format.of(Grammar.from_lark(text))


def samples(format, count, seed=0):
    deriver = Deriver(format, Random(seed))
    return [deriver.sample() for _ in range(count)]


@pytest.mark.parametrize(
    "regex",
    [r'"[^"]+"', r"\d{2,4}\W\S", r"(?i:ab|c)+?x", r"[^\x00-\x7f]", r"[\ud7ff-\ue000]", r"(?!a)[a-d]", r".\b"],
)
def test_spelled_terminals_match_and_encode(regex):
    speller, rng = Speller(regex), Random(0)
    for _ in range(200):
        assert re.fullmatch(regex, speller.spell(rng).encode().decode())


def test_most_attempts_are_valid_and_varied(format):
    valid = [text for text in samples(format, 100) if text]
    assert len(valid) > 80
    assert len(set(valid)) > 50
    assert all(format.grammar.holds(text.encode()) for text in valid)


def test_a_seed_fixes_the_samples(format):
    assert samples(format, 20) == samples(format, 20) != samples(format, 20, seed=1)


@pytest.mark.parametrize(
    ("name", "share"),
    [("json", 1), ("user", 1), ("xml", 0.9), pytest.param("sql", 0.9, marks=pytest.mark.slow)],
)
def test_every_alternative_is_reached(load, monkeypatch, name, share):
    """The parser reads some texts by another alternative, hence the shares."""
    format = load(name)
    monkeypatch.setattr(Grammar, "holds", lambda *_: True)  # slow, and `seen` is parsed anyway
    texts = samples(format, 2 * sum(map(len, format.grammar.rules.values())))
    missing = alternative_openers(format, Random(0), seen=filter(None, texts))
    assert len(missing) <= (1 - share) * len(alternative_openers(format, Random(0)))


def test_an_alternative_that_chance_would_never_reach_is_reached():
    ladder = "\n".join(f'r{i}: "a" | "b" | "c" | "(" r{i + 1}' for i in range(30))
    format = from_lark(f'start: r0\n{ladder}\nr30: "deep"')
    assert "(" * 30 + "deep" in samples(format, 250)


@pytest.mark.parametrize("rules", ['start: start start start | "a"', 'start: x "a"\nx: y y y |\ny: x x x |'])
def test_explosive_grammars_give_bounded_texts(rules):
    deriver = Deriver(from_lark(rules), Random(0))
    assert all(len(deriver.derive(size=50)) <= 51 for _ in range(100))


def test_a_grammar_whose_shortest_text_is_huge_is_refused():
    doubling = "\n".join(f"r{i}: r{i + 1} r{i + 1}" for i in range(16))
    with pytest.raises(InputError, match="no text of up to"):
        Deriver(from_lark(f'start: r0\n{doubling}\nr16: "a"'), Random(0))


def test_separators_stand_only_where_the_grammar_ignores_them():
    rules = 'start: "a" "b"\n'
    assert Deriver(from_lark(rules), Random(0)).derive() == "ab"
    assert Deriver(from_lark(rules + '%ignore "\\t"'), Random(0)).derive() == "a\tb"


@pytest.mark.parametrize("name", ["json", "sql", "xml"])
def test_every_bundled_value_is_a_text_of_its_symbol(load, name):
    format = load(name)
    deriver, plain = Deriver(format, Random(0)), Productions(format.grammar, Hints())
    surroundings, hints = plain.surroundings(format.grammar.start), format.hints
    for symbol in hints.values.keys() & {*format.grammar.rules, *format.grammar.terminals}:
        for body in deriver.productions.choice(symbol).bodies:
            texts = [deriver.write(body[::-1], size=0) for _ in range(4)]
            if symbol in format.grammar.terminals:
                assert any(re.fullmatch(format.grammar.terminals[symbol].regex, text) for text in texts), (
                    texts
                )
            else:
                before, after = map(deriver.productions.body, surroundings[symbol])
                wholes = (deriver.write((*before, text, *after), size=0) for text in texts)
                assert any(map(format.grammar.spans, wholes)), (symbol, texts)


def test_deriving_imports_no_torch():
    script = (
        "import random, sys; from fuzzcars.formats import Format;"
        "from fuzzcars.mutation import derivation;"
        "derivation.Deriver(Format.load('json'), random.Random()).sample(); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_openers_commit_to_the_alternatives_not_seen(load):
    openers = alternative_openers(load("user"), Random(0), "statement", seen=["let a = 1 + 2 * -(b);"])
    assert not any(opener.startswith("let") for opener in openers)
    assert any(opener.startswith("print") for opener in openers)
    assert any(opener.startswith("if") and opener.endswith("else") for opener in openers)


def test_dictionary_lines_spell_the_words_in_ascii():
    format = from_lark(f'start: "é\\"" | "\\\\" | "a b" | "{"x" * 65}" | /[0-9]/')
    assert libfuzzer_dictionary(format).splitlines() == ['"\\x5c"', '"a b"', '"\\xc3\\xa9\\x22"']


def test_dictionary_holds_the_hinted_words(load):
    assert {'"null"', '"NaN"', '"9223372036854775808"'} <= set(
        libfuzzer_dictionary(load("json")).splitlines()
    )


def test_smaller_texts_are_shorter_distinct_and_parse(format):
    for text in filter(None, samples(format, 10)):
        variants = list(smaller_texts(format.grammar, text.encode()))
        assert len(set(variants)) == len(variants)
        assert all(len(v) < len(text.encode()) and format.grammar.spans(v.decode()) for v in variants)


@pytest.mark.parametrize(
    ("name", "data", "smallest"),
    [
        ("json", b'{"a": [1, 2, {"b": [true, 77, null]}], "c": "d"}', b"77"),
        ("sql", b"CREATE TABLE t(a); SELECT a, abs(1 + 77) FROM t WHERE a ORDER BY 1; VACUUM;", b"SELECT 77"),
        ("xml", b'<?xml version="1.0"?><a b="c"><d/><e>77</e>f</a>', b"<e>77</e>"),
    ],
)
def test_shrinking_reaches_the_part_that_matters(load, name, data, smallest):
    while smaller := next((v for v in smaller_texts(load(name).grammar, data) if b"77" in v), None):
        data = smaller
    assert data == smallest


def test_nothing_is_smaller_than_what_does_not_parse(load):
    assert not list(smaller_texts(load("json").grammar, b"[1, 2\xff"))
