"""Failures that the user can act on. The command line prints them with no traceback."""

import difflib
from collections.abc import Collection


class FuzzcarsError(Exception):
    """A cause and, where one is known, the fix."""

    exit_code: int

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause}\n{self.fix}".rstrip()


class InputError(FuzzcarsError):
    """A name, option or file that the user gave is wrong."""

    exit_code = 2


class BrokenRunError(FuzzcarsError):
    """The request was fine but could not be carried out, so its results prove nothing."""

    exit_code = 3


def unknown_name(kind: str, name: str, known: Collection[str], otherwise: str = "") -> InputError:
    """The error for a mistyped name. `otherwise` ends the sentence that lists the choices."""
    guess = "".join(f"Did you mean {close}? " for close in difflib.get_close_matches(name, known, n=1))
    choices = ", ".join([*known, otherwise] if otherwise else known)
    return InputError(f"There is no {kind} named {name!r}.", f"{guess}Choose from {choices}.")
