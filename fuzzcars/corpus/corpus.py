"""queue/: the inputs of a campaign, each with where it came from."""

import os
from collections.abc import Iterable
from pathlib import Path

from fuzzcars.core.files import write_all
from fuzzcars.core.inputs import input_name
from fuzzcars.core.records.fuzzing import LONGEST_INPUT, Origin
from fuzzcars.corpus.folder import CampaignFolder

_SHORTEST_LIMIT = 4096
_FILES_AT_ONCE = 5000


class Corpus:
    """Each file is named by its SHA-1. One that a user has put there under another name counts too."""

    def __init__(self, campaign: CampaignFolder, origins: dict[str, Origin] | None = None) -> None:
        """`origins` is that of the campaign's record, and is kept up to date."""
        self.folder, self._staging = campaign.queue, campaign.scratch
        self.folder.mkdir(parents=True, exist_ok=True)
        self._origins = {} if origins is None else origins
        self._files: dict[str, Path] = {}
        self.sizes = {
            entry.name: entry.stat().st_size for entry in os.scandir(self.folder) if entry.is_file()
        }
        """Of each input, by its name."""

    def __contains__(self, data: bytes) -> bool:
        return input_name(data) in self.sizes

    def read(self, name: str) -> bytes:
        return read_input(self.folder / name)

    def origin(self, name: str) -> Origin:
        return self._origins.get(name, "fuzzing")

    def source_of(self, data: bytes, otherwise: str) -> str:
        """The file that it was given as, for a finding to name."""
        return str(self._files.get(input_name(data), otherwise))

    def add(self, inputs: Iterable[bytes], origin: Origin) -> dict[str, bytes]:
        """Returns those that are new, by their names. Of two equal inputs, the first keeps its origin."""
        new = {name: data for data in inputs if (name := input_name(data)) not in self.sizes}
        if origin != "fuzzing":
            self._origins |= dict.fromkeys(new, origin)
        write_all({self.folder / name: data for name, data in new.items()}, self._staging)
        self.sizes |= {name: len(data) for name, data in new.items()}
        return new

    def add_files(self, paths: list[Path], origin: Origin, failing: set[bytes]) -> None:
        """Those that are known to fail stay out."""
        for start in range(0, len(paths), _FILES_AT_ONCE):
            inputs = {read_input(path): path for path in reversed(paths[start : start + _FILES_AT_ONCE])}
            for data, path in inputs.items():
                self._files.setdefault(name := input_name(data), path)
                self._origins.setdefault(name, origin)
            self.add(inputs.keys() - failing, origin)

    def remove(self, data: bytes) -> None:
        self.remove_named(input_name(data))

    def remove_named(self, name: str) -> None:
        self.sizes.pop(name, None)
        (self.folder / name).unlink(missing_ok=True)

    def length_limit(self) -> int:
        """The default of --max-len. A starting input may double, but only once over all runs."""
        starting = (2 * self.sizes.get(name, 0) for name in self._files)
        return min(max(_SHORTEST_LIMIT, *starting, *self.sizes.values(), 0), LONGEST_INPUT)

    def longer_than(self, limit: int) -> int:
        """How many of the files that were given."""
        return sum(path.stat().st_size > limit for path in self._files.values())


def read_input(path: Path) -> bytes:
    """As much of it as a target ever gets."""
    with path.open("rb") as file:
        return file.read(LONGEST_INPUT)
