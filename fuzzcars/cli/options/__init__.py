"""Options that several commands share."""

import functools
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from fuzzcars.core.errors import InputError
from fuzzcars.core.formats import with_start

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Duration(click.ParamType[float]):
    """Seconds, from `60`, `90s`, `10m` or `2h`."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = re.fullmatch(r"(\d*\.?\d+) *([smh]?)", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is no duration. Write 60, 90s, 10m or 2h.", param, ctx)
        return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


def is_given(name: str) -> bool:
    """Has the user set this option of the running command?"""
    return click.get_current_context().get_parameter_source(name) not in (ParameterSource.DEFAULT, None)


def stacked(*options: Decorator) -> Decorator:
    """One decorator for several, which `--help` lists in this order."""
    return lambda function: functools.reduce(lambda inner, option: option(inner), reversed(options), function)


def option_group(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """Add the options to a command, which gets `build(**their values)` as its one argument `name`."""
    add_options = stacked(*options)
    keys = [parameter.name or "" for parameter in click.command()(add_options(lambda: None)).params]

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def with_group(**values: Any) -> Any:
            group = build(**{key: values.pop(key) for key in keys})
            return function(**values, **{name: group})

        return add_options(with_group)

    return decorate


start_option = click.option(
    "--start", metavar="RULE", help="The grammar's start rule.  [default: it is found]"
)


def _grammar(grammar: str | None, start: str | None) -> str | None:
    if start and not grammar:
        raise InputError("--start names a rule of --grammar.", "Give both, or put `start` in target.toml.")
    return grammar and with_start(grammar, start)


def grammar_option(default: str | None = "the campaign's, or the target's") -> Decorator:
    """Gives the command `grammar`, with the start rule in it. Without a default it is required."""
    about = "json, sql, xml, or a grammar file." + f"  [default: {default}]" * bool(default)
    option = click.option("--grammar", metavar="G", required=not default, help=about)
    return option_group("grammar", _grammar, option, start_option)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document on stdout.")
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The campaign's folder.  [default: corpus/<target>]",
)
no_examples_option = click.option(
    "--no-examples", is_flag=True, help="Leave out the format's examples, and the target's tests and docs."
)
random_seed_option = click.option(
    "--seed",
    "random_seed",
    type=click.IntRange(0, 2**31 - 1),
    default=lambda: secrets.randbelow(2**31),
    show_default="a new one",
    help="The random seed. The same one gives the same seeds on the same machine.",
)
