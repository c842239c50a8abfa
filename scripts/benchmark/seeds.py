"""Few and many seeds, through each interface. Every case is a fresh process, which loads the model itself."""

import sys
from collections.abc import Iterator
from pathlib import Path

from commands import FUZZCARS, Usage, usage_of

_GRAMMAR = 'start: /[0-9]{4}/ "-" /0[1-9]|1[0-2]/ "-" /[0-2][0-9]|3[01]/'
_PROMPT = "Name one random date of any century in this format: YYYY-MM-DD"
_API = """
import sys
from fuzzcars import Grammar, Model, sample
grammar, prompt, count = sys.argv[1:]
assert len(sample(Model.load(), Grammar.load(grammar), prompt, int(count), seed=1)) == int(count)
"""


def measure(count: int, scratch: Path) -> Iterator[tuple[str, Usage]]:
    grammar = scratch / "date.lark"
    grammar.write_text(_GRAMMAR, "utf-8")
    size = (f"--count={count}", "--seed=1")
    asked = (f"--grammar={grammar}", f"--prompt={_PROMPT}", *size)
    yield "Python: sample()", usage_of(sys.executable, "-c", _API, str(grammar), _PROMPT, str(count))
    yield "sample", usage_of(*FUZZCARS, "sample", *asked)
    yield "seed --prompt", usage_of(*FUZZCARS, "seed", *asked, f"--out={scratch}/asked")
    derived = ("--target=sqlite", "--method=random", f"--out={scratch}/derived")
    yield "seed --target sqlite --method random", usage_of(*FUZZCARS, "seed", *derived, *size)
