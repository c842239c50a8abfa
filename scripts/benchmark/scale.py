"""Time and peak memory of the commands that read a whole corpus."""

import random
from collections.abc import Iterator
from pathlib import Path

from commands import FUZZCARS, Usage, usage_of

from fuzzcars.core.target import load_target
from fuzzcars.formats import Format
from fuzzcars.targets.builds import native_fuzzer, prepare


def measure(name: str, size: int, scratch: Path) -> Iterator[tuple[str, Usage]]:
    target, corpus = load_target(name), scratch / "corpus"
    if (build := prepare(target)).library:
        native_fuzzer(build)  # so that no command below spends its time on a build
    examples, rng = (
        [path.read_bytes() for path in Format.load(target.grammar).example_files],
        random.Random(0),
    )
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
        yield case, usage_of(*FUZZCARS, *words, f"--target={name}", str(corpus))
