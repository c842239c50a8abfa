"""Runs the command line from end to end where .venv cannot stand in: python scripts/portability --help"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import environments
from scenarios import Project, fuzz_planted_targets, use_every_library

CHECKS = {
    "debian": (environments.system_python, [fuzz_planted_targets]),
    "newest": (environments.newest_python, [fuzz_planted_targets]),
    "lowest": (environments.lowest_versions, [fuzz_planted_targets, use_every_library]),
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CHECKS))
def main(names: tuple[str, ...]) -> None:
    """Install this checkout afresh and use it, in each environment that is named, or in all.

    \b
    debian  /usr/bin/python3, without torch
    newest  conda-forge's Python 3.14, without torch; needs micromamba
    lowest  the lowest versions that pyproject.toml allows; needs micromamba
    """
    for name in names or CHECKS:
        install, scenarios = CHECKS[name]
        click.echo(f"End to end on {name}")
        started = time.monotonic()
        with TemporaryDirectory() as folder:
            project = Project(Path(folder), install(Path(folder)))
            for scenario in scenarios:
                scenario(project)
        click.echo(f"Passed in {time.monotonic() - started:.0f} s")


main()
