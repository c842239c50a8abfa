"""The files under seeds/ keep the promises of seeds/README.md."""

import sqlite3
from contextlib import closing

import pytest

from fuzzcars.core.files import BUNDLED
from fuzzcars.core.formats import format_names
from fuzzcars.core.target import load_target
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.targets.builds import prepare

SETUPS = sorted((BUNDLED / "seeds/sql/setups").iterdir())
COLUMNS = {
    "users": ["id", "name", "age", "score"],
    "orders": ["id", "user_id", "item", "price", "day"],
    "notes": ["id", "body", "data"],
}


@pytest.fixture(scope="module", params=format_names())
def grammar(request):
    return Grammar.load(request.param)


@pytest.fixture(scope="module")
def catalogue(grammar):
    return Catalogue.load(Format.of(grammar), use_examples=True)


def refused(target, files):
    with CoverageTracer(prepare(load_target(target))) as replayer:
        return [file.name for file in files if not replayer.trace(file.read_bytes()).accepted]


def test_the_grammar_holds_every_example_and_setup(grammar):
    files = Format.load(grammar.source).example_files + (SETUPS if grammar.name == "sql" else [])
    assert files
    assert [file.name for file in files if not grammar.holds(file.read_bytes())] == []


def test_examples_are_short_and_distinct(catalogue):
    assert [text for text in catalogue.examples if len(text.encode()) > 1500] == []
    assert len(set(catalogue.examples)) == len(catalogue.examples)


def test_every_opener_can_be_continued(grammar, catalogue):
    def is_viable(opener):
        return grammar.matcher().advance(opener.encode()) and grammar.check.prefix(opener)

    assert [opener for opener in catalogue.openers if not is_viable(opener)] == []


def test_openers_are_short_distinct_and_end_in_no_space(catalogue):
    # A model's tokens start with their space, so one at the end would force an unlikely spelling.
    assert [opener for opener in catalogue.openers if len(opener) > 120 or opener != opener.strip()] == []
    assert len(set(catalogue.openers)) == len(catalogue.openers)


def test_sql_examples_are_a_comment_and_then_one_statement_a_line():
    for file in Format.load("sql").example_files:
        comment, *statements = file.read_text("utf-8").splitlines()
        assert comment.startswith("-- "), file.name
        assert all(map(sqlite3.complete_statement, statements)), file.name


@pytest.mark.parametrize("setup", SETUPS, ids=lambda path: path.stem)
def test_every_setup_fills_the_same_tables(setup):
    assert setup.stat().st_size <= 550
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(setup.read_text("utf-8"))
        for table, columns in COLUMNS.items():
            assert [column[1] for column in database.execute(f"PRAGMA table_info({table})")] == columns
            assert database.execute(f"SELECT * FROM {table}").fetchone()


def test_sqlite_refuses_the_error_examples_and_no_others():
    files = Format.load("sql").example_files
    assert refused("sqlite", files + SETUPS) == [file.name for file in files if file.match("error-*")]


def test_libxml2_finds_every_example_well_formed():
    assert refused("libxml2", Format.load("xml").example_files) == []


def test_xmlschema_refuses_the_invalid_libraries_and_schemas_and_no_others():
    files = [
        file for file in Format.load("xml").example_files if file.name.startswith(("library-", "schema-"))
    ]
    assert refused("xmlschema", files) == [file.name for file in files if "-invalid-" in file.name]


def test_pyjson_reads_every_example():
    assert refused("pyjson", Format.load("json").example_files) == []
