import contextlib
import gc
import sqlite3
import tracemalloc
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.mutation import Mutator, memory, names
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.names import Names

SCRIPT = b"""create table pets(id integer, name text);
insert into pets values (1, 'Rex');
select name from pets where id > 0;"""
BYTE_MARK = b"\xfe"


def from_lark(text):
    return Format.of(Grammar.from_lark(text))


def mark(data, _max_size):
    """A byte mutator whose work can be recognised, and which ignores the limit."""
    return data + BYTE_MARK


def mutants(format, corpus, count):
    rng = Random(0)
    mutator = Mutator(format, rng, mark, corpus)
    return [mutator.mutate(rng.choice(corpus), 4096) for _ in range(count)]


def derived_corpus(format):
    deriver = Deriver(format, Random(0))
    return [text.encode() for _ in range(20) if (text := deriver.sample())]


@pytest.fixture(scope="module", autouse=True)
def _ample_time_for_parsing():
    """So that no result depends on the machine's speed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_FIRST_PARSING_SECONDS", 1000)
        yield


@pytest.fixture(scope="module")
def mutator(format):
    return Mutator(format, Random(0), mark, derived_corpus(format))


PARTS = [
    b"SELECT a FROM t;",
    b"CREATE TABLE t(",
    b"<a>",
    b"</a>",
    b"[1]",
    b"let a = 1;",
    b"'",
    b";",
    b"\xed\xa0\x80",
]


@given(st.lists(st.binary(max_size=8) | st.sampled_from(PARTS)).map(b"".join), st.integers(0, 200))
def test_any_bytes_give_a_mutant_within_the_limit(mutator, data, max_size):
    for _ in range(5):
        data = mutator.mutate(data, max_size)
        assert len(data) <= max_size


@pytest.mark.parametrize(
    "part", [b"[", b"<a>", b";", b"(1,", b"CREATE TRIGGER a ", b"CREATE TABLE t(a,a,a);"]
)
def test_long_and_deep_inputs_are_mutated(mutator, part):
    for data in (part * 200, part * 20_000):
        assert len(mutator.mutate(data, len(data))) <= len(data)


def test_mutants_are_mostly_grammatical_and_new(format):
    corpus = derived_corpus(format)
    made = mutants(format, corpus, 400)
    structured = [mutant for mutant in made if BYTE_MARK not in mutant]
    assert 0.02 < 1 - len(structured) / len(made) < 0.45
    assert sum(
        bool(format.grammar.spans(m.decode())) and format.grammar.check.complete(m.decode())
        for m in structured
    ) > 0.65 * len(structured)
    assert len(set(structured) - set(corpus)) > (0.3 if format.name == "json" else 0.7) * len(structured)


def test_a_users_grammar_with_no_hints_gains_every_construct(load):
    text = b" ".join(m for m in mutants(load("user"), [b"print 1;"], 500) if load("user").grammar.holds(m))
    assert all(word in text for word in (b"let", b"if", b"else", b",", b"+", b"*", b"(", b"-"))


def test_most_mutated_scripts_run(load):
    def refuse_files(action, name, *_):
        outside = action == sqlite3.SQLITE_ATTACH and name not in ("", ":memory:")
        return sqlite3.SQLITE_DENY if outside else sqlite3.SQLITE_OK

    ran = 0
    for mutant in mutants(load("sql"), [SCRIPT], 400):
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            database.set_authorizer(refuse_files)
            database.set_progress_handler(lambda: 1, 100_000)
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 100_000)
            with contextlib.suppress(sqlite3.Error, ValueError):
                database.executescript(mutant.decode())
                ran += 1
    assert ran > 240


def test_statements_cross_over_and_take_the_names_of_their_new_script(load):
    mutator = Mutator(load("sql"), Random(0), mark, [b"CREATE TABLE u(v); DELETE FROM u WHERE v = 4242;"])
    assert any(b"DELETE FROM pets WHERE id = 4242" in mutator.mutate(SCRIPT, 4096) for _ in range(1500))


def test_statements_beside_a_broken_one_are_still_edited(load):
    format = load("sql")
    made = mutants(format, [b"CREATE TABLE t(a); SEL\xffECT; UPDATE t SET a = 4242;"], 300)
    units = {unit for m in made for unit in Names(format).units(m.decode(errors="replace"))}
    assert sum("4242" in unit and format.grammar.holds(unit.encode()) for unit in units) > 10


def test_known_fragments_of_a_broken_document_are_still_edited(load):
    mutator = Mutator(load("json"), Random(0), mark, [b"[true]"])
    made = {mutator.mutate(b"oops [true] oops", 4096) for _ in range(500)}
    inner = [m[5:-5] for m in made if m.startswith(b"oops ") and m.endswith(b" oops")]
    assert sum(map(load("json").grammar.holds, inner)) > 10


def test_a_rule_seen_only_with_texts_too_long_to_keep_is_still_derived(load):
    assert any(b"[" not in mutant for mutant in mutants(load("json"), [b'["%s"]' % (b"a" * 300)], 200))


def test_an_xml_document_gains_a_doctype(load):
    assert any(b"<!DOCTYPE a" in mutant for mutant in mutants(load("xml"), [b"<a>b</a>"], 200))


def test_parsing_stops_when_its_time_is_spent(monkeypatch):
    format = from_lark('start: start start | "a" | "a" start "b"')
    parsed, spans = [], Grammar.spans
    monkeypatch.setattr(Grammar, "spans", lambda self, text: parsed.append(text) or spans(self, text))
    monkeypatch.setattr(memory, "_FIRST_PARSING_SECONDS", 1e-6)
    monkeypatch.setattr(memory, "_PARSING_SECONDS_PER_MUTATION", 0)
    mutator = Mutator(format, Random(0), mark)
    made = [mutator.mutate(b"a" * length, 4096) for length in range(200, 250)]
    assert len(parsed) == 1
    assert sum(mutant.endswith(BYTE_MARK) for mutant in made) >= 45


def test_memory_levels_off(load, monkeypatch):
    for module, limit, value in [
        (memory, "MAX_WEIGHT", 3000),
        (memory, "STOCK_PER_SYMBOL", 3),
        (memory, "_INTACT_PIECES", 20),
        (names, "_REMEMBERED_UNITS", 20),
    ]:
        monkeypatch.setattr(module, limit, value)
    mutator = Mutator(load("sql"), Random(0), mark)

    def held_after(numbers):
        for number in numbers:
            mutator.mutate(b"CREATE TABLE t%d(a); UPDATE t%d SET a = 1;" % (number, number), 4096)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        warm = held_after(range(1000))
        assert held_after(range(1000, 3000)) - warm < 300_000
    finally:
        tracemalloc.stop()
