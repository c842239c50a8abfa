"""Coverage for other tools and for reading: an lcov tracefile, and the source with each line marked."""

import re
from pathlib import Path

from fuzzcars.core.files import write_atomically
from fuzzcars.core.records.coverage import Coverage, FileCoverage
from fuzzcars.report.pages import render


def lcov(coverage: Coverage) -> str:
    """Line coverage alone. A count is 1 or 0: the record says whether a line ran, not how often."""
    lines = []
    for file in coverage.files:
        hits = dict.fromkeys(file.missed, 0) | dict.fromkeys(file.covered, 1)
        lines.append("SF:" + re.sub("[\r\n]", "?", file.path))  # the format has no escapes
        lines += [f"DA:{line},{hits[line]}" for line in sorted(hits)]
        lines += [f"LF:{len(hits)}", f"LH:{len(file.covered)}", "end_of_record"]
    return "".join(f"{line}\n" for line in lines)


def write_annotated_source(coverage: Coverage, folder: Path) -> None:
    """Write index.html and a page for each file whose source is still there."""
    links = {}
    for index, file in enumerate(coverage.files, 1):
        if Path(file.path).is_file():
            links[file.name] = f"{index}-{re.sub(r'[^A-Za-z0-9_.-]', '_', Path(file.name).name)[:100]}.html"
            write_atomically(folder / links[file.name], _source_page(file).encode())
    index_page = render("source_index.html", coverage=coverage, links=links)
    write_atomically(folder / "index.html", index_page.encode())


def _source_page(file: FileCoverage) -> str:
    marks = dict.fromkeys(file.missed, "missed") | dict.fromkeys(file.covered, "covered")
    # Split as bytes: str.splitlines() also breaks at form feeds, which compilers do not count as lines.
    return render("source.html", file=file, marks=marks, lines=Path(file.path).read_bytes().splitlines())
