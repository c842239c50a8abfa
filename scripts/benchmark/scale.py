"""Time and peak memory of the commands that read a whole corpus."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from fuzzing import FUZZCARS

from fuzzcars.core.formats import example_files
from fuzzcars.core.target import load_target
from fuzzcars.fuzzing.builds import native_fuzzer, prepare


def measure(name: str, size: int, scratch: Path) -> Iterator[tuple[str, float, float]]:
    """Each command, its seconds, and the MiB of its largest process."""
    target, corpus = load_target(name), scratch / "corpus"
    if (build := prepare(target)).library:
        native_fuzzer(build)  # so that no command below spends its time on a build
    examples, rng = [path.read_bytes() for path in example_files(target.grammar)], random.Random(0)
    corpus.mkdir()
    for number in range(size):
        example = rng.choice(examples)
        at = rng.randrange(len(example) + 1)
        (corpus / str(number)).write_bytes(example[:at] + b"%d" % number + example[at:])
    commands = {
        "cover": ["cover"],
        "minimize": ["minimize"],
        "replay": ["replay"],
        "report (fuzz --time 0)": ["fuzz", "--time=0", f"--out={scratch}/campaign"],
    }
    for case, words in commands.items():
        started = time.monotonic()
        command = [*FUZZCARS, *words, f"--target={name}", corpus]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        log = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(log)
        yield case, time.monotonic() - started, usage.ru_maxrss / 1024
