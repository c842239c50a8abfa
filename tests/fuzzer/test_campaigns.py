"""`fuzz` and `run` on targets without faults."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from fuzzcars.core.inputs import input_name
from fuzzcars.corpus.folder import exclusive_use
from fuzzcars.formats import Format
from fuzzcars.targets import processes


@pytest.mark.parametrize("name", ["clean", "planted.c"])
@pytest.mark.parametrize("mutator", ["grammar", "bytes"])
def test_a_clean_target_passes_and_only_the_chosen_mutator_runs(fuzz, planted, out, record, name, mutator):
    result = fuzz(planted(name), "--grammar", "json", "--no-examples", "--mutator", mutator, time=1)
    assert (result.code, result.json["findings"]) == (0, [])
    assert 0 < result.json["lines_covered"] < result.json["lines_total"]
    assert result.json["executions"] > 10
    assert (result.json["mutator_share"] > 0) == (mutator == "grammar")
    (sitting,) = record().fuzzings
    assert sitting.memory[-1].mebibytes > 0
    queue = {input_name(path.read_bytes()) for path in out.queue.iterdir()}
    assert queue == {*sitting.found_at, *record().origins}
    assert out.report.exists()
    assert not out.scratch.exists()


@pytest.mark.parametrize(("mutator", "shortens"), [("grammar", False), ("bytes", True)])
def test_only_byte_mutation_keeps_inputs_that_are_merely_shorter(fuzz, inputs, record, mutator, shortens):
    Path("odd.py").write_text("def parse(data):\n    if len(data) % 2:\n        return 1\n")
    folder = inputs(b"[1, 2, 3, 4, 5, 6, 7]", b"[1, 2, 3, 4, 5, 6, 78]")
    fuzz("odd.py:parse", folder, "--grammar", "json", "--no-examples", "--mutator", mutator)
    assert bool(record().fuzzings[0].found_at) == shortens


def test_a_bundled_c_target_is_fuzzed_and_measured(fuzz, record):
    result = fuzz("json-c", time=1)
    assert result.code == 0
    # Whether the learner finds anything in that second depends on the machine.
    origins = [step["origin"] for step in result.json["by_origin"]]
    assert [origin for origin in origins if origin not in ("harvested", "learned")] == ["examples", "fuzzing"]
    assert record().fuzzings[0].edges > 500


def test_coverage_adds_up_by_origin_and_over_the_sittings(fuzz, inputs, out, record):
    mine = inputs(b'{"mine": [1e5]}')
    fuzz("pyjson", mine, "--method", "random", "--count", 5, "--no-learning", command="run")
    fuzz("pyjson", "--no-learning")
    measurement, sittings = record().measurement, record().fuzzings
    steps = {step.origin: step for step in measurement.by_origin}
    assert list(steps) == ["examples", "user", "seeds", "fuzzing"]
    assert steps["examples"].inputs == len(Format.load("json").example_files)
    assert sum(step.inputs for step in steps.values()) == len(list(out.queue.iterdir()))
    assert measurement.over_time[0].totals == steps["seeds"].totals
    assert measurement.over_time[-1].totals == steps["fuzzing"].totals == measurement.coverage.totals
    assert measurement.over_time[-1].seconds == pytest.approx(sum(s.seconds for s in sittings), abs=0.01)
    lines = [point.totals.lines_covered for point in measurement.over_time]
    assert lines == sorted(lines)


def test_run_makes_only_the_missing_seeds_and_then_needs_no_model(
    fuzz, launch, planted, out, record, tmp_path
):
    for count in (3, 5):
        fuzz(
            planted("clean"),
            "--grammar",
            "json",
            "--method",
            "random",
            "--count",
            count,
            time=0,
            command="run",
        )
    assert [seeding.settings.count for seeding in record().seedings] == [3, 2]
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked" / "torch.py").write_text("raise SystemExit('torch was imported')")
    words = ("--target", planted("clean"), "--grammar", "json", "--out", out.root, "--time", 0.5)
    for command in (["run", "--count", 5], ["fuzz"]):
        process = launch(*command, *words, PYTHONPATH=f"{tmp_path / 'blocked'}:{Path(__file__).parents[2]}")
        stdout, stderr = process.communicate()
        assert process.returncode == 0, stderr
        assert re.search(r"Covered +[\d.]+% of lines", stdout)
        assert "\x1b" not in stderr  # without a terminal, progress is plain lines
    assert len(list(out.seeds.iterdir())) == 5


@pytest.mark.slow
def test_too_few_seeds_are_a_note_and_none_is_a_broken_run(fuzz, planted, tmp_path, out):
    words = ("--method", "random", "--prompt", "Any.", "--count", 5, "--grammar", tmp_path / "tiny.lark")
    (tmp_path / "tiny.lark").write_text('start: "[" | "]"\n')
    result = fuzz(planted("clean"), *words, command="run")
    assert result.code == 0
    assert "Going on with 2 of 5 seeds" in result.stderr

    words = ("--grammar", "json", "--prompt", "Write JSON.", "--token-budget", 1, "--rows", 1, "--count", 1)
    result = fuzz(planted("clean"), *words, "--out", tmp_path / "other", command="run")
    assert result.code == 3
    assert "No seed could be made" in result.stderr


def test_long_inputs_are_not_cut_silently(fuzz, inputs, record):
    Path("long.py").write_text(
        "def parse(data):\n    if data[:1] == b'x':\n        assert not data[9000:].endswith(b'end')\n"
    )
    folder = inputs(b"x" * 10_000 + b"end")
    cut = fuzz("long.py:parse", folder, "--max-len", 100)
    assert "only the first 100 bytes of 1 of the starting inputs" in cut.stderr
    assert cut.json["unchecked"][0] in cut.stderr
    assert cut.kinds == ["AssertionError"]  # measuring runs the whole input


def test_the_dictionary_of_a_target_is_used_as_people_save_it(fuzz):
    Path("words.dict").write_bytes(b'\xef\xbb\xbf# mine\r\nmagic="open\\x20sesame"\r\n')
    Path("door.py").write_text(
        "import zlib\ndef parse(data):\n    if len(data) > 3:\n"
        "        assert zlib.crc32(data[:11]) != zlib.crc32(b'open sesame')\n"
    )
    Path("target.toml").write_text('function = "door.py:parse"\ndictionaries = ["words.dict"]\n')
    assert fuzz("target.toml", "--max-len", 16, time=2).kinds == ["AssertionError"]

    Path("words.dict").write_text('"fine"\nunquoted\n')
    result = fuzz("target.toml")
    assert result.code == 2
    assert "words.dict, line 2" in result.stderr


@pytest.mark.parametrize(("name", "hint"), [("blind", "--measure"), ("always_fails", "--expect")])
def test_a_target_without_feedback_is_neither_a_finding_nor_a_pass(fuzz, planted, out, name, hint):
    result = fuzz(planted(name), time=1)
    assert result.code == 3
    assert "no coverage feedback" in result.stderr
    assert hint in result.stderr
    assert "This run proves nothing" in out.report.read_text()


def test_native_code_behind_a_python_wrapper_gives_no_feedback(fuzz):
    Path("wrapper.py").write_text(
        "import sqlite3\ndef run(text: str):\n    try:\n"
        "        sqlite3.connect(':memory:').execute('SELECT ' + text)\n"
        "    except (sqlite3.Error, ValueError):\n        pass\n"
    )
    result = fuzz("wrapper.py:run", time=1)
    assert result.code == 3
    assert "no coverage feedback" in result.stderr


_CHAIN = """
import contextlib, sqlite3
def connect(): return sqlite3.connect(":memory:")
def query(text): return "SELECT " + text
def execute(text):
    with contextlib.closing(connect()) as database:
        try:
            database.execute(query(text)).fetchall()
        except sqlite3.OperationalError:
            pass
        database.rollback()
def run(text: str):
    try:
        execute(text)
    except sqlite3.Error:
        pass
    except ValueError:
        pass
    connect().close()
"""


def test_calls_and_exception_handlers_are_no_feedback(fuzz):
    Path("chain.py").write_text(_CHAIN)
    result = fuzz("chain.py:run", time=1)
    assert result.code == 3
    assert "no coverage feedback" in result.stderr


@pytest.mark.parametrize("body", ["if len(data) > 2: return 1", "return data and 1", "for _ in data: pass"])
def test_one_real_branch_is_feedback_and_so_little_is_noted(fuzz, body):
    Path("tiny.py").write_text(f"def run(data):\n    {body}\n")
    result = fuzz("tiny.py:run")
    assert result.code == 0
    assert "the parser itself may give no feedback" in result.stderr


def test_a_campaigns_folder_stands_for_its_inputs_alone(fuzz, cli, planted, inputs, out):
    fuzz(planted("clean"), inputs(b"[", b"[]"), time=0)
    words = ("--target", planted("clean"), out.root, "--json")
    assert cli("cover", *words).json["inputs"] == 2
    assert cli("replay", *words).json["inputs"] == 2
    assert cli("minimize", *words).json["inputs_before"] == 2


def test_a_campaign_keeps_its_grammar_when_its_project_moves(cli, planted, tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/mine.lark").write_text('start: "[" /[0-9]+/ "magic]"\n')
    target, seeding = ("--target", planted("clean"), "--out", "out"), ("--method", "random", "--count")
    monkeypatch.chdir(tmp_path / "old")
    assert cli("seed", *target, *seeding, 1, "--grammar", "mine.lark").code == 0
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))

    assert cli("seed", *target, *seeding, 2, "--json").json["seeds"] == 1
    assert cli("fuzz", *target, "--time", 0.5, "--json").json["mutator_share"] > 0
    assert "magic]" in Path(cli("export", *target, "--json").json["dictionary"]).read_text()
    Path("mine.lark").unlink()
    result = cli("fuzz", *target, "--time", 0)
    assert (result.code, "mine.lark, is gone" in result.stderr) == (0, True)


def test_a_campaign_follows_its_targets_grammar_unless_it_was_given_another(fuzz, planted, record):
    def grammar_used(of_target, *words):
        Path("t.toml").write_text(f'function = "{planted("clean")}"\ngrammar = "{of_target}"\n')
        fuzz("t.toml", "--no-examples", *words, time=0)
        return record().grammar

    assert [grammar_used("json"), grammar_used("xml")] == ["json", "xml"]
    assert [grammar_used("xml", "--grammar=json"), grammar_used("xml")] == ["json", "json"]


@pytest.mark.parametrize("option", ["--sarif", "--junit", "--lcov", "--annotate", "--write-baseline"])
def test_a_result_that_cannot_be_written_is_refused_before_the_run(fuzz, planted, out, option):
    Path("file").touch()
    result = fuzz(planted("clean"), option, "file/below/result")
    assert result.code == 2
    assert "not a folder" in result.stderr
    assert not out.root.exists()


def test_text_that_the_terminal_cannot_encode_is_spelled_out(launch, inputs):
    Path("accent.py").write_text("def parse(text: str):\n    raise KeyError(text)\n")
    process = launch("replay", "--target=accent.py:parse", inputs("é".encode()), PYTHONIOENCODING="ascii")
    stdout, stderr = process.communicate()
    assert "Traceback" not in stderr
    assert r"KeyError: '\xe9'" in stdout


def test_a_target_that_cannot_be_imported_is_bad_input(fuzz, out):
    Path("broken.py").write_text("import no_such_module\n")
    result = fuzz("broken.py:parse")
    assert result.code == 2
    assert "no_such_module" in result.stderr
    assert not list(out.findings.glob("*"))


def test_a_worker_that_never_starts_is_no_finding(fuzz, out):
    Path("early.c").write_text(
        "#include <stdlib.h>\nint LLVMFuzzerInitialize(int *c, char ***v) {"
        " if (*c == 1 && **v) abort(); return 0; }\n"
        "int LLVMFuzzerTestOneInput(const char *data, size_t size) { return 0; }\n"
    )
    result = fuzz("early.c")
    assert result.code == 3
    assert "did not start" in result.stderr
    assert not list(out.findings.glob("*"))


def test_without_the_glue_atheris_skips_the_mutator_and_the_run_says_so(fuzz, planted, monkeypatch):
    environment = processes._native_environment
    monkeypatch.setattr(
        processes,
        "_native_environment",
        lambda glue, limits, plan: environment(glue, limits, plan and replace(plan, grammar=None)),
    )
    result = fuzz(planted("planted.c"), "--grammar", "json", "--no-examples", "--no-learning", time=1)
    assert result.code == 3
    assert "never calls the grammar mutator" in result.stderr


def test_a_folder_refuses_another_target_and_a_second_run(fuzz, planted, out):
    fuzz(planted("clean"), time=0)
    before = out.record.read_bytes()
    result = fuzz("pyjson")
    assert result.code == 2
    assert "holds a campaign of planted.clean" in result.stderr
    with exclusive_use(out):
        result = fuzz(planted("clean"))
    assert result.code == 2
    assert "Another fuzzcars command is working in" in result.stderr
    assert out.record.read_bytes() == before


@pytest.mark.parametrize(
    "words",
    [("--time", "soon"), ("--memory", "0"), ("--timeout", "0"), ("--baseline", "none.json"), ("nowhere",)],
)
def test_bad_options_are_refused_before_any_work(fuzz, planted, out, words):
    assert fuzz(planted("clean"), *words).code == 2
    assert not out.root.exists()


def test_a_continued_run_measures_only_what_is_new_and_loses_no_line(fuzz, inputs, out, record):
    def run(*words):
        Path("log/ran").write_text("")
        fuzz("t.py:parse", *words, "--allow-write", "log", time=0)
        return set(Path("log/ran").read_text().split()), record().measurement.coverage

    Path("log").mkdir()
    Path("t.py").write_text(
        "def parse(text: str):\n    print(text, file=open('log/ran', 'a'))\n"
        "    if text == 'a':\n        return 1\n    if text == 'b':\n        return 2\n"
    )
    assert run(inputs(b"a"))[0] == {"a"}
    ran, coverage = run(inputs(b"b", name="more"))
    assert (ran, coverage.totals.lines_covered) == ({"b"}, 5)
    assert run() == (set(), coverage)
    out.measured.write_bytes(b"damaged")
    assert run() == ({"a", "b"}, coverage)
    (out.queue / input_name(b"a")).unlink()
    assert run()[1].totals.lines_covered == 4


def test_a_damaged_scratch_folder_or_a_folder_in_the_queue_does_no_harm(fuzz, planted, out):
    fuzz(planted("clean"), time=0)
    for folder in (out.found / "sub", out.scratch / "finding", out.queue / "sub"):
        folder.mkdir(parents=True)
    (out.found / "abc").touch()
    assert fuzz(planted("clean")).code == 0


def test_no_line_of_a_finding_is_a_command_to_a_ci_system(cli, inputs):
    Path("t.py").write_text("def parse(text: str):\n    raise ValueError(text)\n")
    words = ("replay", "--target", "t.py:parse", inputs(b"::stop::\n  ::error::y ##[error]z ##vso[task]"))
    for result in (cli(*words), cli(*words, "--json")):
        assert "error" in result.stdout
        assert not re.search(r"(?m)^\s*::|##\w*\[", result.stdout + result.stderr)


def test_accents_in_a_target_toml_work_in_an_ascii_locale(launch):
    Path("café.py").write_text("def parse(data):\n    if data[:1] == b'a':\n        return 1\n")
    Path("t.toml").write_text('name = "thé"\nfunction = "café.py:parse"\n')
    process = launch("fuzz", "--target", "t.toml", "--time", 0.3, LC_ALL="C", PYTHONUTF8="0")
    _, stderr = process.communicate()
    assert process.returncode == 0, stderr
