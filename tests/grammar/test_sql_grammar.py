import re
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver

SQL = Grammar.load("sql")
KEYWORDS = [t.literal for t in SQL.terminals.values() if t.ignore_case]

STATEMENTS = Path(__file__).with_name("statements.sql").read_text(encoding="utf-8").splitlines()

NEWER_THAN_SOME_SQLITES = [
    "SELECT 1_000, group_concat(a ORDER BY b DESC)",
    "CREATE TRIGGER r DELETE ON t BEGIN SELECT RAISE(ABORT, 'no ' || old.a); END",
    "ALTER TABLE t ALTER COLUMN a SET NOT NULL",
    "DELETE FROM t ORDER BY a LIMIT 1",
]


def syntax_error(sql):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (a, b)")
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_IGNORE * (action == sqlite3.SQLITE_PRAGMA))
        try:
            database.execute(sql if sql.upper().startswith("EXPLAIN") else f"EXPLAIN {sql}")
        except sqlite3.Error as error:
            return re.search(".*(syntax error|incomplete input|unrecognized token)", str(error))
    return None


@pytest.mark.parametrize("statement", STATEMENTS)
def test_holds_and_parses_what_sqlite_parses(statement):
    assert not syntax_error(statement)
    for text in (statement, statement.swapcase(), f" ;{statement}\n;;{statement}\n; "):
        assert SQL.holds(text.encode())
        assert SQL.spans(text)


@pytest.mark.parametrize("statement", NEWER_THAN_SOME_SQLITES)
def test_holds_recent_and_optional_syntax(statement):
    assert SQL.holds(statement.encode())


@pytest.mark.parametrize(
    "text",
    [
        "SELECTa",
        "SELECT 1 FROM t WHEREx = 1",
        "SELECT 1a",
        "SELECT x'0'",
        "SELECT a ISNOT NULL b",
        "SELECT --1",
    ],
)
def test_words_do_not_run_together(text):
    assert syntax_error(text)
    assert not SQL.holds(text.encode())


def test_masks_refuse_a_run_on_word_at_its_first_letter():
    matcher = SQL.matcher()
    assert matcher.advance(b"SELECT")
    allowed = matcher.mask()
    assert all(allowed[list(b" \n(*'-")])
    assert not any(allowed[list(b"a1_$\xc3")])


def test_the_same_keywords_serve_as_names_as_in_sqlite():
    for keyword in KEYWORDS:
        for template in ("DROP VIEW main.{}", "SELECT 1 FROM t {} LIMIT 1"):
            text = template.format(keyword)
            assert SQL.holds(text.encode()) == (not syntax_error(text)), text


def test_sqlite_parses_nearly_all_that_is_derived():
    """The rest is newer than the SQLite at hand, or a keyword that could be a name where SQLite sees none."""
    deriver = Deriver(Format.of(SQL), Random(0))
    texts = [text for _ in range(400) if SQL.holds((text := deriver.derive("statement", 15)).encode())]
    assert len(texts) > 360
    assert sum(bool(syntax_error(text)) for text in texts) < len(texts) * 0.15


def test_both_parsers_give_names_their_roles():
    text = "CREATE TABLE u (n); SELECT abs(t.a) + 1 FROM t"
    for spans in (SQL.quick_parse(text), SQL.sure_parse(text)):
        found = {(symbol, text[start:end]) for symbol, start, end in spans}
        assert found >= {
            ("statement", "CREATE TABLE u (n)"),
            ("new_table_name", "u"),
            ("new_column_name", "n"),
            ("function_name", "abs"),
            ("table_name", "t"),
            ("column_name", "a"),
            ("expr", "abs(t.a) + 1"),
        }


def test_a_parse_that_lalr_misses_is_found():
    text = "SELECT max(a) over FROM t"
    assert SQL.quick_parse(text) is None
    assert ("column_alias", 14, 18) in SQL.spans(text)


def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    expected = Grammar.load("sql").spans("SELECT 1")
    table = max(tmp_path.glob("fuzzcars/grammars/*"), key=lambda path: path.stat().st_size)
    whole = table.read_bytes()
    table.write_bytes(whole[:100])
    assert Grammar.load("sql").spans("SELECT 1") == expected
    assert len(table.read_bytes()) > 100
