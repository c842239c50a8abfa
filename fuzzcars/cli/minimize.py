"""fuzzcars minimize"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from fuzzcars.cli.options import Duration, grammar_option, json_option
from fuzzcars.cli.options.fuzzing import limit_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import InputError
from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import save_input
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build, Target

if TYPE_CHECKING:
    from fuzzcars.targets.faults import Sighting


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
    from fuzzcars.findings.replaying import sightings_of
    from fuzzcars.grammar import Grammar
    from fuzzcars.targets.executor import Executor

    others: dict[object, Path] = {}

    def keep_other(other: "Sighting") -> None:
        if other.fault.signature not in others:
            path = others[other.fault.signature] = save_input(Path(f"{out}.others"), other.data)
            progress.note(f"Met another fault, {other.fault.title}. Its input is {path}.")

    grammar = grammar or build.target.grammar
    loaded = Grammar.load(grammar) if grammar else None
    with Executor(build, limits, Caveats(progress)) as executor:
        if not (sightings := sightings_of(executor, file)):
            raise InputError(
                f"{file} does not fail, so there is no fault to keep.", "To prune, name a folder."
            )
        sighting = next((each for each in sightings if each.is_fatal), sightings[0])
        progress.update("Minimising", detail=sighting.fault.title)
        smallest = minimize(executor, loaded, sighting, seconds, keep_other).data
    write_atomically(out, smallest)
    return len(sighting.data), len(smallest)


def _prune(
    build: Build, folder: Path, out: Path, limits: FuzzSettings, progress: Progress
) -> tuple[int, int]:
    from fuzzcars.corpus.folder import inputs_among
    from fuzzcars.coverage.tracer import CoverageTracer, prune

    files = inputs_among([folder])
    if not files:
        raise InputError(f"There are no inputs in {folder}.")
    with CoverageTracer(build, limits, Caveats(progress)) as tracer:
        kept = prune(tracer, files, progress)
        if tracer.deaths():
            progress.note("Some of the inputs fail. `fuzzcars replay` shows how.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".") as scratch:  # so that `out` is whole or not there
        draft = Path(scratch, "kept")
        for file in kept:
            write_atomically(draft / file.relative_to(folder), file.read_bytes())
        draft.mkdir(exist_ok=True)
        draft.replace(out)
    return len(files), len(kept)
