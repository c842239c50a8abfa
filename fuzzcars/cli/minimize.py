"""fuzzcars minimize"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzzcars.cli.options import Duration, grammar_option, json_option
from fuzzcars.cli.options.fuzzing import limit_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.errors import InputError
from fuzzcars.core.files import write_atomically
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build, Target


@click.command("minimize")
@target_options()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="Where the result goes.  [default: PATH.min]")
@grammar_option(default="the target's")
@click.option(
    "--time", "seconds", type=Duration(), default=60, help="The longest that shrinking a file takes."
)
@limit_options()
@json_option
def command(
    target: Target,
    path: Path,
    out: Path | None,
    grammar: str | None,
    seconds: float,
    limits: FuzzSettings,
    as_json: bool,
) -> None:
    """Shrink a failing input, or prune a folder of inputs.

    A file shrinks to the smallest input found with the same fault. Of a folder, the inputs that keep its
    coverage are copied. PATH is never changed, and nothing is overwritten.
    """
    from fuzzcars.targets.builds import prepare

    out = out or Path(f"{path.resolve()}.min")
    if out.exists() and not (path.is_dir() and out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} is there already.", "Move it away, or choose another --out.")
    with show_progress() as progress:
        build = prepare(target, progress)
        if path.is_dir():
            unit, before, after = "inputs", *_prune(build, path, out, limits, progress)
        else:
            unit, before, after = "bytes", *_shrink(build, grammar, path, out, seconds, limits, progress)
    if as_json:
        print_json({f"{unit}_before": before, f"{unit}_after": after, "out": out})
    else:
        say(f"Kept {after:,} of {before:,} {unit} in {out}")


def _shrink(
    build: Build,
    grammar: str | None,
    file: Path,
    out: Path,
    seconds: float,
    limits: FuzzSettings,
    progress: Progress,
) -> tuple[int, int]:
    from fuzzcars.findings.minimizing import minimize
    from fuzzcars.findings.replaying import faults_of
    from fuzzcars.grammar import Grammar
    from fuzzcars.targets.executor import Rerunner

    grammar = grammar or build.target.grammar
    loaded = Grammar.load(grammar) if grammar else None
    with Rerunner(build, limits) as rerunner:
        fault = dict(faults_of(rerunner, [file], progress)).get(file)
        if not fault:
            raise InputError(
                f"{file} does not fail, so there is no fault to keep.", "To prune, name a folder."
            )
        progress.update("Minimising", detail=fault.title)
        data = file.read_bytes()
        smallest = minimize(rerunner, loaded, data, fault.signature, seconds)
    write_atomically(out, smallest)
    return len(data), len(smallest)


def _prune(
    build: Build, folder: Path, out: Path, limits: FuzzSettings, progress: Progress
) -> tuple[int, int]:
    from fuzzcars.coverage.tracer import CoverageTracer, prune
    from fuzzcars.findings.store import inputs_among

    files = inputs_among([folder])
    if not files:
        raise InputError(f"There are no inputs in {folder}.")
    with CoverageTracer(build, limits.timeout, limits.memory) as replayer:
        kept = prune(replayer, files, progress)
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".") as scratch:  # so that `out` is whole or not there
        draft = Path(scratch, "kept")
        for file in kept:
            write_atomically(draft / file.relative_to(folder), file.read_bytes())
        draft.mkdir(exist_ok=True)
        draft.replace(out)
    return len(files), len(kept)
