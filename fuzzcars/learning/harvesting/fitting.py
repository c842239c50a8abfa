"""Choosing a bundled format for a target that names none."""

import heapq
import itertools
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from fuzzcars.core.feedback import Tracer
from fuzzcars.formats import Format
from fuzzcars.learning.harvesting.cuts import pieces
from fuzzcars.learning.harvesting.files import candidate_files, read_start
from fuzzcars.learning.language import Language

_FILES = 200
_PIECES_PER_CUT = 15
_PIECES = 3000
_LENGTHS = range(8, 4000)
_FEWEST_TOKENS = 4
_FEWEST_FITTING = 5
_MOST_TRACED = 40
_SECONDS_TO_TRACE = 3
"""This comes before the budget, and each piece that hangs takes a whole timeout."""


def fitting_format(roots: Sequence[Path], tracer: Tracer | None = None) -> Format | None:
    """The one that holds the most pieces of the tests and samples there, if it holds several.

    Tests of anything may be stored as JSON. With a tracer, the target must also accept most of the pieces.
    """
    found = list(dict.fromkeys(itertools.islice(_test_pieces(roots), _PIECES)))
    best, most = None, _FEWEST_FITTING - 1
    for format in Format.bundled() if found else ():
        language = Language(format)
        fitting = [piece for piece in found if _fits(piece, language)]
        if len(fitting) > most and (tracer is None or _is_mostly_accepted(fitting[:_MOST_TRACED], tracer)):
            best, most = format, len(fitting)
    return best


def _test_pieces(roots: Sequence[Path]) -> Iterator[str]:
    tests = (file for file, promise in candidate_files(roots) if promise == 1)
    for file in heapq.nsmallest(_FILES, tests, key=lambda file: zlib.crc32(os.fsencode(file.name))):
        text = read_start(file)
        for cut in ("whole", "literals", "enclosed", "lines"):
            sizeable = [piece for piece in pieces(text, cut) if len(piece) in _LENGTHS]
            yield from sizeable[:: len(sizeable) // _PIECES_PER_CUT + 1]


def _fits(piece: str, language: Language) -> bool:
    """A lone string or number is JSON, but shows nothing."""
    tree = language.tree(piece) if language.holds(piece, thoroughly=False) else None
    return tree is not None and len(tree.tokens()) >= _FEWEST_TOKENS


def _is_mostly_accepted(texts: Sequence[str], tracer: Tracer) -> bool:
    first, *others = (text.encode(errors="surrogateescape") for text in texts)
    verdicts = [tracer.trace(first).accepted]  # it loads the target, so it is not timed
    deadline = time.monotonic() + _SECONDS_TO_TRACE
    verdicts += (tracer.trace(data).accepted for data in others if time.monotonic() < deadline)
    return 2 * sum(verdicts) > len(verdicts)
