"""The memory of one worker over a long sitting."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from fuzzcars import Grammar
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import load_target
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.engines.atheris import Supervisor
from fuzzcars.formats import Format
from fuzzcars.targets.builds import prepare


def measure(name: str, minutes: int, scratch: Path) -> Iterator[tuple[float, ...]]:
    """Each minute, the executions, edges and inputs kept so far, and the median and peak MiB within it."""
    target = load_target(name)
    grammar = Grammar.load(target.grammar)
    examples, settings = Format.load(grammar.source).example_files, FuzzSettings(time=60 * minutes)
    supervisor = Supervisor(prepare(target), grammar, CampaignFolder(scratch), examples, settings, 1)
    sitting, counts = supervisor.sitting, {}

    def note_counts() -> None:
        counts.setdefault(sitting.seconds // 60, (sitting.executions, sitting.edges, len(sitting.found_at)))

    supervisor.run(note_counts)
    for minute in range(1, minutes + 1):
        sizes = [point.mebibytes for point in sitting.memory if point.seconds // 60 == minute - 1]
        yield minute, *counts[minute], statistics.median(sizes), max(sizes)
