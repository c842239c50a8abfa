"""--budget"""

import functools
import os
from collections.abc import Callable
from typing import Any

import click
from msgspec.structs import replace

from fuzzcars.cli.options import Duration, is_given
from fuzzcars.core.errors import InputError
from fuzzcars.core.records.fuzzing import FuzzSettings

_DEFAULT_SECONDS = 180
_MOST_JOBS = 8
"""By default. Each may need --memory, and more add little in a few minutes."""
_IN_TURN = ("count", "time", "token_budget")


def budget_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives the command `has_budget: bool`. It stands below `fuzzing_options`, to change those."""

    @functools.wraps(function)
    def with_budget(budget: float | None, fuzzing: FuzzSettings, **values: Any) -> Any:
        if rival := next(filter(is_given, _IN_TURN), None):
            if budget is not None:
                option = "--" + rival.replace("_", "-")
                raise InputError(f"--budget takes the place of {option}.", "Keep one of them.")
            return function(has_budget=False, fuzzing=fuzzing, **values)
        if budget is None and is_given("cluster"):  # in turn, its GPU workers can write the seeds
            return function(has_budget=False, fuzzing=fuzzing, **values)
        jobs = fuzzing.jobs if is_given("jobs") else min(len(os.sched_getaffinity(0)), _MOST_JOBS)
        fuzzing = replace(fuzzing, time=_DEFAULT_SECONDS if budget is None else budget, jobs=jobs)
        return function(has_budget=True, fuzzing=fuzzing, **values)

    help_text = (
        "The time for learning, the model and fuzzing together, on --jobs cores.  "
        f"[default: 3m on up to {_MOST_JOBS} cores, unless --count, --time or --cluster is given]"
    )
    return click.option("--budget", type=Duration(), help=help_text)(with_budget)
