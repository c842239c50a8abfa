"""Results go to stdout, and progress and errors to stderr. No text is ever read as markup."""

import io
import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click
import msgspec
import rich.progress
from rich.console import Console
from rich.text import Text

from fuzzcars.core.errors import FuzzcarsError
from fuzzcars.core.progress import Progress
from fuzzcars.core.text import printable

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_SECONDS_BETWEEN_LINES = 10
_CI_COMMAND = re.compile(r"^[ \t]*::|##(?=\w*\[)", re.MULTILINE)


def say(text: str, style: str = "") -> None:
    stdout.print(_inert(text), style=style)


def _inert(text: str) -> str:
    """A CI system reads `::error::` at the start of a line, and `##[error]` anywhere, as a command."""
    return _CI_COMMAND.sub(lambda mark: f"{mark[0][:-1]}\\x{ord(mark[0][-1]):02x}", printable(text))


def print_unchecked(sentences: list[str]) -> None:
    """Each was told in full as it happened, and stands in the reports, so its first sentence will do."""
    for number, sentence in enumerate(sentences):
        say(f"{'' if number else 'Unchecked':<10}{sentence.partition('. ')[0].rstrip('.')}.", "yellow")


def escape_what_stdout_cannot_encode() -> None:
    """Outside a UTF-8 locale, a finding's text would otherwise end the command with a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_json(document: object) -> None:
    # Unlike msgspec, json escapes all that a terminal could act on.
    click.echo(json.dumps(msgspec.to_builtins(document, enc_hook=str)).replace("##", "#\\u0023"))


def print_error(error: FuzzcarsError) -> None:
    stderr.print(Text.assemble(("Error: ", "bold red"), _inert(str(error))))


class _Lines(Progress):
    """For logs: a line when a stage starts, and then one every few seconds."""

    def __init__(self) -> None:
        self._stage = ""
        self._printed_at = 0.0

    def update(self, stage: str, done: float = 0, total: float | None = None, detail: str = "") -> None:
        if stage != self._stage or time.monotonic() - self._printed_at > _SECONDS_BETWEEN_LINES:
            self._stage, self._printed_at = stage, time.monotonic()
            share = f" {min(done / total, 1):.0%}" if total else ""
            self.note(f"{stage}{share}: {detail}" if detail else f"{stage}{share}")

    def note(self, text: str) -> None:
        stderr.print(_inert(text))


class _Bar(_Lines):
    """For terminals: one live bar for the current stage."""

    def __init__(self, display: rich.progress.Progress) -> None:
        super().__init__()
        self._display = display

    def update(self, stage: str, done: float = 0, total: float | None = None, detail: str = "") -> None:
        if stage != self._stage:
            self._stage = stage
            for task in self._display.task_ids:
                self._display.remove_task(task)
            self._display.add_task(printable(stage), total=total, detail="")
        self._display.update(self._display.task_ids[0], completed=done, total=total, detail=printable(detail))


@contextmanager
def show_progress() -> Iterator[Progress]:
    if not stderr.is_terminal:
        yield _Lines()
        return
    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", style="bold", markup=False),
        rich.progress.BarColumn(bar_width=20),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TextColumn("{task.fields[detail]}", markup=False),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as display:
        yield _Bar(display)
