"""What `export` writes, as other fuzzers read it."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest


@pytest.fixture
def export(project, cli):
    project(
        {
            "h.c": """\
                #include <stdlib.h>
                int LLVMFuzzerTestOneInput(const char *data, size_t size) {
                  if (size == 5 && data[0] == 'c' && data[4] == 'h') abort();
                  return 0;
                }
                """,
            "t.toml": 'harness = "h.c"\ngrammar = "json"\nseeds = ["mine"]\ndictionaries = ["words"]',
            "words": '# mine\nmagic="\\x00M"\n',
            "mine/one": "1",
            "corpus/t/seeds/same.json": "1",
            "corpus/t/seeds/fails": "crash",
            "corpus/t/queue/found": "[]",
        }
    )
    return lambda: json.loads(cli("export", "--target", "t.toml", "--no-examples", "--json").stdout)


def test_the_corpus_holds_each_passing_input_once(export):
    result = export()
    corpus = {path.name: path.read_bytes() for path in Path(result["corpus"]).iterdir()}
    assert (sorted(corpus.values()), result["failing"]) == ([b"1", b"[]"], 1)
    assert result["seed_corpus_zip"].endswith("export/t_seed_corpus.zip")
    with zipfile.ZipFile(result["seed_corpus_zip"]) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == corpus
    assert {'"true"', 'magic="\\x00M"'} <= set(Path(result["dictionary"]).read_text().splitlines())


def test_another_fuzzers_finds_outlive_the_next_export(export):
    theirs = Path(export()["corpus"], "theirs")
    theirs.write_text("2")
    export()
    assert theirs.read_text() == "2"


def test_libfuzzer_reads_it(export):
    result = export()
    command = [result["libfuzzer"], "-runs=0", f"-dict={result['dictionary']}", result["corpus"]]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert f"Dictionary: {len(Path(result['dictionary']).read_text().splitlines())} entries" in log
    assert "seed corpus: files: 2" in log


@pytest.mark.skipif(not shutil.which("afl-fuzz"), reason="AFL++ is not installed")
def test_afl_reads_it(export):
    result = export()
    subprocess.run(["afl-clang-fast", "-fsanitize=fuzzer", "h.c", "-o", "afl"], check=True)
    leniency = ("SKIP_CPUFREQ", "NO_AFFINITY", "NO_UI", "I_DONT_CARE_ABOUT_MISSING_CRASHES")
    log = subprocess.run(
        ["afl-fuzz", "-i", result["corpus"], "-x", result["dictionary"], "-o", "out", "-E", "10", "./afl"],
        env=os.environ | {f"AFL_{name}": "1" for name in leniency},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert "Loaded a total of 2 seeds" in log
    assert f"Loaded a total of {len(Path(result['dictionary']).read_text().splitlines())} extras" in log


def test_nothing_to_export_is_exit_2(c_project, cli):
    result = cli("export", "--target", "harness.c")
    assert result.exit_code == 2
    assert "no inputs" in result.stderr
