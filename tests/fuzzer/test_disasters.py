"""Kills, a full disk and missing tools."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from fuzzcars.core.inputs import input_name
from fuzzcars.core.records import load_record
from fuzzcars.core.records.findings import Finding


def processes_of(folder):
    """Those that a test started from its own folder, which they all inherit."""
    found = psutil.process_iter(["cwd", "cmdline"])
    return [process for process in found if process.info["cwd"] == str(folder) and process.pid != os.getpid()]


def saved(out):
    """The inputs and findings on disk, all of which must be whole."""
    inputs = set()
    for path in out.queue.iterdir():
        assert input_name(path.read_bytes()) == path.name
        inputs.add(path.name)
    findings = set()
    for folder in out.findings.glob("*"):
        findings.add(load_record(folder / "finding.json", Finding).id)
        assert all((folder / name).exists() for name in ("input", "stack.txt", "reproduce.sh"))
    return inputs, {name for name in findings if not name.startswith("killed")}


def kill_run(process, rng, folder):
    process.kill()


def press_control_c(process, rng, folder):
    os.killpg(process.pid, signal.SIGINT)


def kill_worker(process, rng, folder):
    while process.poll() is None:
        workers = [p for p in processes_of(folder) if "fuzzcars.worker.fuzz" in (p.info["cmdline"] or ())]
        if workers:
            with contextlib.suppress(psutil.NoSuchProcess):
                rng.choice(workers).kill()
            return
        time.sleep(0.05)


@pytest.mark.slow
def test_kills_at_ten_random_moments_lose_nothing(launch, planted, inputs, out, record, tmp_path):
    words = ("fuzz", "--target", planted("three_faults"), "--out", out.root, "--jobs", 2, "--time", 1)
    words += (inputs(b"A", b"B", b"C", b"[]"),)
    started = time.monotonic()
    assert launch(*words, "--out", tmp_path / "timed").wait() == 1
    whole_run = time.monotonic() - started
    out.queue.mkdir(parents=True)
    rng, kept, found = random.Random(1), set(), set()
    failing = {input_name(data) for data in (b"A", b"B", b"C")}
    for disaster in [kill_run, press_control_c, kill_run, press_control_c, kill_worker] * 2:
        process = launch(*words)
        time.sleep(rng.uniform(0, whole_run * (0.5 if disaster is kill_worker else 0.9)))
        if process.poll() is None:
            disaster(process, rng, tmp_path)
        _, stderr = process.communicate(timeout=120)
        if disaster is kill_worker:
            assert process.returncode == 1, stderr
            assert len(record().findings) == 3
        assert "Error" not in stderr.replace("Error in", "") or "KeyboardInterrupt" in stderr

        deadline = time.monotonic() + 10
        while processes_of(tmp_path) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert not processes_of(tmp_path)
        now_kept, now_found = saved(out)
        assert now_kept >= kept - failing
        assert now_found >= found
        kept, found = now_kept, now_found

    assert launch(*words).wait() == 1
    assert len(saved(out)[1]) == len(record().findings) == 3
    assert saved(out)[0] >= kept - failing
    assert {path.name for path in out.root.rglob(".*")} <= {".lock", ".measured", ".learned-as-written.json"}


def test_what_a_killed_run_had_found_is_taken_up(fuzz, planted, out):
    found = out.scratch / "found"
    found.mkdir(parents=True)
    out.lock.touch()
    (found / input_name(b"[whole]")).write_bytes(b"[whole]")
    (found / input_name(b"[half-written]")).write_bytes(b"[half")
    assert fuzz(planted("clean"), time=0).code == 0
    assert [path.read_bytes() for path in out.queue.iterdir()] == [b"[whole]"]


@pytest.mark.parametrize("kibibytes", [8, 64, 200])
def test_a_full_disk_is_named_and_damages_nothing(launch, fuzz, planted, out, tmp_path, kibibytes):
    if subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode:
        pytest.skip("this machine lets no user mount a small disk")
    (tmp_path / "disk").mkdir()
    script = (
        f'mount -t tmpfs -o size={kibibytes}k none disk && "$@"; code=$?; cp -a disk/out "$OUT"; exit $code'
    )
    process = launch(
        *("fuzz", "--target", planted("three_faults"), "--out", "disk/out", "--time", 5),
        before=("unshare", "-Urm", "sh", "-c", script, "sh"),
        OUT=str(out.root),
    )
    _, stderr = process.communicate()
    assert process.returncode == 3
    assert "No space left on device" in stderr
    assert "Traceback" not in stderr
    kept, found = saved(out)
    assert fuzz(planted("three_faults")).code in (0, 1)
    assert saved(out)[0] >= kept
    assert saved(out)[1] >= found


@pytest.mark.parametrize(
    ("missing", "fix"), [("atheris", "pip install 'atheris"), ("clang", "apt-get install clang")]
)
def test_with_a_tool_missing_seeding_works_and_the_fix_is_printed(cli, fuzz, monkeypatch, out, missing, fix):
    if missing == "atheris":
        monkeypatch.setitem(sys.modules, "atheris", None)
    else:
        which = shutil.which
        monkeypatch.setattr(shutil, "which", lambda name: None if name.startswith("clang") else which(name))
    seeding = cli("seed", "--grammar", "json", "--method", "random", "--count", 3, "--out", out.root)
    assert seeding.code == 0
    result = fuzz("json-c")
    assert result.code == 3
    assert fix in result.stderr
    assert len(list(out.seeds.iterdir())) == 3


def test_a_target_that_prints_without_end_is_fuzzed(fuzz):
    Path("loud.py").write_text(
        "import os\ndef parse(data):\n    os.write(2, b'SUMMARY: noise' * 999)\n    if data[:1] == b'[':\n"
        "        print('more')\n"
    )
    result = fuzz("loud.py:parse", time=1)
    assert result.code == 0
    assert "noise" not in result.stderr
