"""queue/, and the scratch folders through which workers add to it."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from fuzzcars.core.inputs import input_name, save_input
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.worker.protocol import Death

_SHORTEST_LIMIT = 4096


class Queue:
    """libFuzzer's writes are not atomic, so it writes to `found`, and only whole files go on to queue/.

    What a killed run left in the scratch folders is taken up by the next.
    """

    def __init__(self, campaign: CampaignFolder) -> None:
        self.folder = campaign.queue
        self.found = campaign.scratch / "found"
        self.suspects = campaign.scratch / "suspects"
        self.origins: dict[str, Path] = {}
        """The starting inputs, by their names in queue/."""
        for folder in (self.folder, self.found, self.suspects):
            folder.mkdir(parents=True, exist_ok=True)
        self.names = {path.name for path in self.folder.iterdir()}
        self._collected: set[str] = set()

    def stage(self, starting_inputs: list[Path], failing: Collection[str]) -> None:
        """Copy in all but those that are known to fail."""
        for path in starting_inputs:
            data = read_input(path)
            name = input_name(data)
            self.origins.setdefault(name, path)
            if name not in self.names and name not in failing:
                self._add(data)

    def length_limit(self, asked: int | None, progress: Progress) -> int:
        """The value for -max_len. By default a starting input may double, but only once over all runs."""
        sizes = [path.stat().st_size for path in self.origins.values()]
        queued = [path.stat().st_size for path in self.folder.iterdir()]
        limit = asked or min(max(_SHORTEST_LIMIT, 2 * max(sizes, default=0), *queued), LONGEST_INPUT)
        if cut := sum(size > limit for size in sizes):
            fix = " A larger --max-len takes more." if limit < LONGEST_INPUT else ""
            progress.note(
                f"Fuzzing sees only the first {limit:,} bytes of {cut} of the starting inputs.{fix}"
            )
        return limit

    def collect(self) -> dict[str, float]:
        """Take in what the workers found. Returns when each new file was written, in epoch seconds."""
        written = {}
        for name in set(os.listdir(self.found)) - self._collected:  # noqa: PTH208 - paths are slow to make
            try:
                data, modified = (self.found / name).read_bytes(), (self.found / name).stat().st_mtime
            except FileNotFoundError:  # libFuzzer has replaced it by a shorter one
                continue
            if input_name(data) == name:
                if name not in self.names:
                    self._add(data)
                    written[name] = modified
                self._collected.add(name)
        return written

    def deaths(self) -> Iterator[Death]:
        """Those that workers have left. Each stays on disk until the caller has dealt with it."""
        for path in sorted(self.suspects.glob("[!.]*"), key=lambda path: path.stat().st_mtime_ns):
            yield msgspec.msgpack.decode(path.read_bytes(), type=Death)
            path.unlink()

    def forget_found(self) -> None:
        """Once it is collected, and no worker runs."""
        shutil.rmtree(self.found)
        self.found.mkdir()

    def _add(self, data: bytes) -> None:
        self.names.add(save_input(self.folder, data).name)


def read_input(path: Path) -> bytes:
    """As much of it as a target ever gets."""
    with path.open("rb") as file:
        return file.read(LONGEST_INPUT)
