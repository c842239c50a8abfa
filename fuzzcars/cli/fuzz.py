"""fuzzcars fuzz"""

from typing import Any

import click

from fuzzcars.cli.campaigns import campaign_options, conduct


@click.command("fuzz")
@campaign_options
def command(**options: Any) -> None:
    """Fuzz, measure and report, with no model.

    It starts from OUT/seeds/, the format's examples and each DIR of your own inputs. Run again, it continues.
    """
    conduct(**options)
