"""Measure the SQL and JSON grammars against public data.

Usage: python scripts/check_grammars.py DATA_DIR

DATA_DIR holds sqlite-statements.jsonl (a key `sql`) and json-conformance.jsonl (`name`, `expect`, `base64`).
"""

import base64
import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random

from fuzzcars.grammar import Grammar

LEAST_HELD = 0.97
LEAST_REFUSED = 0.90
TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|\w+|\|\||[<>!=]=|<>|\S""")
SYNTAX_ERROR = re.compile("syntax error|incomplete input|unrecognized token")


def is_syntax_error(sql: str) -> bool:
    """EXPLAIN compiles a statement and does not run it. A pragma acts even then, so none is allowed."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_IGNORE if action == sqlite3.SQLITE_PRAGMA else sqlite3.SQLITE_OK
        )
        try:
            database.execute(sql if re.match(r"\s*explain\b", sql, re.IGNORECASE) else f"EXPLAIN {sql}")
        except sqlite3.Error as error:
            return bool(SYNTAX_ERROR.search(str(error)))
    return False


def corruptions(sql: str, pool: list[str], rng: Random) -> Iterator[str]:
    """One token deleted, doubled, replaced and inserted."""
    for template in ("", "{old} {old}", "{new}", "{new} {old}"):
        old = rng.choice(list(TOKEN.finditer(sql)))
        yield f"{sql[: old.start()]} {template.format(old=old[0], new=rng.choice(pool))} {sql[old.end() :]}"


def report(what: str, cases: int, wrong: list[str], least: float) -> bool:
    share = 1 - len(wrong) / cases
    print(f"{what}: {cases - len(wrong):,} of {cases:,} ({share:.1%}; at least {least:.0%} wanted)")
    for case in sorted(wrong, key=len)[:10]:
        print(f"    {case!r}")
    return share >= least


def main(folder: Path) -> bool:
    def rows(name: str) -> list[dict[str, str]]:
        return [json.loads(line) for line in (folder / name).read_bytes().splitlines()]

    sql, json_grammar, rng = Grammar.load("sql"), Grammar.load("json"), Random(0)
    statements = [row["sql"] for row in rows("sqlite-statements.jsonl")]
    pool = [token for statement in statements for token in TOKEN.findall(statement)]
    broken = [text for each in statements for text in corruptions(each, pool, rng) if is_syntax_error(text)]
    texts = rows("json-conformance.jsonl")
    misjudged = [
        row["name"]
        for row in texts
        if json_grammar.holds(base64.b64decode(row["base64"])) != (row["expect"] == "accept")
    ]
    missed = [statement for statement in statements if not sql.holds(statement.encode())]
    let_through = [text for text in broken if sql.holds(text.encode())]
    print(f"SQLite {sqlite3.sqlite_version} judges the corruptions.")
    results = [
        report("SQL statements held", len(statements), missed, LEAST_HELD),
        report("SQL corruptions refused", len(broken), let_through, LEAST_REFUSED),
        report("JSON texts judged right", len(texts), misjudged, 1),
    ]
    return all(results)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(0 if main(Path(sys.argv[1])) else 1)
