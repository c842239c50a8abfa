"""A process that runs untrusted SQL with no files, little memory and little time.

Each line of its input is a script as a JSON string. It answers `True` if the script ran without an error.
"""

import itertools
import json
import resource
import signal
import sqlite3
import sys
from contextlib import closing

# All tighter than in the sqlite target, so that what runs here runs there.
_MAX_INSTRUCTIONS = 100_000
_INSTRUCTIONS_PER_TICK = 100
_MAX_VALUE_BYTES = 50_000
_MAX_HEAP_BYTES = 32 << 20
_MAX_CPU_SECONDS = 2  # for single instructions that are slow

_REFUSED_PRAGMAS = {
    *("temp_store", "temp_store_directory", "data_store_directory"),  # files
    *("hard_heap_limit", "soft_heap_limit"),  # they would outlive the script
    "writable_schema",  # the target is in defensive mode
}
# A verdict enters the sampler's trie, so it must depend on the text alone.
_REFUSED_FUNCTIONS = {"random", "randomblob", "load_extension", "fts3_tokenizer"}


def _authorize(action: int, subject: str | None, detail: str | None, *_: str | None) -> int:
    refused = (
        (action == sqlite3.SQLITE_ATTACH and subject not in ("", ":memory:"))
        or (action == sqlite3.SQLITE_PRAGMA and str(subject).lower() in _REFUSED_PRAGMAS)
        or (action == sqlite3.SQLITE_FUNCTION and str(detail).lower() in _REFUSED_FUNCTIONS)
    )
    return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK


def _runs(script: str) -> bool:
    ticks = itertools.count(step=_INSTRUCTIONS_PER_TICK)
    with closing(sqlite3.connect("file::memory:?mode=memory", uri=True, isolation_level=None)) as database:
        database.executescript(f"PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = {_MAX_HEAP_BYTES}")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        database.set_authorizer(_authorize)
        database.set_progress_handler(lambda: next(ticks) > _MAX_INSTRUCTIONS, _INSTRUCTIONS_PER_TICK)
        try:
            database.executescript(script)
        except (sqlite3.Error, MemoryError, ValueError):
            return False
    return True


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    print("ready", flush=True)
    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, _MAX_CPU_SECONDS)
        print(_runs(json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
