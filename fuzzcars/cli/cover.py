"""fuzzcars cover"""

from pathlib import Path

import click
from msgspec.structs import asdict

from fuzzcars.cli.options import json_option
from fuzzcars.cli.options.ci_job import annotate_option, lcov_option
from fuzzcars.cli.options.fuzzing import limit_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.errors import InputError
from fuzzcars.core.files import write_atomically
from fuzzcars.core.records.coverage import Coverage
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Target

_FILES_SHOWN = 15


@click.command("cover")
@target_options()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@limit_options()
@lcov_option
@annotate_option
@json_option
def command(
    target: Target,
    paths: tuple[Path, ...],
    limits: FuzzSettings,
    lcov: Path | None,
    annotate: Path | None,
    as_json: bool,
) -> None:
    """Measure the lines and branches that inputs cover.

    Each PATH is an input, or a folder of them.
    """
    from fuzzcars.core.caveats import Caveats
    from fuzzcars.core.feedback import Verdict
    from fuzzcars.corpus.folder import inputs_among
    from fuzzcars.coverage.tracer import CoverageTracer, trace_files
    from fuzzcars.report import coverage_files
    from fuzzcars.targets.builds import prepare

    inputs = inputs_among(paths)
    if not inputs:
        raise InputError(f"There are no inputs in {', '.join(map(str, paths))}.")
    with show_progress() as progress:
        build = prepare(target, progress)
        with CoverageTracer(build, limits, Caveats(progress)) as tracer:
            verdicts = {file: trace.verdict for file, trace in trace_files(tracer, inputs, progress)}
            coverage = tracer.coverage()
    accepted = sum(verdict is Verdict.ACCEPTED for verdict in verdicts.values())
    died = [file for file, verdict in verdicts.items() if verdict is Verdict.DIED]
    if lcov:
        write_atomically(lcov, coverage_files.lcov(coverage).encode())
    if annotate:
        coverage_files.write_annotated_source(coverage, annotate)
    if as_json:
        files = [{"name": file.name, **asdict(file.totals)} for file in coverage.files]
        about = {"target": target.name, "version": build.version, "inputs": len(inputs), "accepted": accepted}
        print_json({**about, **asdict(coverage.totals), "died": died, "files": files})
    else:
        say(f"{target.name}: {build.version}", "bold")
        say(f"Inputs: {len(inputs):,}, of which the target accepts {accepted:,}")
        if died:
            say(f"It fails on {len(died):,}, such as {died[0]}. `fuzzcars replay` shows how.", "bold red")
        _print_table(coverage)


def _print_table(coverage: Coverage) -> None:
    from fuzzcars.report.figures import count, percent, ratio

    def cell(covered: int, total: int) -> str:
        return f"{covered:>7,} of {total:<7,} {percent(ratio(covered, total)):>6}"

    largest = sorted(coverage.files, key=lambda file: -file.totals.lines_total)[:_FILES_SHOWN]
    rows = [(file.name, file.totals, "") for file in largest] if len(largest) > 1 else []
    left_out = len(coverage.files) - len(largest)
    total = f"Total, with {count(left_out, 'smaller file')}" if left_out else "Total"
    say(f"\n{'Lines':^25}  {'Branches':^25}".rstrip())
    for name, totals, style in [*rows, (total, coverage.totals, "bold")]:
        lines = cell(totals.lines_covered, totals.lines_total)
        say(f"{lines}  {cell(totals.branches_covered, totals.branches_total)}  {name}", style)
    if coverage.totals.import_lines:
        say(f"\n{count(coverage.totals.import_lines, 'more line')} run on import, and do not count.")
