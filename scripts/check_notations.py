"""Measure the readers on grammars that are not the project's own.

    python scripts/check_notations.py FOLDER [NAME...] [--masks] [--attempts N]

Each folder in FOLDER holds one grammar, in any notation, and may have valid inputs in `examples/`. If it has
a `judge.py`, its `accepts(data: bytes)` is asked about each distinct derived text that is not blank. Times
are processor time. With --masks, token masks are built too, and must allow the examples and derived texts.
"""

import argparse
import os
import re
import runpy
import tempfile
import time
from pathlib import Path
from random import Random

from fuzzcars.core.errors import FuzzcarsError
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.octets import to_bytes, to_text
from fuzzcars.mutation.derivation import Deriver

JUDGE = "judge.py"


def main_file(folder):
    """Of a split ANTLR grammar, the parser's."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name != JUDGE)
    return min(files, key=lambda path: bool(re.search(r"(?m)^lexer\s+grammar", path.read_text("utf-8"))))


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def allowed(grammar, data):
    matcher = grammar.matcher()
    return matcher.advance(data) and matcher.is_complete


def measure(folder, with_masks, attempts):
    grammar, first = timed(lambda: Grammar.load(main_file(folder)))
    row = {"load": first, "again": timed(lambda: Grammar.load(main_file(folder)))[1]}
    examples = [path.read_bytes() for path in sorted(folder.glob("examples/*"))]
    held = list(filter(grammar.holds, examples))
    deriver, row["deriver"] = timed(lambda: Deriver(Format.of(grammar), Random(0)))
    texts = [to_bytes(text) for _ in range(attempts) if (text := deriver.sample()) is not None]
    seconds = timed(lambda: [grammar.spans(to_text(data)) for data in held + texts])[1]
    row |= {"held": len(held), "examples": len(examples), "derived": len(texts)}
    row["µs/byte"] = seconds * 1e6 / max(sum(map(len, held + texts)), 1)
    if (folder / JUDGE).is_file():
        distinct = set(filter(bytes.strip, texts))
        row["distinct"] = len(distinct)
        row["accepted"] = sum(map(runpy.run_path(str(folder / JUDGE))["accepts"], distinct))
    if with_masks and not grammar.bnf.octets:
        row["masks"] = timed(grammar.matcher)[1]
        row["in pieces"] = len(grammar.masks.in_pieces)
        row["lost"] = sum(not allowed(grammar, data) for data in held + texts)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--masks", action="store_true")
    parser.add_argument("--attempts", type=int, default=40)
    arguments = parser.parse_args()
    folders = [arguments.folder / name for name in arguments.names] or sorted(arguments.folder.iterdir())
    rows = []
    for folder in folders:
        try:
            rows.append(measure(folder, arguments.masks, arguments.attempts))
            figures = (f"{key} {round(value, 2)}" for key, value in rows[-1].items())
            print(f"{folder.name:<28}", "  ".join(figures), flush=True)
        except FuzzcarsError as error:
            print(f"{folder.name:<28} {str(error)[:300]}", flush=True)
    working = sum(row["derived"] > 0 for row in rows)
    held, examples, derived = (sum(row[key] for row in rows) for key in ("held", "examples", "derived"))
    print(f"{working} of {len(folders)} load and derive texts. They hold {held} of {examples} examples.")
    print(f"{derived} of {arguments.attempts * len(rows)} derivations are valid.")
    print(f"The slowest load takes {max((row['load'] for row in rows), default=0):.2f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        main()
