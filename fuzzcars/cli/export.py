"""fuzzcars export"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzzcars.cli.options import grammar_option, json_option, no_examples_option, out_option
from fuzzcars.cli.options.fuzzing import limit_options
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.errors import InputError
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Target
from fuzzcars.corpus.folder import CampaignFolder

if TYPE_CHECKING:
    from fuzzcars.corpus.exporting import Export


@click.command("export")
@target_options()
@grammar_option()
@out_option
@click.option(
    "--to", type=click.Path(file_okay=False, path_type=Path), help="Where to write.  [default: OUT/export]"
)
@no_examples_option
@limit_options()
@json_option
def command(
    target: Target,
    grammar: str | None,
    out: Path | None,
    to: Path | None,
    no_examples: bool,
    limits: FuzzSettings,
    as_json: bool,
) -> None:
    """Export to libFuzzer, AFL++ and OSS-Fuzz.

    Writes a dictionary, and a corpus of the campaign's queue and seeds, the target's own seeds and the
    format's examples. Inputs that fail are left out, since they would stop another fuzzer at its start.
    """
    from fuzzcars.campaign.record import format_of
    from fuzzcars.core.caveats import Caveats
    from fuzzcars.corpus.exporting import write_export
    from fuzzcars.engines.dictionaries import dictionary_text
    from fuzzcars.findings.replaying import sightings_of
    from fuzzcars.targets.builds import native_fuzzer, prepare
    from fuzzcars.targets.executor import Executor

    campaign = CampaignFolder.of(target.name, out)
    campaign.refuse_if_foreign()
    with show_progress() as progress:
        language = format_of(campaign, target, grammar, progress)
        dictionary = dictionary_text(target, language)
        saved = [folder for folder in (campaign.queue, campaign.seeds) if folder.exists()]
        examples = language.example_files if language and not no_examples else []
        if not (files := list_inputs([*saved, *map(Path, target.seeds)]) + examples):
            raise InputError(
                f"There are no inputs in {campaign.root}.", "Run `fuzzcars run` first, or give --out."
            )
        if not saved:
            progress.note(f"There is no campaign in {campaign.root}, so only starting inputs are exported.")
        build = prepare(target, progress)
        with Executor(build, limits, Caveats(progress)) as executor:
            failing = set()
            for done, file in enumerate(files):
                progress.update("Replaying", done, len(files), f"{done:,} of {len(files):,} inputs")
                if sightings_of(executor, file):
                    failing.add(file)
        if not (passing := [file for file in files if file not in failing]):
            raise InputError(
                "Every input fails, so there is nothing to export.", "`fuzzcars replay` shows how."
            )
        export = write_export(to or campaign.root / "export", target.name, passing, dictionary)
        program = native_fuzzer(build) if build.library else None
    if as_json:
        print_json({**export._asdict(), "failing": len(failing), "libfuzzer": program})
    else:
        say(f"Inputs: {export.inputs:,} exported, {len(failing):,} left out because they fail", "bold")
        _print_usage(export, program)


def _print_usage(export: "Export", program: Path | None) -> None:
    corpus, words = str(export.corpus), [str(export.dictionary)] if export.dictionary else []
    libfuzzer = [str(program or "FUZZER"), *(f"-dict={path}" for path in words), corpus]
    afl = ["afl-fuzz", "-i", corpus, "-o", "afl-out", *(["-x", *words] if words else []), "--", "FUZZER"]
    say(f"libFuzzer  {shlex.join(libfuzzer)}")
    say(f"AFL++      {shlex.join(afl)}")
    say(f'OSS-Fuzz   cp {shlex.join([str(export.seed_corpus_zip), *words])} "$OUT"')
