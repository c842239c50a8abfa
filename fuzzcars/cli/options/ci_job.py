"""The options of a CI job: what fails it, and which files it leaves."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzcars.cli.options import Decorator, option_group
from fuzzcars.core.errors import InputError

if TYPE_CHECKING:
    from fuzzcars.campaign.ci_job import CiJob


class _Destination(click.Path):
    """A place that is written after the run, and so is checked before it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        nearest = next(filter(Path.exists, Path(value).absolute().parents), Path("/"))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            self.fail(f"{str(nearest)!r} is not a folder that can be written to.", param, ctx)
        return super().convert(value, param, ctx)


_FILE = _Destination(dir_okay=False, path_type=Path)
_FOLDER = _Destination(file_okay=False, path_type=Path)

lcov_option = click.option("--lcov", type=_FILE, help="Write the coverage as an lcov file.")
annotate_option = click.option(
    "--annotate", type=_FOLDER, help="Write the source as HTML, with each line marked."
)
baseline_option = click.option(
    "--baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Known findings, which are no failure.",
)


def _ci_job(baseline: Path | None, new_baseline: Path | None, **values: Any) -> "CiJob":
    from fuzzcars.campaign.ci_job import CiJob
    from fuzzcars.findings.baseline import Baseline

    if values["prune_baseline"] and not new_baseline:
        raise InputError("--prune-baseline changes what --write-baseline writes.", "Give both.")
    known = [*filter(None, [baseline]), *filter(Path.is_file, filter(None, [new_baseline]))]
    return CiJob(baseline=Baseline(*known), new_baseline=new_baseline, **values)


def ci_job_options(with_coverage: bool = True) -> Decorator:
    """Gives the command `ci_job: CiJob`."""
    of_coverage = (
        click.option(
            "--min-coverage",
            type=click.FloatRange(0, 100),
            metavar="PERCENT",
            help="Fail if fewer lines are covered.",
        ),
        lcov_option,
        annotate_option,
    )
    return option_group(
        "ci_job",
        _ci_job,
        baseline_option,
        click.option(
            "--write-baseline", "new_baseline", type=_FILE, help="Add all findings to this baseline."
        ),
        click.option(
            "--prune-baseline", is_flag=True, help="Drop its entries that name no finding of this run."
        ),
        click.option("--sarif", type=_FILE, help="Write the findings as SARIF."),
        click.option("--junit", type=_FILE, help="Write the results as JUnit XML."),
        *(of_coverage if with_coverage else ()),
    )
