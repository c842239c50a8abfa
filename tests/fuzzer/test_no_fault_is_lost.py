"""Whichever stage meets a fault, it is a finding."""

import subprocess
import sys
from pathlib import Path

import pytest

BRANCHES = "def work(data):\n    for byte in data[:4]:\n        if byte == 40:\n            pass\n"
HARNESS = """
#include <pthread.h>
#include <stdlib.h>
static void *volatile kept, *volatile slots[256];
static volatile int sink;
%s
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  if (size > 5 && data[4] == 3) sink = 1;
  %s
  return 0;
}
"""


def harness(body, before=""):
    Path("h.c").write_text(HARNESS % (before, body))
    return "h.c"


@pytest.mark.parametrize(
    "start",
    [
        "thread = threading.Thread(target=fail, args=[data]); thread.start(); thread.join()",
        "threading.Timer(0.01, fail, [data]).start() if data == b'!' else None",
        "Dropped(data)",
    ],
)
def test_an_exception_that_no_caller_gets_is_a_finding(cli, fuzz, inputs, start):
    Path("t.py").write_text(
        f"import threading\n{BRANCHES}def fail(data):\n    assert data != b'!'\n"
        "class Dropped(bytes):\n    def __del__(self):\n        fail(self)\n"
        f"def parse(data: bytes):\n    work(data)\n    {start}\n"
    )
    assert cli("replay", "--json", "--target", "t.py:parse", inputs(b"!")).kinds == ["AssertionError"]
    assert fuzz("t.py:parse", inputs(b"!")).kinds == ["AssertionError"]


@pytest.mark.parametrize("language", ["python", "c"])
def test_a_queued_input_that_an_edit_breaks_is_a_finding_without_fuzzing(fuzz, inputs, out, language):
    def target(faulty):
        if language == "c":
            return harness(f"if (size == 9) sink = data[size - 1 + {faulty}];")
        Path("t.py").write_text(
            f"def parse(data: bytes):\n    if len(data) == 9:\n        data[8 + {faulty}]\n"
        )
        return "t.py:parse"

    assert fuzz(target(0), inputs(b"123456789"), time=0).code == 0
    assert fuzz(target(1), time=0).code == 1
    assert not list(out.queue.iterdir())


def test_a_crash_of_the_coverage_build_alone_is_a_finding(fuzz, inputs, record):
    target = harness("\n#ifndef __OPTIMIZE__\n  if (size == 9) abort();\n#endif")
    assert fuzz(target, inputs(b"123456789"), time=0).code == 1
    (finding,) = record().findings
    assert (finding.fault.title, finding.status) == ("abort in LLVMFuzzerTestOneInput", "flaky")


def test_a_fault_that_minimising_meets_is_a_finding_and_the_report_fits_its_input(fuzz, inputs, record):
    Path("t.py").write_text(
        "def parse(data: bytes):\n    if b'x' in data:\n        raise KeyError(data)\n"
        "    assert data != b'ab'\n"
    )
    assert fuzz("t.py:parse", inputs(b"xxab"), time=0).kinds == ["AssertionError", "KeyError"]
    first = next(finding for finding in record().findings if finding.fault.signature.kind == "KeyError")
    assert (first.preview, first.fault.message) == ("x", "b'x'")


def test_a_fault_that_seeding_meets_is_a_finding(cli, out):
    Path("t.py").write_text("def parse(data: bytes):\n    assert data[:1] != b'['\n")
    cli("seed", "--target", "t.py:parse", "--grammar=json", "--method=random", "--count=1", "--out", out.root)
    assert [path.name.partition("-")[0] for path in out.findings.iterdir()] == ["AssertionError"]


@pytest.mark.parametrize("time", [0, 0.5])
def test_a_memory_error_while_the_target_starts_is_a_finding(fuzz, inputs, record, time):
    start = "int LLVMFuzzerInitialize(void) { kept = malloc(4); return sink = ((char *)kept)[4]; }"
    assert fuzz(harness("", start), inputs(b"a"), time=time).kinds == ["heap-buffer-overflow"]
    assert record().findings[0].origin == "starting up"


