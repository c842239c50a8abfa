"""Rebuilds the coverage tables of docs/results.md, on bundled targets or on any folder with a target.toml.

python scripts/coverage_figures.py sqlite targets/* --case "--method random --time 60" --case "--budget 3m"
"""

import json
import shlex
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click


def run(target: str, case: str, seed: int, out: Path) -> float:
    """The share of lines that fuzzcars itself counts."""
    options = [f"--target={target}", f"--out={out}", f"--seed={seed}", "--json", *shlex.split(case)]
    done = subprocess.run([sys.executable, "-m", "fuzzcars", "run", *options], capture_output=True, text=True)
    if done.returncode > 1:  # 1 means findings
        raise click.ClickException(done.stderr)
    document = json.loads(done.stdout)
    return 100 * document["lines_covered"] / document["lines_total"]


def ruled(ruler: str, target: str, out: Path) -> float:
    command = [*shlex.split(ruler), target, out / "queue"]
    covered, total, *_ = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return 100 * int(covered) / int(total)


@click.command(help=__doc__)
@click.argument("targets", nargs=-1, required=True)
@click.option("--case", "cases", multiple=True, default=["--budget 3m --jobs 2"], help="Options of `run`.")
@click.option("--runs", default=3)
@click.option(
    "--ruler",
    help="A command that is given the target and the queue, and prints the lines covered and all lines.",
)
def main(targets: tuple[str, ...], cases: tuple[str, ...], runs: int, ruler: str | None) -> None:
    click.echo("| Options | Target | Median | Runs |\n|---|---|--:|---|")
    for case in cases:
        for target in targets:
            shares = []
            for seed in range(1, runs + 1):
                with TemporaryDirectory() as out:
                    own = run(target, case, seed, Path(out))
                    shares.append(ruled(ruler, target, Path(out)) if ruler else own)
            each = ", ".join(f"{share:.1f}" for share in shares)
            click.echo(f"| `{case}` | {Path(target).name} | {statistics.median(shares):.1f}% | {each} |")


main()
