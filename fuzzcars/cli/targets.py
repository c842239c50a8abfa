"""fuzzcars targets"""

import click

from fuzzcars.cli.options import json_option
from fuzzcars.cli.output import print_json, say
from fuzzcars.core.target import bundled_targets, load_target


@click.command("targets")
@json_option
def command(as_json: bool) -> None:
    """List the bundled targets."""
    targets = [load_target(name) for name in bundled_targets()]
    if as_json:
        keys = ("name", "language", "grammar", "description")
        print_json({"targets": [{key: getattr(target, key) for key in keys} for target in targets]})
        return
    say(f"{'Target':<11}{'Language':<10}Grammar", "bold")
    for target in targets:
        say(f"{target.name:<11}{target.language.title():<10}{target.grammar:<9}{target.description}")
    say("\nFor your own code, --target takes module:function, file.py:function, harness.c or target.toml.")
