"""The options that name a target."""

from pathlib import Path
from typing import Any

import click

from fuzzcars.cli.options import Decorator, option_group
from fuzzcars.core.errors import InputError
from fuzzcars.core.target import Target, load_target


def _target(target: str | None, **changes: Any) -> Target | None:
    if target is not None:
        return load_target(target, **changes)
    if given := next((name for name, value in changes.items() if value), None):
        raise InputError(f"--{given.replace('_', '-')} describes a target.", "Name one with --target.")
    return None


def target_options(required: bool = True) -> Decorator:
    """Gives the command `target: Target`, which may be None unless it is required."""
    return option_group(
        "target",
        _target,
        click.option(
            "--target",
            metavar="T",
            required=required,
            help="One of `fuzzcars targets`, module:function, file.py:function, harness.c or target.toml.",
        ),
        click.option(
            "--expect",
            metavar="NAME",
            multiple=True,
            help="An exception with which a Python target refuses bad input. NAME:TEXT means only those"
            " with TEXT in their message. Repeatable.",
        ),
        click.option(
            "--measure",
            metavar="CODE",
            multiple=True,
            help="The code to count: a Python module, or a C file, folder or pattern. Repeatable.",
        ),
        click.option(
            "--source",
            type=click.Path(path_type=Path),
            help="Another version of the target's C library: a folder or an archive.",
        ),
        click.option(
            "--sanitizers",
            metavar="A,B",
            help="For a C target: address, undefined, both or none.  [default: the target's, or both]",
        ),
        click.option(
            "--allow-write",
            metavar="DIR",
            multiple=True,
            type=click.Path(file_okay=False, path_type=Path),
            help="Let the target change this folder. Repeatable.",
        ),
        click.option("--allow-network", is_flag=True, help="Let the target use the network."),
    )
