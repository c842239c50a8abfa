"""A finding is `fixed` only where that has been shown."""

import json
from pathlib import Path

import pytest

PARSER = """
import os, zlib
state = []
def parse(data: bytes):
    for byte in data[:4]:
        if byte == 40:
            pass
    key = zlib.crc32(data)  # by a hash, so that fuzzing finds no fault that a test did not ask for
    if key == zlib.crc32(b"set up"):
        state.append(data)
    if key == zlib.crc32(b"then this one") and {}:
        {}
"""
LEAKY = """
#include <stdlib.h>
static void *volatile kept;
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (size == 13) kept = malloc(8), kept = 0;
  return 0;
}
"""


@pytest.fixture
def run(fuzz, inputs, record):
    folder = inputs(b"set up", b"then this one")

    def run(condition, *words, fault="raise KeyError('planted')", time=0):
        Path("mine.py").write_text(PARSER.format(condition, fault))
        code = fuzz("mine.py:parse", folder, *words, time=time).code
        return code, [finding.status for finding in record().findings]

    return run


def test_a_flaky_crash_stays_red_through_other_edits_until_it_is_gone(run):
    def sometimes(edit):
        return run("os.urandom(1)[0] < 100", fault=f"raise KeyError\n# edit {edit}")

    assert any(sometimes(edit)[0] for edit in range(40))
    results = [sometimes(edit) for edit in range(40, 44)]
    assert {code for code, _ in results} == {1}
    assert results[-1] == (1, ["flaky"])
    assert run("False") == (0, ["fixed"])


def test_a_fault_that_went_away_without_a_change_of_code_is_not_fixed(run, cli, out, record):
    condition = "os.path.exists('weather')"
    Path("weather").touch()
    assert run(condition) == (1, ["new"])
    Path("weather").unlink()
    assert [run(condition), run(condition)] == [(1, ["flaky"])] * 2
    assert "has not changed" in record().findings[0].remark
    assert cli("replay", "--target", "mine.py:parse", out.findings).code == 1
    assert run(condition, "--write-baseline", "known.json") == (0, ["baseline"])
    assert run("False") == (0, ["fixed"])


@pytest.mark.parametrize("fault", ["raise KeyError", "os.abort()"])
@pytest.mark.parametrize("time", [0, 0.5])
def test_a_crash_that_needs_earlier_inputs_is_saved_with_them(run, cli, out, record, fault, time):
    assert run("state", fault=fault, time=time) == (1, ["stateful"])
    (finding,) = record().findings
    assert json.loads((out.findings / finding.id / "earlier.json").read_text()) == ["set up"]
    replay = ("replay", "--target", "mine.py:parse", out.findings / finding.id / "input")
    assert cli(*replay).code == 1
    assert run("state", fault=f"{fault}\n# an edit") == (1, ["stateful"])
    assert run("False") == (0, ["fixed"])
    assert cli(*replay).code == 0


def test_a_crash_that_was_seen_only_once_is_never_called_fixed(run):
    once = "not os.path.exists('seen/it') and open('seen/it', 'w')"
    Path("seen").mkdir()
    assert run(once, "--allow-write", "seen", time=0.5) == (1, ["flaky"])
    assert run("False") == (1, ["unchecked"])


def test_an_exception_that_is_now_expected_is_not_fixed(run):
    assert run("True") == (1, ["new"])
    assert run("True", "--expect", "KeyError:another message") == (1, ["new"])
    assert run("True", "--expect", "KeyError:planted") == (0, ["expected"])
    assert run("True") == (1, ["new"])


def test_a_hang_that_a_wider_limit_allows_is_not_fixed(run):
    slow = {"fault": "__import__('time').sleep(0.6)"}
    assert run("True", "--timeout", 0.2, **slow) == (1, ["new"])
    assert run("True", **slow) == (0, ["expected"])


def test_a_leak_that_cannot_be_checked_stays_red_and_every_report_says_why(fuzz, launch, inputs, out, record):
    Path("leaky.c").write_text(LEAKY)
    assert fuzz("leaky.c", inputs(b"then this one"), time=0).kinds == ["memory-leak"]
    assert fuzz("leaky.c", "--sanitizers", "undefined", time=0).code == 1
    assert record().findings[0].status == "unchecked"

    Path("leaky.c").write_text(f"{LEAKY}// an edit\n")
    words = ("--target", "leaky.c", "--out", out.root, "--time", 0, "--sarif", "sarif", "--junit", "junit")
    process = launch("fuzz", *words, without=["ptrace"])
    stdout, _ = process.communicate()
    assert (process.returncode, record().findings[0].status) == (1, "unchecked")
    for report in (stdout, *(Path(path).read_text() for path in (out.record, out.report, "sarif", "junit"))):
        assert "Leaks were not checked" in report
