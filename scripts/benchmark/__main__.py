"""Measures fuzzcars beside its baselines, in one run: python scripts/benchmark --help"""

import functools
import statistics
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from commands import Usage

import fuzzcars.model  # noqa: F401  It sets options that torch reads when it is imported.
from fuzzcars.core.records.seeding import DEFAULT_MODEL, PRECISIONS, Precision

model_option = click.option("--model", default=DEFAULT_MODEL)
device_option = click.option("--device")


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Each command prints a Markdown table. Run one at a time, on an idle machine."""


@main.command("sampling")
@model_option
@device_option
@click.option("--precision", type=click.Choice(PRECISIONS))
@click.option("--seconds", default=20.0, help="For each sampler.")
@click.option("--texts", default=256, help="For the cases that run to their end.")
def time_sampling(
    model: str, device: str | None, precision: Precision | None, seconds: float, texts: int
) -> None:
    """Tokens a second of each sampler, beside `generate` and the matrix products alone."""
    import sampling

    header("Case", "Tokens/s", "`generate`", "Times that", "Matrix limit", "Share of that")
    for case, speed, one_row, limit in sampling.measure(model, device, precision, seconds, texts):
        row(
            case,
            f"{speed:,.0f}",
            f"{one_row:.1f}",
            f"{speed / one_row:.0f}",
            f"{limit:,.0f}",
            f"{speed / limit:.0%}",
        )


@main.command("gpu")
@model_option
@click.option("--seconds", default=2.0, help="For each run of a sampler.")
@click.option("--runs", default=3, help="Of each case.")
def time_gpu(model: str, seconds: float, runs: int) -> None:
    """Tokens a second with random weights in the shape of Llama 3.1 8B, and --model's tokens."""
    import gpu

    header("Case", "Median tokens/s", "Lowest", "Highest")
    for case, run in gpu.cases(model, seconds):
        speeds = [run() for _ in range(runs)]
        row(case, *(f"{figure(speeds):,.0f}" for figure in (statistics.median, min, max)))


@main.command("questions")
@model_option
@click.option("--count", default=250)
@click.option("--beside", type=click.Path(exists=True, path_type=Path), help="Another checkout of fuzzcars.")
def time_questions(model: str, count: int, beside: Path | None) -> None:
    """Short prompts with a common start, each answered by one line."""
    import questions

    header("Checkout", "Seconds to load", "MiB to load", "Tokens", "Seconds", "Tokens/s")
    for checkout in filter(None, [Path(__file__).parents[2], beside]):
        *figures, tokens, seconds = questions.measure(checkout, model, count)
        row(
            checkout, *(f"{figure:,.0f}" for figure in (*figures, tokens, seconds)), f"{tokens / seconds:.1f}"
        )


@main.command("llama.cpp")
@model_option
@click.option(
    "--programs", type=click.Path(exists=True, path_type=Path), required=True, help="Its bin folder."
)
@click.option(
    "--setup", "setups", multiple=True, default=["Q8_0"], help="A number format and server options."
)
@click.option("--texts", default=64)
def time_llama_cpp(model: str, programs: Path, setups: tuple[str, ...], texts: int) -> None:
    """Tokens a second beside llama.cpp's server. It needs the Python package gguf."""
    import llama_cpp

    header("Case", "Tokens/s")
    with TemporaryDirectory() as scratch:
        for case, speed in llama_cpp.measure(model, programs, setups, texts, Path(scratch)):
            row(case, f"{speed:,.0f}")


@main.command("precision")
@model_option
@device_option
@click.option("--texts", default=12, help="Of each bundled format's examples.")
@click.option("--tokens", default=48, help="Of each text.")
def compare_precisions(model: str, device: str | None, texts: int, tokens: int) -> None:
    """How far bfloat16 and int8 are from float32."""
    import precision

    header("Precision", "Tokens", "Mean KL divergence, nats")
    for name, compared, divergence in precision.measure(model, device, texts, tokens):
        row(name, f"{compared:,}", f"{divergence:.4f}")


@main.command("attempts")
@model_option
@device_option
@click.option("--count", default=100)
@click.option("--token-budget", default=10_000)
def count_attempts(model: str, device: str | None, count: int, token_budget: int) -> None:
    """Attempts that each exact sampler needs under one fixed prompt."""
    import attempts

    from fuzzcars import Model

    header("Grammar", "Method", "Samples", "Attempts", "Tokens")
    for grammar, method, cost in attempts.measure(Model.load(model, device), count, token_budget):
        row(grammar, method, cost.accepted, f"{cost.attempts:,}", f"{cost.tokens:,}")


@main.command("trie")
@model_option
@device_option
@click.option("--attempts", "last", default=10_000)
def watch_trie(model: str, device: str | None, last: int) -> None:
    """Memory while CARS keeps learning under one prompt."""
    import attempts

    from fuzzcars import Model

    header("Attempts", "Samples", "Nodes", "MiB")
    for cost, nodes, memory in attempts.memory(Model.load(model, device), last):
        row(f"{cost.attempts:,}", f"{cost.accepted:,}", f"{nodes:,}", f"{memory:,.0f}")


@main.command("seeds")
@click.option("--counts", nargs=2, default=(10, 1000), help="Seeds in the small and the large job.")
def time_seeds(counts: tuple[int, int]) -> None:
    """Time and peak memory of sampling and seeding, through the command line and Python."""
    import seeds

    growth_table("Seeds", counts, seeds.measure)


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


@main.command("memory")
@click.option("--target", default="sqlite", help="A bundled target.")
@click.option("--minutes", default=10, type=click.IntRange(1, 100))
def watch_memory(target: str, minutes: int) -> None:
    """A worker's resident memory in each minute of fuzzing from the examples."""
    import memory

    header("Minute", "Executions", "Edges", "Inputs kept", "Median MiB", "Peak MiB")
    with TemporaryDirectory() as scratch:
        for figures in memory.measure(target, minutes, Path(scratch)):
            row(*(f"{figure:,.0f}" for figure in figures))


@main.command("scale")
@click.option("--target", default="json-c", help="A bundled target.")
@click.option("--sizes", nargs=2, default=(100, 50_000), help="Files in the small and the large corpus.")
def time_scale(target: str, sizes: tuple[int, int]) -> None:
    """Time and peak memory of the commands that read a whole corpus."""
    import scale

    growth_table("Files", sizes, functools.partial(scale.measure, target))


def growth_table(
    unit: str, sizes: Iterable[int], measure: Callable[[int, Path], Iterable[tuple[str, Usage]]]
) -> None:
    header("Command", unit, "Seconds", "MiB", "Times the small job: size, seconds, memory")
    small = {}
    for size in sizes:
        with TemporaryDirectory() as scratch:
            for case, (seconds, memory) in measure(size, Path(scratch)):
                now = (size, seconds, memory)
                growth = (f"{a / b:.1f}" for a, b in zip(now, small.setdefault(case, now), strict=True))
                row(case, f"{size:,}", f"{seconds:.1f}", f"{memory:.0f}", ", ".join(growth))


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


main()
