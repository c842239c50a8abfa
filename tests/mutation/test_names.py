import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import BUNDLED
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.names import Names

SCHEMA = (
    "CREATE TABLE orders(price DOUBLE PRECISION CHECK (price > 0)); create table Users(age, UNIQUE (age));"
)
HINTS = """
[unit]
rule = "statement"
end = ""
pattern = '[^;]*;'

[names]
places = ['let {new variable}', '{variable}']
pattern = '[a-z]\\w*'
kinds.variable = { otherwise = ["0"] }

[values]
NUMBER = ["4{digit}"]
digit = ["1", "2"]
"""


@pytest.fixture(scope="module")
def sql(load):
    return Names(load("sql"))


@pytest.mark.parametrize(
    ("fragment", "bound"),
    [
        ("SELECT x, abs(y), 'z' FROM users -- w", "SELECT age, abs(age), 'z' FROM users -- w"),
        ("UPDATE orders SET age = x", "UPDATE orders SET price = price"),
        ("SELECT q.x FROM orders", "SELECT orders.price FROM orders"),
        ("SELECT u.age AS n FROM users u ORDER BY n", "SELECT u.age AS n FROM users u ORDER BY n"),
        ("CREATE TABLE users(a INT, a)", "CREATE TABLE t1(a INT, c1)"),
        ("CREATE INDEX i ON users(x); DROP INDEX j", "CREATE INDEX i ON users(age); DROP INDEX i"),
        ("ALTER TABLE users ADD age TEXT", "ALTER TABLE users ADD c1 TEXT"),
        (
            "CREATE TRIGGER r UPDATE OF x ON users BEGIN SELECT new.y; END",
            "CREATE TRIGGER r UPDATE OF age ON users BEGIN SELECT new.age; END",
        ),
    ],
)
def test_sql_names_are_bound_to_the_schema(sql, fragment, bound):
    assert sql.rebind(fragment, SCHEMA, Random(0)) == bound


def test_columns_follow_the_table_chosen(sql):
    bound = {sql.rebind("SELECT x FROM y", SCHEMA, Random(seed)) for seed in range(20)}
    assert bound == {"SELECT price FROM orders", "SELECT age FROM users"}


def test_unknown_names_outside_the_change_stay(sql):
    bound = sql.rebind_unit("SELECT x, y FROM users", sql.units(SCHEMA), Random(0), range(7, 8))
    assert bound == "SELECT age, y FROM users"


def test_xml_tags_match_and_entities_are_declared(load):
    names = Names(load("xml"))
    document = '<!DOCTYPE {}[<!ENTITY e "v">]><a><b/><!-- <c> --><d k="&{};">&lt;</{}></{}>'
    assert names.rebind(document.format(*"axyz"), "", Random(0)) == document.format(*"aeda")


def test_a_trigger_and_a_quoted_semicolon_stay_in_one_unit(sql):
    units = ["SELECT ';' -- ;\n;", " CREATE TRIGGER r DELETE ON t BEGIN SELECT 1; SELECT 2; END;", " VACUUM"]
    assert sql.units("".join(units)) == units


@given(st.text("a;'\"-/* \n"))
def test_units_join_to_the_text(sql, text):
    assert "".join(sql.units(text)) == text


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_users_hints_bind_names_and_supply_values(with_hints, saved):
    format = with_hints(HINTS, **saved)
    assert (
        Names(format).rebind("print a; let b = 1; print c;", "", Random(0)) == "print 0; let b = 1; print b;"
    )
    deriver = Deriver(format, Random(0))
    assert sum(deriver.derive("NUMBER") in ("41", "42") for _ in range(100)) > 75


def test_the_documented_hints_load(with_hints):
    example = re.search(r"```toml\n(.*?)```", (BUNDLED / "docs/mutation.md").read_text(), re.DOTALL)[1]
    assert Names(with_hints(example)).rebind("print c;", "let a = 1;", Random(0)) == "print a;"


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ("values = 1", "Expected `object`"),
        ("[value]", "unknown field `value`"),
        ("[values", "line 1|end of document"),
        ("byte_share = 2", "byte_share"),
        ("values.NUMBER = []", "length >= 1"),
        ("values.NUMBR = ['1']", "Did you mean NUMBER"),
        ("values.NUMBER = ['{digits}']", "'digits'"),
        ("values = { NUMBER = ['{loop}'], loop = ['1{loop}'] }", "loop has no text"),
        ("shares.NUMBER = 0.5", "no list of values named 'NUMBER'"),
        ("fixed = ['atoms']", "Did you mean atom"),
        ("names.places = ['(']", "regex '\\(' is wrong"),
        ("names.pattern = '['", "is wrong"),
        ("names.places = ['{variable}']", "no kind of name named 'variable'"),
        ("names = { places = ['{nwe v}'], kinds.v = {} }", "no verb named 'nwe'"),
        ("names.kinds.v.owner = 'w'", "no kind of name named 'w'"),
        ("unit = { rule = 'statement', end = ';', pattern = '(a)' }", "capturing group"),
        ("unit = { rule = 'line', end = ';', pattern = 'a' }", "named 'line'"),
    ],
)
def test_wrong_hints_are_explained(with_hints, hints, message):
    with pytest.raises(InputError, match=message) as refusal:
        Deriver(with_hints(hints), Random(0))
    assert "calc" in refusal.value.cause
