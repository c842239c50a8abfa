"""What the three experiments share: their options, their intervals and their output."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click
import msgspec
from scipy import stats

from fuzzcars import DEFAULT_MODEL, METHODS, FuzzcarsError, Model, SamplerSettings, Table
from fuzzcars.report import statistics

SAMPLERS = [method for method in METHODS if method != "random"]
POSITIVE = click.IntRange(min=1)
Results = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    model_name: str
    samplers: list[SamplerSettings]
    """One for each method, and otherwise alike."""
    count: int
    seed: int

    @functools.cached_property
    def model(self) -> Model:
        return Model.load(self.model_name)


class Names(click.ParamType):  # type: ignore[type-arg]
    """Some of the known names, with commas between them."""

    name = "a,b,..."

    def __init__(self, known: Sequence[str]) -> None:
        self._choice = click.Choice(known)

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> list[str]:
        return [self._choice.convert(name, param, ctx) for name in dict.fromkeys(value.split(","))]


def experiment(
    count: int, counted: str, temperature: float, max_tokens: int
) -> Callable[[Callable[..., tuple[Results, list[Table]]]], click.Command]:
    """Makes a command of a function that takes a `Setup` and returns each method's results, and tables."""
    defaults = SamplerSettings()

    def decorate(measure: Callable[..., tuple[Results, list[Table]]]) -> click.Command:
        @click.command(context_settings={"show_default": True})
        @click.option("--methods", type=Names(SAMPLERS), default=",".join(SAMPLERS))
        @click.option("--count", type=POSITIVE, default=count, help=f"How many {counted}.")
        @click.option("--model", default=DEFAULT_MODEL, help="A Hugging Face name[@revision], or a folder.")
        @click.option("--temperature", default=temperature)
        @click.option("--max-tokens", type=POSITIVE, default=max_tokens, help="The longest sample.")
        @click.option("--steps", default=defaults.steps, help="Of an MCMC chain.")
        @click.option("--particles", default=defaults.particles, help="Of SMC.")
        @click.option("--seed", type=click.IntRange(min=0), default=0, help="For every random choice.")
        @click.option("--json", "as_json", is_flag=True, help="Print JSON, and the tables on stderr.")
        @functools.wraps(measure)
        def command(as_json: bool, **options: Any) -> None:
            given = dict(options)
            shared = {name: options.pop(name) for name in ("temperature", "max_tokens", "steps", "particles")}
            try:
                samplers = [SamplerSettings(method=method, **shared) for method in options.pop("methods")]
                setup = Setup(options.pop("model"), samplers, options.pop("count"), options.pop("seed"))
                methods, tables = measure(setup, **options)
            except FuzzcarsError as error:
                raise click.UsageError(str(error)) from error
            click.echo("\n\n".join(table.markdown() for table in tables), err=as_json)
            if as_json:
                document = {"options": given, "model_revision": setup.model.revision, "methods": methods}
                click.echo(json.dumps(msgspec.to_builtins(document, enc_hook=str)))

        return command

    return decorate


def share_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's interval."""
    low, high = stats.binomtest(hits, trials).proportion_ci(1 - statistics.ALPHA, method="wilson")
    return float(low), float(high)


def span(interval: Sequence[float | None], show: Callable[[Any], str]) -> str:
    return " to ".join(map(show, interval))
