"""fuzzcars seed"""

from pathlib import Path

import click
from msgspec.structs import asdict, replace

from fuzzcars.cli.options import (
    grammar_option,
    json_option,
    no_examples_option,
    out_option,
    random_seed_option,
)
from fuzzcars.cli.options.seeding import seeding_options, shortfall_advice
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Build, Target
from fuzzcars.corpus.folder import CampaignFolder, exclusive_use


@click.command("seed")
@target_options(required=False)
@grammar_option()
@seeding_options()
@no_examples_option
@out_option
@random_seed_option
@json_option
def command(
    target: Target | None,
    grammar: str | None,
    seeding: SeedingSettings,
    no_examples: bool,
    out: Path | None,
    random_seed: int,
    as_json: bool,
) -> None:
    """Write distinct, valid, varied seeds to OUT/seeds/.

    With --target they also pass the format's check, and coverage steers them. Run again, it makes only the
    seeds that are still missing from --count.
    """
    from fuzzcars.campaign.record import format_of, open_record
    from fuzzcars.campaign.seeds import Seeds
    from fuzzcars.campaign.stages import Stages
    from fuzzcars.seeding.language import with_language

    folder = CampaignFolder.of(target.name if target else Path(grammar or "").stem, out)
    with show_progress() as progress:
        if not (language := format_of(folder, target, grammar, progress)):
            raise InputError("Seeds need a grammar.", "Give --grammar, or a --target that names one.")
        with exclusive_use(folder):
            build = _build_if_possible(target, progress) if target else None
            settings = replace(seeding, use_examples=not no_examples)
            settings = with_language(settings, target.description, language) if target else settings
            record = open_record(folder, build, language)
            seeds = Seeds(language, folder, record, progress)
            if build:
                with Stages(build, language, folder, FuzzSettings(), record.origins, progress) as stages:
                    result = seeds.top_up(settings, random_seed, stages.tracer)
                    stages.findings.examine(stages.tracer.deaths(), "seeding")
            else:
                result = seeds.top_up(settings, random_seed, None, for_target=bool(target))

    if as_json:
        made = {"seeds": len(result.seeds), "folder": folder.seeds, "shortfall": result.shortfall}
        print_json(asdict(result.cost) | made)
    elif result.cost.attempts:
        say(f"{len(result.seeds)} new seeds in {folder.seeds}: {result.cost}, {result.cost.seconds:.0f} s.")
    else:
        say(f"No new seeds: {folder.seeds} holds {seeding.count} or more. Raise --count to add some.")
    if result.shortfall:
        missing = result.settings.count - len(result.seeds)
        raise BrokenRunError(
            f"{missing} of {seeding.count} seeds are missing: {result.shortfall}.", shortfall_advice(seeding)
        )


def _build_if_possible(target: Target, progress: Progress) -> Build | None:
    """Seeds can be made on a machine that cannot build the target, only with no coverage to steer them."""
    from fuzzcars.targets.builds import prepare

    try:
        return prepare(target, progress)
    except BrokenRunError as error:
        progress.note(f"Seeding without coverage, as {target.name} cannot be built. {error}")
        return None
