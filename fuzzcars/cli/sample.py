"""fuzzcars sample"""

import click
from msgspec.structs import asdict

from fuzzcars.cli.options import grammar_option, json_option, random_seed_option
from fuzzcars.cli.options.seeding import seeding_options, shortfall_advice
from fuzzcars.cli.output import print_json, show_progress
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.records.seeding import Cost, Prompt, SeedingSettings, default_token_budget


@click.command("sample")
@grammar_option(default=None)
@seeding_options(count=10)
@random_seed_option
@json_option
def command(grammar: str, seeding: SeedingSettings, random_seed: int, as_json: bool) -> None:
    """Draw texts from a model under a grammar.

    The draws are independent and duplicates are kept. Each is one JSON line, with `text` and `logprob`.
    """
    from fuzzcars.grammar import Grammar
    from fuzzcars.sampling.api import load_model, make_sampler
    from fuzzcars.sampling.requests import Request

    language = Grammar.load(grammar)
    needs_model = seeding.sampler.method != "random"
    if needs_model and seeding.prompt is None:
        raise InputError("The model needs a prompt.", "Give --prompt or --prompt-file.")

    lines = []
    with show_progress() as progress:

        def show(cost: Cost) -> None:
            progress.update("Sampling", cost.accepted, seeding.count, str(cost))

        model = load_model(seeding, progress) if needs_model else None
        sampler = make_sampler(model, language, seeding.sampler, random_seed, show)
        budget = seeding.token_budget or default_token_budget(seeding.sampler, seeding.count)
        for sample in sampler.run([Request(Prompt(seeding.prompt or ""), seeding.count)], budget):
            line = {"text": sample.text, "logprob": sample.logprob}
            if as_json:
                lines.append(line)
            else:
                print_json(line)
        progress.note(f"{sampler.cost}.")

    if as_json:
        print_json({"samples": lines, **asdict(sampler.cost), "shortfall": sampler.shortfall})
    if sampler.shortfall:
        raise BrokenRunError(
            f"Only {sampler.cost.accepted} of {seeding.count} samples: {sampler.shortfall}.",
            shortfall_advice(seeding),
        )
