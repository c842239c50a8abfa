"""The options of fuzzing, and of the limits under which an input runs."""

import re
from typing import Any, get_args

import click

from fuzzcars.cli.options import Decorator, Duration, option_group
from fuzzcars.core.errors import InputError
from fuzzcars.core.records.fuzzing import LONGEST_INPUT, FuzzSettings, MutatorName

_DEFAULTS = FuzzSettings()


class _Mebibytes(click.ParamType[int]):
    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"([1-9]\d{0,6}) *(?:([mg])i?b?)?", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is no size. Write 512, 512M or 2G.", param, ctx)
        return int(match[1]) * (1024 if match[2] == "g" else 1)


def _settings(**values: Any) -> FuzzSettings:
    if not values["timeout"]:
        raise InputError("--timeout is 0, which would make every input a hang.", "Give a few seconds.")
    return FuzzSettings(**values)


_LIMITS = (
    click.option(
        "--timeout", type=Duration(), default=_DEFAULTS.timeout, help="An input that takes longer hangs."
    ),
    click.option("--memory", type=_Mebibytes(), default=_DEFAULTS.memory, help="MiB that an input may use."),
)


def limit_options() -> Decorator:
    """Gives a command that only replays inputs `limits: FuzzSettings`."""
    return option_group("limits", _settings, *_LIMITS)


def fuzzing_options() -> Decorator:
    """Gives the command `fuzzing: FuzzSettings`."""
    return option_group(
        "fuzzing",
        _settings,
        click.option(
            "--time", type=Duration(), default=_DEFAULTS.time, help="How long to fuzz: 60, 90s, 10m, 2h."
        ),
        click.option("--jobs", type=click.IntRange(1, 256), default=_DEFAULTS.jobs, help="Worker processes."),
        *_LIMITS,
        click.option(
            "--max-len",
            type=click.IntRange(1, LONGEST_INPUT),
            help="Bytes of the longest input.  [default: 4096, or what the starting inputs need]",
        ),
        click.option(
            "--mutator",
            type=click.Choice(get_args(MutatorName)),
            default=_DEFAULTS.mutator,
            help="`bytes` is libFuzzer's own, with the same dictionary.",
        ),
    )
