"""How the sampling benchmarks take time."""

import time
from collections.abc import Callable

import torch


def now() -> float:
    """Processor time where one thread does all the work, since other programs disturb that less."""
    alone = torch.get_num_threads() == 1 and not torch.cuda.is_initialized()
    return time.process_time() if alone else time.perf_counter()


def seconds_of(work: Callable[[], object]) -> float:
    began = now()
    work()
    return now() - began
