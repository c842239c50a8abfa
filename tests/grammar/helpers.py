import itertools
from random import Random

from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver


def texts(alphabet, longest):
    return ["".join(t) for n in range(longest + 1) for t in itertools.product(alphabet, repeat=n)]


def sampler_takes(grammar, text):
    """As a sampler judges it: by the masks, and then by the check of a finished text."""
    matcher = grammar.matcher()
    return matcher.advance(text.encode()) and matcher.is_complete and grammar.sampling_check.complete(text)


def derived(grammar, attempts=40):
    deriver = Deriver(Format.of(grammar), Random(0))
    return [text for _ in range(attempts) if (text := deriver.sample()) is not None]


def load(folder, files, start=None, encoding="utf-8-sig", newline="\r\n"):
    """The first of the files, saved as on Windows unless told otherwise."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding=encoding, newline=newline)
    return Grammar.load(folder / next(iter(files)), start)
