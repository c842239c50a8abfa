"""fuzzcars compare"""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource
from msgspec.structs import replace

from fuzzcars.cli.options import grammar_option, json_option, random_seed_option
from fuzzcars.cli.options.ci_job import baseline_option
from fuzzcars.cli.options.cluster import cluster_option
from fuzzcars.cli.options.fuzzing import fuzzing_options
from fuzzcars.cli.options.seeding import seeding_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, print_unchecked, say, show_progress, stdout
from fuzzcars.core.errors import InputError, unknown_name
from fuzzcars.core.records.comparison import ARMS, CONTROLS, Arm, Comparison, Plan
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Target
from fuzzcars.corpus.folder import CampaignFolder, exclusive_use

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster

_DEFAULT_ARMS: tuple[Arm, ...] = ("cars", "gcd", "rs", "mcmc", *CONTROLS)


@click.command("compare")
@target_options()
@grammar_option(default="the target's")
@click.option(
    "--methods",
    metavar="A,B,C",
    help=f"The arms, from {', '.join(ARMS)}. The first is tested against each of the others."
    f"  [default: {','.join(_DEFAULT_ARMS)}]",
)
@click.option("--trials", type=click.IntRange(1, 1000), default=5, help="Of each arm.")
@click.option(
    "--charge-seeding", is_flag=True, help="Make --time a trial's whole budget. Seeding may take half of it."
)
@seeding_options(count=20, choose_method=False)
@fuzzing_options()
@cluster_option
@baseline_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The comparison's folder.  [default: corpus/<target>-compare]",
)
@random_seed_option
@json_option
@click.pass_context
def command(
    ctx: click.Context,
    target: Target,
    grammar: str | None,
    methods: str | None,
    trials: int,
    charge_seeding: bool,
    seeding: SeedingSettings,
    fuzzing: FuzzSettings,
    cluster: "Cluster | None",
    baseline: Path | None,
    out: Path | None,
    random_seed: int,
    as_json: bool,
) -> None:
    """Compare ways to seed a target, in repeated trials.

    Each trial samples fresh seeds and fuzzes from them alone, with one worker: --jobs is the number of trials
    that fuzz side by side. Run again, it continues, and more --trials extend it.
    """
    from fuzzcars.campaign.compare import Trials, examples_of
    from fuzzcars.campaign.plan import open_comparison
    from fuzzcars.findings.baseline import Baseline
    from fuzzcars.formats import Format
    from fuzzcars.report.comparison import exports
    from fuzzcars.seeding.language import with_language
    from fuzzcars.targets.builds import prepare
    from fuzzcars.targets.cache import digest, file_digest

    if not (grammar := grammar or target.grammar):
        raise InputError(f"{target.name} has no grammar to make seeds from.", "Name one with --grammar.")
    language = Format.load(grammar)
    examples = examples_of(target, language)
    named = with_language(seeding, target.description, language) if language.is_bare else seeding
    arms = _arms(methods, has_examples=bool(examples))
    known = Baseline(baseline) if baseline else Baseline()
    folder = CampaignFolder.of(f"{target.name}-compare", out)
    with show_progress() as progress, exclusive_use(folder):
        build = prepare(target, progress)
        plan = Plan(
            target=target.name,
            target_spec=target.spec,
            target_options=target.options,
            target_version=build.version,
            grammar=language.name,
            grammar_sha256=language.grammar.sha256,
            format_digest=digest(language.digest, [file_digest(file) for file in examples]),
            counts_whole_files=False,
            methods=arms,
            seeding=replace(named, time_budget=fuzzing.time / 2) if charge_seeding else named,
            fuzzing=replace(fuzzing, jobs=1),
            charge_seeding=charge_seeding,
            random_seed=random_seed,
        )
        unchosen = ctx.get_parameter_source("random_seed") is ParameterSource.DEFAULT
        record = open_comparison(
            folder, plan, trials, keep_random_seed=unchosen, keep_language=not seeding.language
        )
        build = replace(build, target=replace(target, counts_whole_files=record.plan.counts_whole_files))
        Trials(record, folder, build, language, progress, cluster).run(fuzzing.jobs, known)
    if as_json:
        print_json(exports.as_json(record))
    else:
        _print_summary(record, folder)
    ctx.exit(int(any(finding.fails for finding in record.findings)))


def _arms(methods: str | None, has_examples: bool) -> tuple[Arm, ...]:
    if methods is None:
        return tuple(arm for arm in _DEFAULT_ARMS if has_examples or arm != "examples")
    arms: list[Arm] = []
    for name in map(str.strip, methods.lower().split(",")):
        if name not in ARMS:
            raise unknown_name("method", name, ARMS)
        if name in arms:
            raise InputError(f"--methods names {name} twice.", "For more of one method, raise --trials.")
        arms.append(name)
    if "examples" in arms and not has_examples:
        fix = "Leave `examples` out of --methods, or list `seeds` in a target.toml."
        raise InputError("There are no examples for this grammar.", fix)
    return tuple(arms)


def _print_summary(record: Comparison, folder: CampaignFolder) -> None:
    from rich import box
    from rich.table import Column, Table

    from fuzzcars.report.comparison import analysis, tables
    from fuzzcars.report.comparison.verdict import verdict

    rows = analysis.trial_rows(record)
    say(f"{record.plan.target}: {tables.design(record)}")
    for table in tables.summary_tables(rows, analysis.reach(record)):
        first, *others = (title.replace(", ", ",\n") for title in table.header)
        columns = [Column(title, justify="right", overflow="fold") for title in others]
        grid = Table(first, *columns, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
        for cells in table.rows:
            grid.add_row(*cells)
        say(f"\n{table.title}", "bold")
        stdout.print(grid, soft_wrap=False)
        say(table.note, "dim")
    for sighting in analysis.sightings(record):
        say(f"\nFound: {sighting.finding.fault.title}, in {sighting.met_in}", "red")
        say(f"  {sighting.finding.command}")
    print_unchecked(record.unchecked)
    answer, *remarks = verdict(record, rows)
    say(f"\n{answer}", "bold")
    for remark in remarks:
        say(remark)
    say(f"\nReport: {folder.report}")
