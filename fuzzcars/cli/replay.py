"""fuzzcars replay"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzzcars.cli.campaigns import print_finding
from fuzzcars.cli.options import json_option
from fuzzcars.cli.options.ci_job import ci_job_options
from fuzzcars.cli.options.fuzzing import limit_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, print_unchecked, say, show_progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.target import Target

if TYPE_CHECKING:
    from fuzzcars.campaign.ci_job import CiJob


@click.command("replay")
@target_options()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@limit_options()
@ci_job_options(with_coverage=False)
@json_option
def command(
    target: Target, paths: tuple[Path, ...], limits: FuzzSettings, ci_job: "CiJob", as_json: bool
) -> None:
    """Run inputs once each, and report what fails.

    Each PATH is an input, a folder of them, or a campaign's findings/, which makes a regression test.
    """
    from fuzzcars.campaign.versions import installed_versions
    from fuzzcars.core.caveats import Caveats
    from fuzzcars.corpus.folder import inputs_among
    from fuzzcars.findings.replaying import replay
    from fuzzcars.report.figures import count
    from fuzzcars.targets.builds import prepare
    from fuzzcars.targets.executor import Executor

    files = inputs_among(paths)
    with show_progress() as progress:
        build, caveats = prepare(target, progress), Caveats(progress)
        with Executor(build, limits, caveats) as executor:
            findings, failing = replay(executor, files, progress)
        for blind_spot in build.blind_spots:
            caveats.add(blind_spot)
    record = RunRecord(
        target=target.name, target_spec=target.spec, versions=installed_versions(build), findings=findings
    )
    ci_job.judge(record, caveats)
    record.unchecked = caveats.sentences
    ci_job.write_files(record)
    if as_json:
        about = {"target": target.name, "version": build.version, "inputs": len(files)}
        print_json(about | {"findings": findings, "unchecked": record.unchecked})
    else:
        for finding in findings:
            print_finding(finding)
            say(f"\n{finding.fault.report.rstrip()}\n")
        print_unchecked(record.unchecked)
        say(f"{count(len(files), 'input')}, {failing or 'none'} failing, {count(len(findings), 'finding')}")
    click.get_current_context().exit(int(record.failed))
