"""The options of sampling and seeding."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from fuzzcars.cli.options import Decorator, option_group
from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text
from fuzzcars.core.records.seeding import METHODS, PRECISIONS, Proposal, SamplerSettings, SeedingSettings

_DEFAULTS = SeedingSettings()
_POSITIVE = click.IntRange(min=1)


def shortfall_advice(settings: SeedingSettings) -> str:
    method = settings.sampler.method
    if method == "random":
        return "Lower --count, or widen the grammar. `fuzzcars grammar check` finds its faults."
    other = "random" if method == "gcd" else "gcd"
    return f"Show examples in the prompt, raise --max-tokens or --token-budget, or try --method {other}."


def _settings(prompt: str | None, prompt_file: Path | None, **values: Any) -> SeedingSettings:
    if prompt_file:
        if prompt is not None:
            raise InputError("--prompt and --prompt-file were both given.", "Keep one of them.")
        prompt = read_text(prompt_file).rstrip("\n")  # editors end a file with a newline
    if prompt and re.search("[\ud800-\udfff]", prompt):  # how Python passes on bytes that it cannot decode
        raise InputError("--prompt is not UTF-8 text.", "Use a UTF-8 terminal, or --prompt-file.")
    sampler = {name: values.pop(name) for name in SamplerSettings.__struct_fields__ if name in values}
    return SeedingSettings(sampler=SamplerSettings(**sampler), prompt=prompt, **values)


def seeding_options(count: int = _DEFAULTS.count, choose_method: bool = True) -> Decorator:
    """Gives the command `seeding: SeedingSettings`."""
    sampler = _DEFAULTS.sampler
    method = click.option(
        "--method",
        type=click.Choice(METHODS, case_sensitive=False),
        default=sampler.method,
        help="The sampler. `random` derives from the grammar and needs no model.",
    )
    return option_group(
        "seeding",
        _settings,
        *([method] if choose_method else []),
        click.option("--count", type=click.IntRange(min=0), default=count, help="How many texts to write."),
        click.option("--prompt", help="One fixed prompt for the model."),
        click.option("--prompt-file", type=click.Path(path_type=Path), help="Read the prompt from a file."),
        click.option("--language", help="What the model is told that it writes.  [default: by the target]"),
        click.option("--model", default=_DEFAULTS.model, help="A Hugging Face name[@revision], or a folder."),
        click.option("--device", help="cpu, cuda, cuda:1, ...  [default: a GPU where there is one]"),
        click.option(
            "--precision", type=click.Choice(PRECISIONS), help="The model's numbers.  [default: by device]"
        ),
        click.option("--temperature", type=click.FloatRange(0, min_open=True), default=sampler.temperature),
        click.option(
            "--max-tokens", type=_POSITIVE, help="The longest sample.  [default: by format, or 256]"
        ),
        click.option("--token-budget", type=_POSITIVE, help="Stop after this many.  [default: by --count]"),
        click.option("--rows", type=_POSITIVE, help="Attempts side by side.  [default: by device]"),
        click.option("--steps", type=click.IntRange(min=0), default=sampler.steps, help="Of an MCMC chain."),
        click.option(
            "--proposal", type=click.Choice(get_args(Proposal)), default=sampler.proposal, help="Of MCMC."
        ),
        click.option("--particles", type=_POSITIVE, default=sampler.particles, help="Of SMC."),
    )
