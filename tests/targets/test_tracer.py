"""Coverage by replay, on one small target written in both languages."""

import functools
import operator
import random
import subprocess
import sys
import time

import psutil
import pytest

from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import load_target
from fuzzcars.coverage.tracer import CoverageTracer, prune
from fuzzcars.targets.builds import prepare

FILES = {
    "t.c": """\
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int fuzzcars_refused;
        int LLVMFuzzerTestOneInput(const char *data, size_t size) {
          for (size_t i = 0; i < size; i++) {
            char c = data[i];
            if (c == 'a') {
              puts("noise");
              continue;
            }
            if (c == 'b')
              continue;
            if (c == 'r') fuzzcars_refused = 1;
            if (c == 'c') abort();
            if (c == 'e') exit(0);
            if (c == 'H') signal(SIGALRM, SIG_IGN);
            while (c == 'h' || c == 'H') {}
            while (c == 'm') memset(malloc(1 << 24), 1, 1 << 24);
          }
          return 0;
        }
        """,
    "t.py": """\
        import os
        import signal
        import sys

        def f(data):
            held = []
            for c in data.decode():

                if c == "a":
                    print("noise")
                    continue

                if c == "b":
                    continue
                if c == "r": raise ValueError
                if c == "c": os.abort()
                if c == "e": sys.exit(0)
                if c == "H": signal.signal(signal.SIGALRM, signal.SIG_IGN)
                while c in "hH": pass
                while c == "m": held.append(bytes(1 << 24))
        """,
}
LINE_OF_A, LINE_OF_B = 10, 14


@pytest.fixture(params=["t.c", "t.py:f"])
def spec(request, project):
    project(FILES)
    return request.param


@pytest.fixture
def tracer(spec):
    with CoverageTracer(prepare(load_target(spec)), FuzzSettings(timeout=0.5, memory=256)) as tracer:
        yield tracer


def test_features_belong_to_one_input_and_coverage_adds_up(tracer):
    nothing = tracer.totals()
    a = tracer.trace(b"a")
    (file,) = tracer.coverage().files
    assert LINE_OF_A in file.covered
    assert LINE_OF_B in file.missed
    b = tracer.trace(b"b")
    assert tracer.trace(b"a") == a
    assert a.features & ~b.features
    assert b.features & ~a.features
    assert tracer.totals().lines_covered > file.totals.lines_covered
    lines = {line.number: line for line in tracer.source_lines()}
    assert [lines[number].covered for number in (LINE_OF_A, LINE_OF_B, 20)] == [True, True, False]
    assert "noise" in lines[LINE_OF_A].text

    tracer.reset()
    assert tracer.totals() == nothing
    assert tracer.trace(b"b") == b
    assert LINE_OF_A in tracer.coverage().files[0].missed


def test_it_outlives_whatever_an_input_does(tracer):
    first = tracer.trace(b"b")
    assert first.accepted
    for data in (b"r", b"c", b"e", b"h", b"H", b"m"):
        assert not tracer.trace(data).accepted, data
        assert tracer.trace(b"") == tracer.trace(b"")
    assert LINE_OF_B in tracer.coverage().files[0].covered
    assert tracer.trace(b"b") == first


def test_a_hanging_input_counts_up_to_where_it_hangs(tracer):
    assert tracer.trace(b"ah").features
    assert LINE_OF_A in tracer.coverage().files[0].covered


def test_it_outlives_a_kill_of_its_server(tracer, still_running):
    first = tracer.trace(b"a")
    (warden,) = (c for c in psutil.Process().children() if "fuzzcars.worker.warden" in c.cmdline())
    (server,) = warden.children()
    server.kill()
    assert not still_running([server])
    assert tracer.trace(b"a") == first


def test_pruning_keeps_the_coverage(tracer, project):
    rng = random.Random(1)
    folder = project({f"inputs/{n}": "".join(rng.choices("abxr", k=rng.randrange(4))) for n in range(60)})
    files = sorted(folder.glob("inputs/*"))

    def measure(files):
        tracer.reset()
        features = functools.reduce(
            operator.or_, (tracer.trace(file.read_bytes()).features for file in files)
        )
        return features, tracer.coverage()

    kept = prune(tracer, files)
    assert len(kept) < 8
    assert measure(kept) == measure(files)


def test_killing_cover_leaves_no_process(spec, project, still_running):
    project({"inputs/hang": "H"})
    command = ["-m", "fuzzcars", "cover", "--timeout", "600", "--target", spec, "inputs"]
    parent = psutil.Popen([sys.executable, *command], stderr=subprocess.PIPE)
    assert any(b"Measuring" in line for line in parent.stderr)
    while not any(child.cpu_times().user > 0.5 for child in parent.children(recursive=True)):
        time.sleep(0.05)
    children = parent.children(recursive=True)
    parent.kill()
    parent.communicate()
    assert not still_running(children)


def test_cover_writes_lcov_and_annotated_source(spec, project, cli):
    folder = project({"inputs/a": "a"})
    result = cli("cover", "--target", spec, "inputs", "--lcov", "out/lcov.info", "--annotate", "out/html")
    assert "Total" in result.stdout
    lcov = (folder / "out/lcov.info").read_text().splitlines()
    assert {f"SF:{folder / spec.partition(':')[0]}", f"DA:{LINE_OF_A},1", f"DA:{LINE_OF_B},0"} <= set(lcov)
    assert any("noise" in page.read_text() for page in folder.glob("out/html/*"))


def test_a_harness_that_dies_at_start_is_exit_3(project, cli):
    project({"t.c": FILES["t.c"] + "int LLVMFuzzerInitialize(void) { abort(); }"})
    result = cli("cover", "--target", "t.c", "t.c")
    assert result.exit_code == 3
    assert "did not start" in result.stderr


def test_an_input_past_the_limit_is_refused(project, cli):
    with (project(FILES) / "huge").open("wb") as file:
        file.truncate(1 << 32)
    result = cli("cover", "--target", "t.py:f", "huge")
    assert result.exit_code == 2
    assert "64 MiB" in result.stderr


def test_a_hasty_tracer_lets_a_python_target_warm_up(project):
    lazy = """\
        import functools, time
        tables = functools.cache(lambda: time.sleep(0.3))
        def f(data: bytes):
            tables()
            while data == b"h":
                pass
        """
    project({"lazy.py": lazy})
    limits = FuzzSettings(timeout=0.2)
    with CoverageTracer(prepare(load_target("lazy.py:f")), limits, is_hasty=True) as tracer:
        accepted = [tracer.trace(data).accepted for data in (b"a", b"b", b"h", b"c", b"d")]
    assert accepted == [False, True, False, False, True]
