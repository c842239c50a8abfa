"""fuzzcars doctor"""

import click

from fuzzcars.cli.options import json_option
from fuzzcars.cli.output import print_json, say
from fuzzcars.core.files import cache_folder
from fuzzcars.core.records.seeding import DEFAULT_MODEL, DEFAULT_REVISION
from fuzzcars.core.target import bundled_targets, load_target


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Say what this machine lacks, and how to install it."""
    from huggingface_hub import try_to_load_from_cache

    from fuzzcars.targets import toolchain

    purposes = {"atheris": "fuzzing", **dict.fromkeys(toolchain.C_TOOLS, "C targets")}
    if toolchain.is_installed("apt-get"):
        purposes["dpkg-source"] = "unpacking source packages"
    for name in bundled_targets():
        if library := load_target(name).library:
            purposes |= dict.fromkeys(library.tools, "configuring the bundled C targets")
    missing = [tool for tool in purposes if not toolchain.is_installed(tool)]
    fix = toolchain.install_command(*missing)
    model_cached = isinstance(
        try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors", revision=DEFAULT_REVISION), str
    )

    if as_json:
        model = {"name": DEFAULT_MODEL, "cached": model_cached}
        tools = {tool: tool not in missing for tool in purposes}
        print_json({"tools": tools, "missing": missing, "fix": fix, "model": model, "cache": cache_folder()})
    else:
        for tool, purpose in purposes.items():
            state, style = ("missing", "bold red") if tool in missing else ("ok", "")
            say(f"{state:<9}{tool:<17}for {purpose}", style)
        say(f"\nThe model {DEFAULT_MODEL} {'is cached' if model_cached else 'is downloaded on first use'}.")
        say(f"Builds are kept in {cache_folder()}.")
    toolchain.require(*missing)
