"""Few and many seeds, through each interface. Every case is a fresh process, which loads the model itself."""

import sys
from collections.abc import Iterator
from pathlib import Path

from commands import FUZZCARS, Usage, usage_of

_GRAMMAR = r"""
start: NAME ("==" | ">=" | "<=" | "~=") NUMBER ("." NUMBER)~1..2
NAME: /[a-z][a-z0-9-]{1,15}/
NUMBER: /[0-9]{1,2}/
"""
_PROMPT = "Write one line of a requirements.txt, such as flask==2.1.0 or numpy>=1.24. Write nothing else."
_API = """
import sys
from fuzzcars import Grammar, Model, sample
grammar, prompt, count = sys.argv[1:]
assert len(sample(Model.load(), Grammar.load(grammar), prompt, int(count), seed=1)) == int(count)
"""


def measure(count: int, scratch: Path) -> Iterator[tuple[str, Usage]]:
    grammar = scratch / "requirement.lark"
    grammar.write_text(_GRAMMAR, "utf-8")
    size = (f"--count={count}", "--seed=1")
    asked = (f"--grammar={grammar}", f"--prompt={_PROMPT}", *size)
    yield "Python: sample()", usage_of(sys.executable, "-c", _API, str(grammar), _PROMPT, str(count))
    yield "sample", usage_of(*FUZZCARS, "sample", *asked)
    yield "seed --prompt", usage_of(*FUZZCARS, "seed", *asked, f"--out={scratch}/asked")
    derived = ("--target=sqlite", "--method=random", f"--out={scratch}/derived")
    yield "seed --target sqlite --method random", usage_of(*FUZZCARS, "seed", *derived, *size)
