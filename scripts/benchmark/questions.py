"""Many short prompts with a common start, each answered by one line. It also runs on commit 4cd45d1."""

import builtins
import keyword
import os
import resource
import time


def measure(name: str, count: int, rows: int, **options: str) -> tuple[float, int, float, float]:
    """Processor seconds to load the model, the tokens drawn, their processor seconds, and peak MiB."""
    from fuzzcars import Grammar, Model, Prompt
    from fuzzcars.core.records.seeding import SamplerSettings
    from fuzzcars.sampling.requests import Request
    from fuzzcars.sampling.sampler import Sampler

    model = Model.load(name, **options)
    loaded = time.process_time()
    words = [*keyword.kwlist, *dir(builtins), *dir(os)][:count]
    prompts = [Prompt(f"Write one line of Python that uses {word}", lead_in="```\n") for word in words]
    one_line = Grammar.from_lark(r"start: /[^\n]+\n/")
    sampler = Sampler(model, one_line, SamplerSettings(max_tokens=56, rows=rows), 0)
    for _ in sampler.run(Request(prompt, stop_at="\n", max_attempts=1) for prompt in prompts):
        pass
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return loaded, sampler.cost.tokens, time.process_time() - loaded, peak
