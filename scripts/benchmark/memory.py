"""The memory of one worker over a long sitting."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from fuzzcars.campaign.stages import Stages
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import load_target
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.formats import Format
from fuzzcars.targets.builds import prepare


def measure(name: str, minutes: int, scratch: Path) -> Iterator[tuple[float, ...]]:
    """Each minute, the executions, edges and inputs kept so far, and the median and peak MiB within it."""
    target = load_target(name)
    format, settings, counts = Format.load(target.grammar), FuzzSettings(time=60 * minutes), {}

    def note_counts() -> None:
        counts.setdefault(sitting.seconds // 60, (sitting.executions, sitting.edges, len(sitting.found_at)))

    with Stages(prepare(target), format, CampaignFolder(scratch), settings, {}) as stages:
        stages.add({"examples": format.example_files})
        stages.fuzz(sitting := stages.new_sitting(1), on_record=note_counts)
    for minute in range(1, minutes + 1):
        sizes = [point.mebibytes for point in sitting.memory if point.seconds // 60 == minute - 1]
        yield minute, *counts[minute], statistics.median(sizes), max(sizes)
