"""Fuzzing through the command line, beside native libFuzzer and beside itself."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from commands import FUZZCARS

from fuzzcars.core.inputs import save_input
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import load_target
from fuzzcars.engines.dictionaries import dictionary_text
from fuzzcars.formats import Format
from fuzzcars.targets.builds import native_fuzzer, prepare
from fuzzcars.targets.processes import sanitizer_environment

_MAX_LEN = 4096


def rates(target: str, seconds: int, scratch: Path) -> Iterator[tuple[str, float, float]]:
    """Each case, its executions a second, and those of its baseline."""
    one = _rate(target, seconds, 1, scratch)
    yield f"{target}, beside native libFuzzer", one, _native_rate(target, seconds, scratch)
    yield f"{target}, --jobs 2 beside 1", _rate(target, seconds, 2, scratch), one


def seconds_until_fuzzing(target: str, scratch: Path) -> float:
    """Of a second `run`. It loads no model, so it does not matter which method made the seeds."""
    command = [
        *FUZZCARS,
        "run",
        f"--target={target}",
        "--method=random",
        "--time=1",
        f"--out={scratch}/again",
    ]
    subprocess.run(command, capture_output=True)
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        moments = [time.monotonic() for line in process.stderr if re.match(r"Fuzzing \d+%", line)]
    return moments[0] - started


def _rate(target: str, seconds: int, jobs: int, scratch: Path) -> float:
    options = [f"--target={target}", f"--time={seconds}", f"--jobs={jobs}", f"--max-len={_MAX_LEN}"]
    options += ["--mutator=bytes", "--seed=1", "--json", f"--out={scratch}/jobs-{jobs}"]
    result = subprocess.run([*FUZZCARS, "fuzz", *options], capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    document = json.loads(result.stdout)
    return document["executions"] / document["seconds"]


def _native_rate(name: str, seconds: int, scratch: Path) -> float:
    target = load_target(name)
    program = native_fuzzer(prepare(target))
    for example in Format.load(target.grammar).example_files:
        save_input(scratch / "native", example.read_bytes())
    (scratch / "words").write_text(dictionary_text(target, Format.load(target.grammar)), "utf-8")
    flags = ["-entropic=0", "-detect_leaks=0", "-purge_allocator_interval=10", "-print_funcs=0", "-seed=1"]
    flags += ["-close_fd_mask=3", "-dict=words", f"-max_len={_MAX_LEN}", f"-max_total_time={seconds}"]
    environment = os.environ | sanitizer_environment(
        FuzzSettings(), "detect_leaks=0", "malloc_context_size=0"
    )
    command = [program, *flags, "-timeout=5", "-print_final_stats=1", "native"]
    started = time.monotonic()
    log = subprocess.run(command, cwd=scratch, env=environment, capture_output=True).stderr
    return int(re.search(rb"number_of_executed_units: (\d+)", log)[1]) / (time.monotonic() - started)
