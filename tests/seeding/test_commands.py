"""`fuzzcars seed` and `fuzzcars sample`, on the real model."""

import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from fuzzcars import Grammar, Model
from fuzzcars.cli import main
from fuzzcars.core.records.seeding import DEFAULT_REVISION, PRECISIONS
from fuzzcars.core.target import load_target
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.formats import Format
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.seeding.seeder import _target_check
from fuzzcars.targets.builds import prepare

COLOURS = 'start: COLOUR ("," COLOUR)~0..2\nCOLOUR: "red" | "green" | "blue"\n'


@pytest.fixture
def fuzzcars(model, monkeypatch, tmp_path):
    monkeypatch.setattr(Model, "load", lambda *_: model)
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def seeds(folder):
    return {path.name: path.read_bytes().decode() for path in Path(folder, "seeds").iterdir()}


def test_sql_seeds_run_and_their_record_spells_them_out(fuzzcars):
    result = fuzzcars("seed", "--target", "sqlite", "--count", 2, "--seed", 1, "--json")
    cost = json.loads(result.stdout)
    assert cost["tokens"] > cost["attempts"] > cost["accepted"] > 2
    written = seeds("corpus/sqlite")
    (record,) = json.loads(Path("corpus/sqlite/run.json").read_text())["seedings"]
    assert record["model_revision"] == DEFAULT_REVISION
    assert record["precision"] in PRECISIONS
    assert len(written) == len(record["seeds"]) == 2
    for seed in record["seeds"]:
        sqlite3.connect(":memory:").executescript(written[seed["name"]])
        statements = [part["opener"] + part["completion"] for part in seed["parts"]]
        assert written[seed["name"]] == seed["setup"] + "\n".join(statements)
        assert all(seed["setup"] in record["prompts"][part["prompt"]]["lead_in"] for part in seed["parts"])


@pytest.mark.slow
def test_xml_seeds_are_well_formed(fuzzcars):
    assert fuzzcars("seed", "--grammar", "xml", "--count", 3, "--seed", 1, "--max-tokens", 40).exit_code == 0
    assert len([ElementTree.fromstring(text.encode()) for text in seeds("corpus/xml").values()]) == 3


def test_seeding_again_adds_only_what_is_missing(fuzzcars):
    options = "seed", "--grammar", "json", "--seed", 1, "--method", "random", "--count"
    fuzzcars(*options, 20)
    first = seeds("corpus/json")
    fuzzcars(*options, 30)
    assert first.items() < seeds("corpus/json").items()
    assert len(seeds("corpus/json")) == 30


@pytest.mark.parametrize("method", [pytest.param("cars", marks=pytest.mark.slow), "random"])
def test_the_same_random_seed_gives_the_same_seeds_in_another_process(method, tmp_path):
    command = f"-m fuzzcars seed --target pyjson --count 2 --max-tokens 16 --rows 12 --method {method}"
    for out in "12":
        words = [sys.executable, *command.split(), "--seed", "7", "--out", tmp_path / out]
        subprocess.run(words, check=True, env=os.environ | {"PYTHONHASHSEED": out})
    assert seeds(tmp_path / "1") == seeds(tmp_path / "2")


def test_random_seeds_need_no_torch(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from fuzzcars.cli import main; main()"
    command = ["seed", "--grammar", "sql", "--method", "random", "--count", "5", "--out"]
    subprocess.run([sys.executable, "-c", program, *command, tmp_path], check=True)
    assert [Grammar.load("sql").holds(text.encode()) for text in seeds(tmp_path).values()] == [True] * 5


def test_a_users_grammar_needs_no_prompt(fuzzcars):
    Path("colours.lark").write_text(COLOURS)
    assert fuzzcars("seed", "--grammar", "colours.lark", "--count", 6, "--seed", 1).exit_code == 0
    written = seeds("corpus/colours").values()
    assert len(written) == 6
    assert {word for text in written for word in text.split(",")} <= {"red", "green", "blue"}


@pytest.mark.parametrize("how", [["--method", "random"], ["--prompt", "Say yes or no."], []])
def test_a_language_that_is_used_up_keeps_its_seeds_and_exits_3(fuzzcars, how):
    Path("answer.lark").write_text('start: "yes" | "no"')
    result = fuzzcars("seed", "--grammar", "answer.lark", "--count", 3, "--seed", 1, *how)
    assert result.exit_code == 3
    assert "1 of 3 seeds are missing" in result.stderr
    assert sorted(seeds("corpus/answer").values()) == ["no", "yes"]


def test_a_prompt_file_as_windows_saves_it_gives_the_same_samples(fuzzcars):
    Path("colours.lark").write_text(COLOURS)
    Path("mý prompt.txt").write_bytes(b"\xef\xbb\xbfName colours.\r\nUse commas.\r\n")
    options = "sample", "--grammar", "colours.lark", "--count", 8, "--seed", 1
    typed = fuzzcars(*options, "--prompt", "Name colours.\nUse commas.").stdout
    assert fuzzcars(*options, "--prompt-file", "mý prompt.txt").stdout == typed
    lines = list(map(json.loads, typed.splitlines()))
    assert [list(line) for line in lines] == [["text", "logprob"]] * 8


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sample --grammar json", "needs a prompt"),
        ("sample --grammar jsno --prompt x", "Did you mean json?"),
        ("sample --grammar json --prompt x --model no/such/model", "Cannot load the model"),
        ("sample --grammar json --prompt x --device abacus", "Cannot use the device"),
        ("sample --grammar json --prompt-file missing.txt", "Cannot read missing.txt"),
        ("seed", "Seeds need a grammar"),
        ("seed --grammar json --prompt caf\udce9", "not UTF-8"),
    ],
)
def test_mistakes_are_named(words, message):
    result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert result.exit_code == 2
    assert message in result.stderr


def test_help_imports_nothing_heavy():
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'numpy', 'lark', 'scipy', 'matplotlib']));"
        "from fuzzcars.cli import main; main(['--help'])"
    )
    assert "compare" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout


def test_sql_that_only_other_builds_of_sqlite_know_is_refused():
    catalogue = Catalogue.load(Format.load("sql"), use_examples=False)
    with CoverageTracer(prepare(load_target("sqlite"))) as tracer:
        check = _target_check(catalogue, tracer)("CREATE TABLE t(a);")
        assert check.complete("DELETE FROM t;")
        assert not check.complete("DELETE FROM t LIMIT 1;")


def test_seeding_for_a_target_works_without_clang_and_names_the_fix(fuzzcars, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = fuzzcars("seed", "--target", "sqlite", "--method", "random", "--count", 3)
    assert result.exit_code == 0
    assert "apt-get install clang" in result.stderr
    assert (
        len([sqlite3.connect(":memory:").executescript(text) for text in seeds("corpus/sqlite").values()])
        == 3
    )
