"""Measures fuzzcars beside its baselines, in one run: python scripts/benchmark --help"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzzcars.core.records.seeding import DEFAULT_MODEL

model_option = click.option("--model", default=DEFAULT_MODEL)
device_option = click.option("--device")


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Each command prints a Markdown table. Run one at a time, on an idle machine."""


@main.command("sampling")
@model_option
@device_option
@click.option("--seconds", default=10.0, help="For each case.")
@click.option(
    "--as-8b", is_flag=True, help="Random weights in the shape of Llama 3.1 8B, with --model's tokens."
)
def time_sampling(model: str, device: str | None, seconds: float, as_8b: bool) -> None:
    """Tokens a second of each sampler, beside `generate`."""
    import sampling

    header("Case", "Tokens/s", "Times one row")
    baseline = 0.0
    for case, speed in sampling.measure(model, device, seconds, as_8b):
        baseline = baseline or speed
        row(case, f"{speed:,.0f}", f"{speed / baseline:.1f}")


@main.command("attempts")
@model_option
@device_option
@click.option("--count", default=20)
@click.option("--token-budget", default=5000)
def count_attempts(model: str, device: str | None, count: int, token_budget: int) -> None:
    """Attempts that each exact sampler needs under one fixed prompt."""
    import attempts

    from fuzzcars import Model

    header("Grammar", "Method", "Samples", "Attempts", "Tokens")
    for grammar, method, cost in attempts.measure(Model.load(model, device), count, token_budget):
        row(grammar, method, cost.accepted, f"{cost.attempts:,}", f"{cost.tokens:,}")


@main.command("fuzzing")
@click.option("--target", "targets", multiple=True, default=["sqlite", "json-c"], help="A bundled C target.")
@click.option("--seconds", default=15, help="For each case.")
def time_fuzzing(targets: tuple[str, ...], seconds: int) -> None:
    """Executions a second under byte mutation, and how soon a second `run` is fuzzing."""
    import fuzzing

    header("Case", "Measured", "Baseline", "Ratio")
    for target in targets:
        with TemporaryDirectory() as scratch:
            for case, rate, baseline in fuzzing.rates(target, seconds, Path(scratch)):
                row(case, f"{rate:,.0f}/s", f"{baseline:,.0f}/s", f"{rate / baseline:.2f}")
            delay = fuzzing.seconds_until_fuzzing(target, Path(scratch))
            row(f"{target}, until a second run is fuzzing", f"{delay:.1f} s", "", "")


@main.command("scale")
@click.option("--target", default="json-c", help="A bundled target.")
@click.option("--sizes", nargs=2, default=(100, 50_000), help="Files in the small and the large corpus.")
def time_scale(target: str, sizes: tuple[int, int]) -> None:
    """Time and peak memory of the commands that read a whole corpus."""
    import scale

    header("Command", "Files", "Seconds", "MiB", "Times the small corpus: files, seconds, memory")
    small = {}
    for size in sizes:
        with TemporaryDirectory() as scratch:
            for case, seconds, memory in scale.measure(target, size, Path(scratch)):
                now = (size, seconds, memory)
                growth = (f"{a / b:.1f}" for a, b in zip(now, small.setdefault(case, now), strict=True))
                row(case, f"{size:,}", f"{seconds:.1f}", f"{memory:.0f}", ", ".join(growth))


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


main()
