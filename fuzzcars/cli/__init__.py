"""The command line: one file for each command, which parses options and prints.

A command imports the rest of fuzzcars inside its function, so that `--help` answers at once.
"""

import errno
import os
import sys
import traceback
from importlib import import_module
from typing import Any

import click

from fuzzcars.core.errors import BrokenRunError, FuzzcarsError, InputError

# In the order of `--help`. Each is the function `command` in the module of that name.
_COMMANDS = (
    *("run", "seed", "sample", "fuzz", "cover", "replay", "minimize"),
    *("compare", "export", "grammar", "targets", "doctor"),
)
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        if sys.getfilesystemencoding() == "ascii":  # no path or flag with an accent could be passed on
            os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        from fuzzcars.cli.output import escape_what_stdout_cannot_encode, print_error

        escape_what_stdout_cannot_encode()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left
        except (FuzzcarsError, OSError) as error:
            failure = _explain(error) if isinstance(error, OSError) else error
            print_error(failure)
            ctx.exit(failure.exit_code)
        except KeyboardInterrupt:
            click.echo("Interrupted. What was saved is kept.", err=True)
            ctx.exit(_INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:  # Python's own exit code for this is 1, which would mean a finding
            print_error(BrokenRunError("fuzzcars itself has failed.", traceback.format_exc()))
            ctx.exit(BrokenRunError.exit_code)


def _explain(error: OSError) -> FuzzcarsError:
    cause = f"{error.strerror or error}: {error.filename}" if error.filename else f"{error.strerror or error}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return BrokenRunError(cause, "Free some disk space and run the command again: it continues.")
    return InputError(cause) if error.filename else BrokenRunError(cause)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fuzzcars")
def main() -> None:
    """Fuzz parsers from seeds that a language model writes under a grammar.

    Start with: fuzzcars run --target sqlite
    """
