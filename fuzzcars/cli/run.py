"""fuzzcars run"""

from typing import Any

import click

from fuzzcars.cli.campaigns import campaign_options, conduct
from fuzzcars.cli.options.cluster import cluster_option
from fuzzcars.cli.options.seeding import seeding_options


@click.command("run")
@campaign_options
@seeding_options()
@cluster_option
def command(**options: Any) -> None:
    """The main job: build, seed, fuzz, measure, report.

    Each DIR holds inputs of your own to start from. Run again, it continues: it makes only the seeds that
    are still missing from --count, and fuzzes on from what it kept.
    """
    conduct(**options)
