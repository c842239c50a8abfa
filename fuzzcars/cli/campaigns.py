"""What `run` and `fuzz` share: all but the seeding."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict, replace

from fuzzcars.cli.options import (
    grammar_option,
    json_option,
    no_examples_option,
    out_option,
    random_seed_option,
    stacked,
)
from fuzzcars.cli.options.ci_job import ci_job_options
from fuzzcars.cli.options.fuzzing import fuzzing_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Target
from fuzzcars.corpus.folder import CampaignFolder

if TYPE_CHECKING:
    from fuzzcars.campaign.ci_job import CiJob
    from fuzzcars.cluster.scheduler import Cluster

_FINDINGS_SHOWN = 10
_PLACES_OF_A_REFUSAL = 3

# The arguments of `conduct`, but for `seeding` and `cluster`.
campaign_options = stacked(
    click.argument("inputs", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path)),
    target_options(),
    grammar_option(),
    out_option,
    fuzzing_options(),
    no_examples_option,
    random_seed_option,
    ci_job_options(),
    json_option,
)


def conduct(
    inputs: tuple[Path, ...],
    target: Target,
    grammar: str | None,
    out: Path | None,
    fuzzing: FuzzSettings,
    no_examples: bool,
    random_seed: int,
    ci_job: "CiJob",
    as_json: bool,
    seeding: SeedingSettings | None = None,
    cluster: "Cluster | None" = None,
) -> None:
    from fuzzcars.campaign.record import grammar_of
    from fuzzcars.campaign.run import Campaign, run_campaign

    folder = CampaignFolder.of(target.name, out)
    with show_progress() as progress:
        campaign = Campaign(
            target=target,
            grammar=grammar_of(folder, target, grammar, progress),
            folder=folder,
            fuzzing=fuzzing,
            random_seed=random_seed,
            seeding=replace(seeding, use_examples=not no_examples) if seeding else None,
            user_inputs=inputs,
            use_examples=not no_examples,
            cluster=cluster,
        )
        record = run_campaign(campaign, ci_job, progress)
    (_print_document if as_json else _print_summary)(record, folder)
    click.get_current_context().exit(int(record.failed))


def print_finding(finding: Finding) -> None:
    known = finding.status == "baseline"
    say(f"\n{finding.fault.title}{' (in the baseline)' if known else ''}", "bold" if known else "bold red")
    say("  " + finding.fault.message.partition("\n")[0][:200])
    for frame in finding.fault.stack[:1]:
        say(f"  at {frame.file}:{frame.line}")
    say(f"  {finding.command}")


def _print_document(record: RunRecord, folder: CampaignFolder) -> None:
    assert record.measurement
    sitting = record.fuzzings[-1]
    print_json(
        {
            "target": record.target,
            "version": record.target_version,
            **asdict(record.measurement.coverage.totals),
            "by_origin": record.measurement.by_origin,
            "below_floor": record.below_floor,
            "executions": sitting.executions,
            "seconds": sitting.seconds,
            "mutator_share": sitting.mutator_share,
            "random_seed": sitting.random_seed,
            "findings": [finding for finding in record.findings if finding.status != "fixed"],
            "fixed": [finding.id for finding in record.findings if finding.status == "fixed"],
            "out": folder.root,
            "report": folder.report,
        }
    )


def _print_summary(record: RunRecord, folder: CampaignFolder) -> None:
    from fuzzcars.report.figures import ORIGIN_NAMES, count, percent, ratio

    assert record.measurement
    sitting, totals = record.fuzzings[-1], record.measurement.coverage.totals
    say(f"{record.target}: {record.target_version}", "bold")
    rate = sitting.executions / (sitting.seconds or 1)
    say(f"Fuzzed    {sitting.seconds:.0f} s, {count(sitting.executions, 'execution')} ({rate:,.0f} a second)")
    share = percent(ratio(totals.lines_covered, totals.lines_total))
    say(f"Covered   {share} of lines ({totals.lines_covered:,} of {totals.lines_total:,})")
    before = 0
    for step in record.measurement.by_origin:
        added, before = step.totals.lines_covered - before, step.totals.lines_covered
        say(f"          {added:>+7,} from {ORIGIN_NAMES[step.origin]} ({count(step.inputs, 'input')})")
    if record.below_floor:
        say(f"          That is below --min-coverage {record.min_coverage:g}.", "bold red")
    statuses = [finding.status for finding in record.findings]
    names = {"new": "new", "baseline": "in the baseline", "fixed": "fixed"}
    tally = ", ".join(f"{statuses.count(s)} {name}" for s, name in names.items() if s in statuses)
    say(f"Findings  {tally} ({folder.findings})" if tally else "Findings  none")
    say(f"Report    {folder.report}")
    _print_new([finding for finding in record.findings if finding.status == "new"])


def _print_new(findings: list[Finding]) -> None:
    for finding in findings[:_FINDINGS_SHOWN]:
        print_finding(finding)
    if len(findings) > _FINDINGS_SHOWN:
        say(f"\nThe report has {len(findings) - _FINDINGS_SHOWN} more.")
    # Only exceptions have names in this shape. One that is raised in many places is often meant.
    for kind, places in Counter(finding.fault.signature.kind for finding in findings).items():
        if places >= _PLACES_OF_A_REFUSAL and kind.endswith(("Error", "Exception")):
            say(f"\nIf {kind} is how the target refuses bad input, add: --expect {kind}")
