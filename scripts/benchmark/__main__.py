"""Measures fuzzcars beside its baselines, in one run: python scripts/benchmark --help"""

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
@click.option("--seconds", default=12.0, help="For each case.")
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


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


main()
