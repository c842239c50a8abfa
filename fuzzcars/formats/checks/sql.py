"""SQL seeds that run: each statement must succeed on the database that the text before it has built."""

import functools
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from fuzzcars.core.check import Check
from fuzzcars.core.errors import BrokenRunError


def check_after(setup: str) -> Check:
    def prefix(text: str) -> bool:
        statements = text[: text.rfind(";") + 1]
        return not sqlite3.complete_statement(statements) or _runs(setup + statements)

    # complete_statement() cannot take a NUL, at which SQLite would stop reading.
    return Check(lambda text: "\0" not in text and prefix(text), lambda text: _runs(setup + text))


def openers() -> list[str]:
    with closing(sqlite3.connect(":memory:")) as database:
        functions = database.execute(
            "SELECT DISTINCT name FROM pragma_function_list ORDER BY name"
        ).fetchall()
        pragmas = database.execute("SELECT name FROM pragma_pragma_list ORDER BY name").fetchall()
    return [
        *(f"SELECT {name}(" for (name,) in functions if name.isidentifier()),
        *(f"PRAGMA {name}{rest}" for (name,) in pragmas for rest in ("", " =")),
    ]


@functools.lru_cache(maxsize=4096)
def _runs(script: str) -> bool:
    if _runner().poll() is not None:
        _runner.cache_clear()
    runner = _runner()
    assert runner.stdout
    print(json.dumps(script), file=runner.stdin, flush=True)
    verdict = runner.stdout.readline()
    if not verdict:  # the script crashed SQLite or hit a limit
        runner.communicate()
    return verdict == "True\n"


@functools.cache
def _runner() -> "subprocess.Popen[str]":
    """It ends when this process does, because its input closes."""
    command = [sys.executable, "-I", str(Path(__file__).with_name("sql_runner.py"))]
    pipe = subprocess.PIPE
    runner = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True)
    if not runner.stdout or runner.stdout.readline() != "ready\n":
        raise BrokenRunError("The process that checks SQL did not start.")
    return runner
