"""A corpus and a dictionary in the forms that other fuzzers read."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import save_input


class Export(NamedTuple):
    inputs: int
    corpus: Path
    seed_corpus_zip: Path
    dictionary: Path | None


def write_export(folder: Path, name: str, files: list[Path], dictionary: str) -> Export:
    """Nothing leaves the corpus folder, since another fuzzer may have added its own finds to it."""
    corpus = folder / "corpus"
    saved = sorted({save_input(corpus, file.read_bytes()) for file in files})
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        for path in saved:
            # With no date of its own, the same corpus gives the same archive.
            members.writestr(zipfile.ZipInfo(path.name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    # OSS-Fuzz finds both by the fuzzer's name. libFuzzer refuses an empty dictionary.
    export = Export(
        len(saved),
        corpus,
        folder / f"{name}_seed_corpus.zip",
        folder / f"{name}.dict" if dictionary else None,
    )
    write_atomically(export.seed_corpus_zip, archive.getvalue())
    if export.dictionary:
        write_atomically(export.dictionary, dictionary.encode())
    return export
