"""What `run` and `fuzz` share: all but the seeding."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict, replace

from fuzzcars.cli.options import (
    grammar_option,
    is_given,
    json_option,
    no_examples_option,
    out_option,
    random_seed_option,
    stacked,
)
from fuzzcars.cli.options.ci_job import ci_job_options
from fuzzcars.cli.options.fuzzing import fuzzing_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, print_unchecked, say, show_progress
from fuzzcars.core.records.coverage import Totals
from fuzzcars.core.records.findings import STATUSES, Finding
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import Measurement, RunRecord
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Target
from fuzzcars.corpus.folder import CampaignFolder

if TYPE_CHECKING:
    from fuzzcars.campaign.ci_job import CiJob
    from fuzzcars.cluster.scheduler import Cluster

_FINDINGS_SHOWN = 10
_PLACES_OF_A_REFUSAL = 3

# The arguments of `conduct`, but for `seeding`, `has_budget` and `cluster`.
campaign_options = stacked(
    click.argument("inputs", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path)),
    target_options(),
    grammar_option(),
    out_option,
    fuzzing_options(),
    no_examples_option,
    click.option("--no-learning", is_flag=True, help="Harvest nothing and learn nothing from the target."),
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
    no_learning: bool,
    random_seed: int,
    ci_job: "CiJob",
    as_json: bool,
    seeding: SeedingSettings | None = None,
    has_budget: bool = False,
    cluster: "Cluster | None" = None,
) -> None:
    from fuzzcars.campaign.campaign import Campaign
    from fuzzcars.campaign.record import format_of
    from fuzzcars.campaign.run import run_campaign

    folder = CampaignFolder.of(target.name, out)
    with show_progress() as progress:
        campaign = Campaign(
            target=target,
            format=format_of(folder, target, grammar, progress),
            folder=folder,
            fuzzing=fuzzing,
            random_seed=random_seed,
            seeding=replace(seeding, use_examples=not no_examples) if seeding else None,
            has_budget=has_budget,
            may_choose_model=not is_given("model"),
            learning=not no_learning,
            user_inputs=inputs,
            use_examples=not no_examples,
            cluster=cluster,
        )
        record = run_campaign(campaign, ci_job, progress)
    (_print_document if as_json else _print_summary)(record, folder)
    click.get_current_context().exit(int(record.failed))


def print_finding(finding: Finding) -> None:
    known = finding.status == "baseline"
    label = "" if finding.status == "new" else " (in the baseline)" if known else f" ({finding.status})"
    say(f"\n{finding.fault.title}{label}", "bold" if known else "bold red")
    say("  " + finding.fault.message.partition("\n")[0][:200])
    for frame in finding.fault.own_stack[:1]:
        say(f"  at {frame.file}:{frame.line}")
    if finding.fails and finding.status != "new":
        say(f"  {finding.remark or STATUSES[finding.status]}")
    say(f"  {finding.command}")


def _print_document(record: RunRecord, folder: CampaignFolder) -> None:
    sitting, measurement = record.fuzzings[-1], record.measurement
    print_json(
        {
            "target": record.target,
            "version": record.target_version,
            **asdict(measurement.coverage.totals if measurement else Totals()),
            "by_origin": measurement.by_origin if measurement else [],
            "efforts": sitting.efforts,
            "below_floor": record.below_floor,
            "executions": sitting.executions,
            "seconds": sitting.seconds,
            "mutator_share": sitting.mutator_share,
            "random_seed": sitting.random_seed,
            "findings": [finding for finding in record.findings if finding.is_open],
            "fixed": [finding.id for finding in record.findings if finding.status == "fixed"],
            "expected": [finding.id for finding in record.findings if finding.status == "expected"],
            "unchecked": record.unchecked,
            "out": folder.root,
            "report": folder.report,
        }
    )


def _print_summary(record: RunRecord, folder: CampaignFolder) -> None:
    from fuzzcars.report.figures import count

    sitting = record.fuzzings[-1]
    say(f"{record.target}: {record.target_version}", "bold")
    rate = sitting.executions / (sitting.seconds or 1)
    say(f"Fuzzed    {sitting.seconds:.0f} s, {count(sitting.executions, 'execution')} ({rate:,.0f} a second)")
    if record.measurement:
        _print_coverage(record, record.measurement)
    if record.below_floor:
        say(f"          That is below --min-coverage {record.min_coverage:g}.", "bold red")
    statuses = Counter(finding.status for finding in record.findings)
    names = {status: "in the baseline" if status == "baseline" else status for status in STATUSES}
    tally = ", ".join(f"{statuses[status]} {name}" for status, name in names.items() if statuses[status])
    say(f"Findings  {tally} ({folder.findings})" if tally else "Findings  none")
    say(f"Report    {folder.report}")
    print_unchecked(record.unchecked)
    _print_failing([finding for finding in record.findings if finding.fails])


def _print_coverage(record: RunRecord, measurement: Measurement) -> None:
    from fuzzcars.report.figures import ORIGIN_NAMES, count, duration, percent, ratio

    totals = measurement.coverage.totals
    share = percent(ratio(totals.lines_covered, totals.lines_total))
    apart = f", apart from {totals.import_lines:,} that run on import" if totals.import_lines else ""
    say(f"Covered   {share} of lines ({totals.lines_covered:,} of {totals.lines_total:,}{apart})")
    before = 0
    for step in measurement.by_origin:
        added, before = step.totals.lines_covered - before, step.totals.lines_covered
        effort = record.effort(step.origin)
        cost = f", {duration(effort.seconds)}" if effort and effort.seconds else ""
        say(f"          {added:>+7,} from {ORIGIN_NAMES[step.origin]} ({count(step.inputs, 'input')}{cost})")


def _print_failing(findings: list[Finding]) -> None:
    for finding in findings[:_FINDINGS_SHOWN]:
        print_finding(finding)
    if len(findings) > _FINDINGS_SHOWN:
        say(f"\nThe report has {len(findings) - _FINDINGS_SHOWN} more.")
    # Only exceptions have names in this shape. One that is raised in many places is often meant.
    for kind, places in Counter(finding.fault.signature.kind for finding in findings).items():
        if places >= _PLACES_OF_A_REFUSAL and kind.endswith(("Error", "Exception")):
            say(f"\nIf {kind} is how the target refuses bad input, add: --expect {kind}")
