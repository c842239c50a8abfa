"""Planted faults, from the first hit to the fix."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fuzzcars.core.inputs import input_name

FAULTY = (
    "def parse(data):\n    if data[:1] == b'[':\n        return 1\n    if data[:1] == b'!':\n        {}\n"
)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("three_faults", ["KeyError", "ValueError", "ZeroDivisionError"]),
        ("three_faults.toml", ["abort", "heap-buffer-overflow", "heap-use-after-free"]),
    ],
)
def test_three_faults_and_two_workers_make_three_findings(fuzz, planted, out, record, name, kinds):
    result = fuzz(planted(name), "--jobs", 2, "--no-learning", time=4)
    assert (result.code, result.kinds) == (1, kinds)
    assert sorted(path.read_bytes() for path in out.findings.glob("*/minimized")) == [b"A", b"B", b"C"]
    assert not [path for path in out.queue.iterdir() if path.read_bytes()[:1] in (b"A", b"B", b"C")]
    for finding in record().findings:
        assert (finding.origin, finding.reproduced, finding.replays) == ("fuzzing", 5, 5)
        top = finding.fault.stack[0]
        assert finding.fault.signature.statement in Path(top.file).read_text().splitlines()[top.line - 1]
        assert top.function in (out.findings / finding.id / "stack.txt").read_text()

    again = fuzz(planted(name), "--no-learning")
    assert (again.code, again.kinds) == (1, kinds)
    assert len(list(out.findings.iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "data", "title"),
    [
        ("hangs", b"hang around", "timeout in _spin"),
        ("hoards", b"hoard it", "out-of-memory in _hoard"),
        ("planted.c", b"hang-now, please", "timeout in spin"),
        ("planted.c", b"hoard-now", "out-of-memory in hoard"),
        ("planted.c", b"leak-now, please", "memory-leak in leak"),
    ],
)
def test_hangs_blow_ups_and_leaks_are_findings(fuzz, planted, inputs, record, name, data, title):
    limits = ("--timeout", 0.5 if "timeout" in title else 20, "--memory", 100)
    # Learning would find the words of the other planted faults.
    result = fuzz(planted(name), inputs(data, b"[]"), "--no-learning", *limits, time=2)
    (finding,) = record().findings
    kind, _, function = title.partition(" in ")
    assert (result.code, result.kinds) == (1, [kind])
    assert function in finding.fault.signature.functions[:2]
    assert finding.reproduced
    assert finding.minimized_size == len(data.split()[0].rstrip(b","))


def test_a_leak_is_one_fault_whichever_of_its_blocks_is_the_largest(fuzz, planted, inputs, record):
    fuzz(planted("lost_ring.c"), inputs(b"r", b"r" * 200), time=0.5)
    assert [finding.fault.title for finding in record().findings] == ["memory-leak in lose_ring"]


def test_a_hang_that_outlasts_the_fuzzing_time_is_not_missed(fuzz, planted, inputs, record):
    result = fuzz(planted("hangs"), inputs(b"hang"), "--timeout", 1.5, time=0.5)
    assert (result.code, result.kinds) == (1, ["timeout"])
    assert record().fuzzings[0].seconds < 1.5


def test_a_fault_is_one_at_any_depth_of_a_recursion(fuzz, inputs, tmp_path):
    target = tmp_path / "nested.py"
    target.write_text(
        "def descend(data):\n"
        "    if data[:1] == b'[':\n"
        "        return descend(data[1:2].strip(b'['))\n"
        "    assert data != b'!'\n"
        "def parse(data):\n"
        "    descend(data)\n"
    )
    assert fuzz(f"{target}:parse", inputs(b"!", b"[!", b"x"), time=1).kinds == ["AssertionError"]


def test_a_crashing_first_seed_is_reported_and_fuzzing_goes_on(fuzz, planted, inputs, out, record):
    folder = inputs(b"A", b"AA", b"[[[]]]")
    result = fuzz(planted("three_faults.toml"), folder, time=1.5)
    finding = next(f for f in record().findings if f.fault.signature.kind == "heap-buffer-overflow")
    assert result.code == 1
    assert Path(finding.origin).parent == folder
    assert record().fuzzings[0].found_at
    assert (out.queue / input_name(b"[[[]]]")).exists()
    assert not (out.queue / input_name(b"A")).exists()


def test_a_fault_that_is_hit_again_and_again_does_not_hide_a_deeper_one(fuzz, planted, inputs, record):
    result = fuzz(planted("shallow_and_deep"), inputs(b"dee.1"), "--max-len", 5, time=4)
    assert result.kinds == ["KeyError", "ZeroDivisionError"]
    assert max(finding.hits for finding in record().findings) > 20


def test_a_hang_that_is_hit_again_and_again_is_cut_short_and_hides_no_other(fuzz, inputs, record):
    Path("slow.py").write_text(
        "def spin():\n    while True:\n        pass\ndef wait():\n    while True:\n        pass\n"
        "def parse(data):\n    if data[:1] == b's':\n        spin()\n"
        "    if data[:1] == b'w':\n        wait()\n"
    )
    folder = inputs(b"wait here", *(b"s%d" % number for number in range(12)))
    assert fuzz("slow.py:parse", folder, "--timeout", 0.7, time=5).kinds == ["timeout", "timeout"]
    # Waiting each one out would leave time for seven.
    assert sum(finding.hits for finding in record().findings) >= 13


def test_a_saved_finding_fails_every_run_until_it_is_accepted_or_fixed(fuzz, cli, inputs, out, record):
    def run(statement, *words, time=0):
        Path("mine.py").write_text(statement.partition("|")[0] + FAULTY.format(statement.partition("|")[2]))
        result = fuzz("mine.py:parse", inputs(b"!", b"["), *words, time=time)
        return result.code, sorted(finding.status for finding in record().findings)

    assert run("|raise KeyError", time=0.5) == (1, ["new"])
    assert run("|raise KeyError") == (1, ["new"])
    assert run("|raise KeyError", "--write-baseline", "known.json") == (0, ["baseline"])
    Path("known.json").write_bytes(b"\xef\xbb\xbf" + Path("known.json").read_bytes().replace(b"\n", b"\r\n"))
    assert run("# an edit that moves the fault\n|raise KeyError", "--baseline", "known.json") == (
        0,
        ["baseline"],
    )
    assert cli("replay", "--target", "mine.py:parse", out.findings, "--baseline", out.record).code == 0
    assert cli("replay", "--target", "mine.py:parse", out.findings).code == 1
    assert run("|raise IndexError", "--baseline", "known.json") == (1, ["baseline", "new"])
    assert run("|raise IndexError") == (1, ["new", "unchecked"])
    assert run("|return 2") == (0, ["fixed", "fixed"])
    assert cli("replay", "--target", "mine.py:parse", out.findings).code == 0
    assert (out.queue / input_name(b"!")).exists()
    assert run("|raise KeyError") == (1, ["fixed", "new"])


def test_memory_that_no_single_input_takes_is_no_finding(fuzz):
    Path("grows.py").write_text(
        "seen = []\ndef parse(data):\n    if data[:1] != b'[':\n        seen.append(b'x' * 2**16)\n"
    )
    result = fuzz("grows.py:parse", "--memory", 50, time=2)
    assert (result.code, result.kinds) == (0, [])
    assert "Dropped: out-of-memory" in result.stderr


def test_a_slow_build_up_of_memory_ends_in_a_fresh_process_and_blames_no_input(fuzz):
    Path("creeps.py").write_text(
        "import os, pathlib, time\nseen = []\n"
        "def parse(data):\n    if data[:1] != b'[':\n        seen.append(b'x' * 2**17)\n"
        "    if len(seen) == 200:\n        pathlib.Path(f'process {os.getpid()}').touch()\n"
        "    time.sleep(0.004)\n"
    )
    result = fuzz("creeps.py:parse", "--allow-write", ".", "--memory", 50, time=5)
    assert len(list(Path().glob("process *"))) > 1
    assert (result.code, result.kinds) == (0, [])
    assert "out-of-memory" not in result.stderr


def test_a_refusal_is_a_finding_until_it_is_expected(cli, inputs, out):
    words = ("fuzz", "--target", "tomllib:loads", "--out", out.root, inputs(b"a", b"[", b"a=", b'a="'))
    result = cli(*words, "--time", 0.3)
    assert result.code == 1
    assert "add: --expect TOMLDecodeError" in result.stdout
    assert cli(*words, "--time", 0, "--expect", "TOMLDecodeError").code == 0


def test_hostile_text_stays_text(cli, inputs, out, record, tmp_path):
    hostile = "=<script>alert(1)</script>\x1b[2J[bold red]'$(touch owned)`touch owned`"
    home = tmp_path / "it's $(touch owned) [red]"
    home.mkdir()
    (home / "mine.py").write_text(FAULTY.format(f"raise ValueError({hostile!r} + '\\udcff')"))
    folder = inputs(b"[", b"!" + hostile.encode(), name=hostile.replace("/", ""))
    result = cli("fuzz", "--target", f"{home}/mine.py:parse", folder, "--out", out.root, "--time", 0.5)
    (finding,) = record().findings
    assert "[2J[bold red]" in result.stdout
    for text in (result.stdout, result.stderr, (out.findings / finding.id / "stack.txt").read_text()):
        assert "\x1b" not in text
    assert "<script>alert" not in out.report.read_text()

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = out.findings / finding.id / "reproduce.sh"
    replay = subprocess.run(
        [script], cwd=home, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert replay.returncode == 1
    assert "ValueError in parse" in replay.stdout
    assert "\x1b" not in replay.stdout
    assert not list(tmp_path.rglob("owned"))


def test_ci_files_and_the_coverage_floor(fuzz, planted, inputs):
    files = ("--sarif", "ci/a.sarif", "--junit", "ci/a.xml", "--lcov", "ci/a.info", "--annotate", "ci/source")
    fuzz(planted("hangs"), inputs(b"hang", b"[]"), "--timeout", 0.3, *files, "--write-baseline", "known.json")
    assert '"ruleId": "timeout"' in Path("ci/a.sarif").read_text()
    assert "<skipped" in Path("ci/a.xml").read_text()
    assert "planted.py" in Path("ci/a.info").read_text()
    assert list(Path("ci/source").rglob("*.html"))
    words = ("--timeout", 0.3, "--baseline", "known.json", "--min-coverage")
    assert [fuzz(planted("hangs"), *words, floor, time=0).code for floor in (5, 99)] == [0, 1]
