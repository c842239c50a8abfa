import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

QUESTIONS = {
    "How many pets are there?": "SELECT count(*) FROM pets",
    "Show the name of all pets.": "SELECT name FROM pets",
}


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "données #1"
    (folder / "databases").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "databases" / "zoo.sqlite")) as connection:
        connection.executescript(
            'CREATE TABLE pets(id, name, "km/h (top)", age);'
            "INSERT INTO pets VALUES (1, 'Rex', 30, 3), (2, 'Ada', 40, 9)"
        )
    lines = [
        json.dumps({"db_id": "zoo", "question": text, "query": gold}) for text, gold in QUESTIONS.items()
    ]
    (folder / "dev.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    return folder


@pytest.fixture
def zoo(script, data):
    return script("text_to_sql").Database(data / "databases" / "zoo.sqlite")


def test_the_grammar_knows_only_the_databases_names(zoo):
    assert zoo.grammar.holds(b"select T1.Name, `km/h (top)` FROM pets AS T1 WHERE age > 3;")
    for query in b"SELECT colour FROM pets;", b"SELECT name FROM owners;", b"SELECT nameFROM pets;":
        assert not zoo.grammar.holds(query)


def test_order_counts_only_if_the_gold_query_asks_for_one(zoo):
    assert zoo.gives_same_rows("SELECT name FROM pets ORDER BY name", "SELECT name FROM pets")
    assert not zoo.gives_same_rows("SELECT name FROM pets", "SELECT name FROM pets ORDER BY name")
    assert not zoo.gives_same_rows("SELECT name FROM pets", "SELECT name FROM pets LIMIT 1")
    assert not zoo.gives_same_rows("SELECT nothing FROM pets", "SELECT name FROM pets WHERE 0")


def test_a_query_can_neither_write_nor_run_for_ever(script, zoo, monkeypatch):
    monkeypatch.setattr(script("text_to_sql"), "SECONDS_FOR_A_QUERY", 0.05)
    assert zoo.rows("DROP TABLE pets") is None
    assert zoo.rows("WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n) SELECT max(i) FROM n") is None
    assert zoo.rows("SELECT count(*) FROM pets") == [(2,)]


@pytest.mark.parametrize("missing", ["dev.jsonl", "databases/zoo.sqlite"])
def test_a_missing_file_is_named(script, data, missing):
    (data / missing).unlink()
    result = CliRunner().invoke(script("text_to_sql").main, ["--data", str(data)])
    assert result.exit_code == 2
    assert missing in result.stderr
    assert not (data / missing).exists()


def test_the_model_answers_an_easy_question(measure, data):
    methods = measure(
        "text_to_sql", "--methods cars,gcd --max-tokens 16 --temperature 0.3", "--data", str(data)
    )
    for result in methods.values():
        low, high = result["accuracy_interval"]
        assert result["questions"] == 2
        assert 0 < low < result["accuracy"] <= high
        assert result["attempts_per_query"] >= 1
