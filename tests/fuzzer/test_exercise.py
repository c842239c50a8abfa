"""A run that did not exercise its target is broken, and one that exercised a sound target is green."""

import subprocess
from pathlib import Path

import pytest

WORK = "def work(data):\n    for byte in data[:4]:\n        if byte == 40:\n            pass\n"
FAULTY = "if data[:1] == b'!':\n        raise KeyError\n"


@pytest.mark.parametrize(
    "source",
    [
        f"async def parse(data):\n    await asyncio.sleep(0)\n    {FAULTY}",
        f"async def inner(data):\n    {FAULTY}def parse(data: bytes):\n    return inner(data)\n",
        f"def parse(data):\n    yield 1\n    {FAULTY}",
        f"async def parse(data):\n    yield 1\n    {FAULTY}",
    ],
)
def test_a_coroutine_is_awaited_and_a_generator_is_drained(fuzz, inputs, source):
    Path("t.py").write_text(f"import asyncio\n{source}")
    assert fuzz("t.py:parse", inputs(b"!", b"a")).kinds == ["KeyError"]


def test_a_coroutine_that_the_target_drops_is_named(fuzz):
    Path("t.py").write_text(
        f"{WORK}async def inner(data):\n    {FAULTY}def parse(data):\n    work(data)\n    inner(data)\n"
    )
    result = fuzz("t.py:parse")
    assert (result.code, "never awaited" in result.stderr) == (3, True)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("for each in value:\n        if each == '[':\n            pass", "str"),
        ("value.split(',')", "str"),
        ("helper(value)", "str"),
        ("value.encode() == b'x'", "str"),
        ("if value == 'magic':\n        pass", "str"),
        ("for each in value:\n        if each == 91:\n            pass", "bytes"),
        ("if value.decode('latin-1') == 'magic':\n        pass", "bytes"),
        ("len(value)", "bytes"),
    ],
)
def test_a_function_without_annotations_gets_what_its_code_wants(cli, inputs, body, wanted):
    Path("t.py").write_text(
        "import re\ndef helper(value):\n    re.match('a', value)\n"
        f"def parse(value):\n    {body}\n"
        "    if len(value) == 99:\n        raise KeyError(type(value).__name__)\n"
    )
    (finding,) = cli("replay", "--json", "--target", "t.py:parse", inputs(b"a" * 99)).json["findings"]
    assert finding["fault"]["message"] == repr(wanted)


def test_a_c_accelerator_is_named(fuzz, record):
    result = fuzz("json:loads", "--expect", "ValueError", "--expect", "RecursionError", "--grammar", "json")
    assert (result.code, "C accelerator or extension (_json)" in result.stderr) == (3, True)
    assert "_json" in record().broken


@pytest.mark.parametrize(("flags", "code"), [([], 3), (["-fsanitize=fuzzer-no-link"], 1)])
@pytest.mark.parametrize("link", ['"liblib.a"', '"-L.", "-llib"'])
def test_a_library_without_instrumentation_is_named(fuzz, inputs, flags, code, link):
    Path("lib.c").write_text("int parse(const char *d, long n) { return n && d[0] == '<' && FAULT; }")
    Path("h.c").write_text(
        "int parse(const char *, long);\n"
        "volatile int sink;\nint LLVMFuzzerTestOneInput(const char *d, long n) {\n"
        "  if (n % 2) sink = 1;\n  sink = parse(d, n);\n  return 0;\n}\n"
    )
    fault = "-DFAULT=*(int *)n" if flags else "-DFAULT=d[n]"  # only a sanitizer would see the second
    subprocess.run(["clang", "-g", fault, "-fPIC", *flags, "-c", "lib.c"], check=True)
    subprocess.run(["ar", "rc", "liblib.a", "lib.o"], check=True)
    Path("t.toml").write_text(f'harness = "h.c"\nlink = [{link}]\n')
    result = fuzz("t.toml", inputs(b"<"))
    assert (result.code, "liblib.a is linked without" in result.stderr) == (code, code == 3)


def test_a_run_that_made_no_mutant_is_broken(fuzz, inputs):
    Path("t.py").write_text(
        f"import time\n{WORK}def parse(data: bytes):\n    time.sleep(0.03)\n    work(data)\n"
    )
    result = fuzz("t.py:parse", inputs(*(b"(%d" % n for n in range(30))), "--junit", "junit", time=0.2)
    assert (result.code, "No mutant was made" in result.stderr) == (3, True)
    assert 'errors="1"' in Path("junit").read_text()


POOL = f"""
from concurrent.futures import ThreadPoolExecutor
import os
POOL = ThreadPoolExecutor(1)
{{}}
{WORK}
def parse(data: bytes):
    POOL.submit(work, data).result()
    if data[:1] == b"!" and {{}}:
        os.abort()
"""
C_POOL = """
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
static sem_t asked, done;
static void *serve(void *unused) { for (;;) if (!sem_wait(&asked)) sem_post(&done); }
int LLVMFuzzerInitialize(void) {
  pthread_t thread;
  sem_init(&asked, 0, 0), sem_init(&done, 0, 0);
  return pthread_create(&thread, 0, serve, 0);
}
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  sem_post(&asked);
  while (sem_wait(&done)) {}
  if (size > 1 && data[1] == '(') return -1;
  if (size && data[0] == '!' && %d) abort();
  return 0;
}
"""


@pytest.mark.parametrize("faulty", [0, 1])
@pytest.mark.parametrize("start", ["on import", "at the first input", "in C"])
def test_threads_of_a_target_cause_no_hang_and_hide_no_crash(fuzz, inputs, start, faulty):
    Path("t.py").write_text(POOL.format("POOL.submit(int).result()" if start == "on import" else "", faulty))
    Path("t.c").write_text(C_POOL % faulty)
    result = fuzz("t.c" if start == "in C" else "t.py:parse", inputs(b"(", b"!!!"), "--timeout", 2, time=1.5)
    assert (result.code, result.kinds) == (faulty, ["abort"] * faulty)
    assert result.json["lines_covered"] >= 4


def test_python_coverage_leaves_out_tests_and_shows_import_lines_apart(cli, inputs):
    for name, text in {
        "pack/__init__.py": f"import re\nTABLE = [1]\n{WORK}",
        "pack/tests/helpers.py": WORK,
        "pack/test_pack.py": WORK,
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    result = cli("cover", "--json", "--target", "pack:work", inputs(b"a")).json
    assert [result[key] for key in ("lines_covered", "lines_total", "import_lines")] == [2, 3, 3]