def test_a_leak_that_adds_no_coverage_is_found(fuzz, inputs):
    repeated_key = (
        "if (size < 2) return 0;\n  slots[data[0]] = malloc(8);\n  slots[data[1]] = malloc(8);\n"
        "  for (int i = 0; i < 2; i++) free(slots[data[i]]), slots[data[i]] = 0;"
    )
    assert fuzz(harness(repeated_key), inputs(b"ab"), time=1.5).kinds == ["memory-leak"]


def test_every_fault_of_one_input_counts(cli, inputs):
    target = harness(
        "if (!size) return 0;\n  kept = malloc(8);\n  kept = malloc(9);\n"
        "  void **ring = kept = malloc(8);\n  *ring = ring;\n  kept = 0;\n  sink = 2147483647;\n  sink += 1;"
    )
    result = cli("replay", "--json", "--target", target, inputs(b"a"))
    assert result.kinds == ["memory-leak"] * 3 + ["signed-integer-overflow"]
    assert cli("replay", "--target", target, inputs(b"a"), "--sanitizers", "none").code == 0


def test_a_leak_that_takes_two_inputs_is_saved_with_both(fuzz, inputs, record):
    assert fuzz(harness("if (size == 1) kept = malloc(8);"), inputs(b"a", b"b", b"cc"), time=0).code == 1
    assert [(finding.status, finding.earlier_inputs) for finding in record().findings] == [("stateful", 1)]


@pytest.mark.parametrize(("condition", "kinds"), [("!once++", []), ("1", ["memory-leak"])])
def test_a_leak_of_starting_up_is_no_inputs_but_that_of_every_call_is(fuzz, inputs, condition, kinds):
    target = harness(f"static long once;\n  if ({condition}) kept = malloc(8), kept = 0;")
    result = fuzz(target, inputs(b"a"))
    assert (result.code, result.kinds) == (len(kinds), kinds)
    assert any("as it starts" in sentence for sentence in result.json["unchecked"]) == (not kinds)


def test_a_cache_is_no_leak(fuzz, inputs):
    cache = "static __thread void *volatile last;\n  free(last), last = malloc(size + 1);"
    assert fuzz(harness(cache), inputs(b"a"), time=1).code == 0


def test_a_slow_input_is_not_taken_for_a_repeat_of_a_hang(fuzz, inputs):
    Path("t.py").write_text(
        "import time\ndef later():\n    time.sleep(0.2)\n    raise KeyError\n"
        "def parse(data: bytes):\n    while data == b'a':\n        pass\n"
        "    if data == b'slow':\n        later()\n"
    )
    result = fuzz("t.py:parse", inputs(b"a", b"slow"), "--timeout", 0.5, time=1.5)
    assert result.kinds == ["KeyError", "timeout"]
    assert "KeyError in later" in result.stderr.partition("Checking")[0]


def test_a_crash_whose_report_outlasts_the_timeout_is_no_hang(cli, inputs):
    target = harness(
        "__sanitizer_set_death_callback(linger); if (size == 1) sink = data[size];",
        "#include <unistd.h>\nvoid __sanitizer_set_death_callback(void (*)(void));\n"
        "static void linger(void) { sleep(1); }",
    )
    result = cli("replay", "--json", "--target", target, inputs(b"!"), "--timeout", 0.5)
    assert result.kinds == ["heap-buffer-overflow"]


def test_a_minimised_recursion_overflows_in_a_plain_script_too(fuzz, inputs, out):
    Path("t.py").write_text("def parse(data: bytes):\n    if data[:1] == b'[':\n        parse(data[1:])\n")
    assert fuzz("t.py:parse", inputs(b"[" * 1300), time=0).kinds == ["stack-overflow"]
    (smallest,) = out.findings.glob("*/minimized")
    assert smallest.stat().st_size < 1300
    script = f"import t; t.parse(open({str(smallest)!r}, 'rb').read())"
    assert (
        "RecursionError"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )
