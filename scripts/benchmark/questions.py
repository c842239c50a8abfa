"""Many short prompts with a common start, each answered by one line, here and in another checkout."""

import builtins
import json
import keyword
import os
import resource
import subprocess
import sys
from pathlib import Path


def measure(checkout: Path, name: str, count: int) -> list[float]:
    """Seconds to load, MiB by then, tokens drawn, and their seconds, in a process of its own."""
    command = [sys.executable, __file__, name, str(count)]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def _answer(name: str, count: int) -> list[float]:
    """Uses only what commit 4cd45d1 has too."""
    from fuzzcars import Grammar, Model, Prompt  # first, since it sets torch's options

    # isort: split
    from clock import now

    from fuzzcars.core.records.seeding import SamplerSettings
    from fuzzcars.sampling.requests import Request
    from fuzzcars.sampling.sampler import Sampler

    began = now()
    model = Model.load(name)
    loaded, memory = now(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    words = [*keyword.kwlist, *dir(builtins), *dir(os)][:count]
    prompts = [Prompt(f"Write one line of Python that uses {word}", lead_in="```\n") for word in words]
    sampler = Sampler(model, Grammar.from_lark(r"start: /[^\n]+\n/"), SamplerSettings(max_tokens=56), 0)
    for _ in sampler.run(Request(prompt, stop_at="\n", max_attempts=1) for prompt in prompts):
        pass
    return [loaded - began, memory, sampler.cost.tokens, now() - loaded]


if __name__ == "__main__":
    print(json.dumps(_answer(sys.argv[1], int(sys.argv[2]))))
