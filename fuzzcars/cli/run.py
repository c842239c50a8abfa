"""fuzzcars run"""

from typing import Any

import click

from fuzzcars.cli.campaigns import campaign_options, conduct
from fuzzcars.cli.options.budget import budget_option
from fuzzcars.cli.options.cluster import cluster_option
from fuzzcars.cli.options.seeding import seeding_options


@click.command("run")
@campaign_options
@seeding_options()
@budget_option
@cluster_option
def command(**options: Any) -> None:
    """The main job: build, learn, seed, fuzz, measure, report.

    Learning, the model and fuzzing share one --budget. With --count or --time they run in turn instead.
    Each DIR holds inputs of your own to start from. Run again, it continues from what it kept.
    """
    conduct(**options)
