"""Learning, the model and fuzzing in one run."""

import shutil
import zlib
from pathlib import Path

import pytest

from fuzzcars.engines.atheris import AtherisEngine
from tests.learning import shop
from tests.learning.conftest import GRAMMAR


@pytest.fixture
def run_shop(cli, out):
    shutil.copy(shop.__file__, "shop.py")
    Path("shop.lark").write_text(GRAMMAR)
    Path("tests").mkdir()
    Path("tests/maths.shop").write_text("maths.halve(maths.double(3));")
    words = ["--target=shop.py:run", "--grammar=shop.lark", "--expect=Exception", "--seed=1", "--json"]
    words.append("--max-len=60")  # a longer text can fill the memory by repeating
    return lambda *more: cli("run", *words, "--out", out.root, *more)


def test_a_budget_harvests_learns_and_fuzzes_and_credits_each(run_shop, out, record):
    assert run_shop("--budget=5", "--jobs=1", "--method=random").code == 0
    efforts = record().fuzzings[-1].efforts
    assert efforts["harvested"].edges
    assert efforts["learned"].edges
    assert efforts["learned"].seconds
    assert efforts["fuzzing"].seconds
    assert "repeat" in out.learned.read_text()
    assert "its tests and docs" in out.report.read_text().lower()


def test_the_only_worker_keeps_its_core_until_it_has_run_the_corpus(fuzz, inputs, monkeypatch):
    Path("t.py").write_text("import time\ndef parse(data: bytes):\n    time.sleep(0.02 if data else 0)\n")
    spare, lent_early = AtherisEngine.spare, []

    def noting(engine, cores):
        if engine.tally.mutating_since is None:
            lent_early.append(cores)
        spare(engine, cores)

    monkeypatch.setattr(AtherisEngine, "spare", noting)
    fuzz("t.py:parse", inputs(*(b"%d" % number for number in range(60))), time=1)
    assert set(lent_early) == {0}


def test_no_learning_leaves_only_seeds_and_mutants(run_shop, out, record):
    assert run_shop("--time=1", "--count=2", "--method=random", "--no-learning").code == 0
    assert set(record().origins.values()) <= {"seeds", "fuzzing"}
    assert not out.learned.exists()


def test_the_model_writes_beside_the_fuzzing(run_shop, record):
    assert run_shop("--budget=30", "--jobs=2", "--language=Shopish").code == 0
    [seeding] = record().seedings
    assert seeding.ran_beside_fuzzing
    assert seeding.settings.language == "Shopish"
    assert seeding.cost.tokens
    assert record().fuzzings[-1].efforts["seeds"].seconds


@pytest.mark.parametrize("rival", ["--time=1", "--count=1"])
def test_a_budget_takes_the_place_of_time_and_count(run_shop, rival):
    result = run_shop("--budget=1", rival)
    assert result.code == 2
    assert "--budget takes the place of" in result.stderr


def test_a_hang_that_learning_meets_is_a_finding(cli, out):
    Path("slow.py").write_text("def parse(text: str):\n    while text == 'ponder(1)':\n        pass\n")
    Path("tests").mkdir()
    Path("tests/call.txt").write_text("ponder(1)")
    result = cli("fuzz", "--target=slow.py:parse", "--time=3", "--timeout=1", "--json", "--out", out.root)
    assert (result.code, result.kinds) == (1, ["timeout"])


SLOW_BUT_SOUND = """
import time, zlib
depth = 0
def parse(text: str):
    global depth
    assert depth == 0
    depth += 1
    try:
        time.sleep(0.7 * (zlib.crc32(text.encode()) == {key}))
    except {caught} as error:
        raise RuntimeError from error
    if "(" in text:
        text.split()
    depth -= 1
"""


@pytest.mark.parametrize("caught", ["OSError", "BaseException"])
def test_stopping_a_slow_trial_causes_no_finding(cli, out, caught):
    Path("slow.py").write_text(SLOW_BUT_SOUND.format(key=zlib.crc32(b"ponder(1)"), caught=caught))
    Path("tests").mkdir()
    Path("tests/call.txt").write_text("ponder(1)")
    result = cli("fuzz", "--target=slow.py:parse", "--time=3", "--json", "--out", out.root)
    assert (result.code, result.kinds) == (0, [])


def test_slow_trials_hide_no_hang_that_takes_their_edges(cli, out):
    lines = [f"wait({number})" for number in range(5)]
    Path("tests").mkdir()
    Path("tests/calls.txt").write_text("\n".join(lines))
    keys = [zlib.crc32(line.encode()) for line in lines]
    seconds = dict(zip(keys, [0.6, 0.6, 0.6, 0.6, 999], strict=True))
    Path("slow.py").write_text(
        "import time, zlib\n"
        "def parse(text: str):\n"
        f"    time.sleep({seconds}.get(zlib.crc32(text.encode()), 0))\n"
        "    if '(' in text:\n"
        "        text.split()\n"
    )
    words = ["--target=slow.py:parse", "--method=random", "--budget=9", "--jobs=1", "--timeout=1.5"]
    result = cli("run", *words, "--json", "--out", out.root)
    assert (result.code, result.kinds) == (1, ["timeout"])


def test_a_crash_that_needs_an_earlier_trial_is_saved_with_it(cli, out):
    Path("door.c").write_text(
        """
        #include <stdlib.h>
        static unsigned hash(const char *text, size_t size) {
          unsigned sum = 5381;
          while (size--) sum = sum * 33 + *text++;
          return sum;
        }
        int LLVMFuzzerTestOneInput(const char *data, size_t size) {
          static int is_open;
          is_open |= hash(data, size) == hash("open it now", 11);
          if (is_open & (hash(data, size) == hash("shut it now", 11))) abort();
          return 0;
        }
        """
    )
    Path("tests").mkdir()
    Path("tests/calls.txt").write_text("open it now\nshut it now\n")
    result = cli("fuzz", "--target=door.c", "--time=2", "--seed=1", "--json", "--out", out.root)
    assert [finding["status"] for finding in result.json["findings"]] == ["stateful"]


def test_a_run_says_that_it_cannot_use_learned_hints(run_shop, out):
    run_shop("--budget=0", "--method=random")
    out.learned.write_text("values.paht = ['1']")
    result = run_shop("--budget=0.5", "--jobs=1", "--method=random")
    assert "does not use learned.toml" in result.stderr
    assert "paht" in result.stderr


def test_a_crash_at_the_start_is_a_finding_though_the_tests_fit_a_bundled_format(cli, out):
    Path("early.c").write_text(
        "int LLVMFuzzerInitialize(int *argc, char ***argv) { return *(volatile int *)8; }\n"
        "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }\n"
    )
    Path("tests").mkdir()
    Path("tests/all.txt").write_text("".join(f'{{"n": [{n}]}}\n' for n in range(6)))
    result = cli("fuzz", "--target=early.c", "--time=1", "--json", "--out", out.root)
    assert (result.code, result.kinds) == (1, ["SEGV"])
