"""The folder of a campaign or a comparison."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from fuzzcars.core.errors import InputError
from fuzzcars.core.inputs import list_inputs

# What a finding's folder holds beside its inputs.
_NOTES = FINDING_RECORD, STACK, SCRIPT, EARLIER = "finding.json", "stack.txt", "reproduce.sh", "earlier.json"


@dataclass(frozen=True)
class CampaignFolder:
    root: Path

    @staticmethod
    def of(name: str, out: Path | None) -> "CampaignFolder":
        return CampaignFolder(out or Path("corpus", name))

    @property
    def seeds(self) -> Path:
        return self.root / "seeds"

    @property
    def queue(self) -> Path:
        return self.root / "queue"

    @property
    def findings(self) -> Path:
        return self.root / "findings"

    @property
    def record(self) -> Path:
        return self.root / "run.json"

    @property
    def comparison(self) -> Path:
        """A comparison's record, which stands in the place of run.json."""
        return self.root / "compare.json"

    @property
    def trials(self) -> Path:
        return self.root / "trials"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def learned(self) -> Path:
        """The hints that were learned from the target."""
        return self.root / "learned.toml"

    @property
    def scratch(self) -> Path:
        """Work in progress. It is gone after a whole run, and the next takes up what a killed one left."""
        return self.root / ".work"

    @property
    def found(self) -> Path:
        """Where an engine writes, on the way to queue/."""
        return self.scratch / "found"

    @property
    def favourites(self) -> Path:
        """The inputs that most mutants are made from, with their odds."""
        return self.scratch / "favourites"

    @property
    def measured(self) -> Path:
        """What has been measured so far. It only saves time, so it may be deleted."""
        return self.root / ".measured"

    @property
    def lock(self) -> Path:
        return self.root / ".lock"

    def refuse_if_foreign(self) -> None:
        """A campaign overwrites and removes files, so it never moves in with things of the user's."""
        if not self.root.exists() or any(map(_is_record, (self.record, self.comparison))):
            return
        harmless = [self.lock, self.seeds, self.queue, self.root / "export"]  # these are only added to
        if self.lock.exists():  # a command was here, and was killed before it wrote its record
            harmless += [self.scratch, self.findings, self.trials]
        for path in sorted(self.root.iterdir()):
            if path not in harmless and not path.match(".git?*") and not path.match(".*.draft"):
                raise InputError(
                    f"{self.root} is no campaign, and holds other things, such as {path.name}.",
                    "Give --out a new or an empty folder.",
                )


def _is_record(path: Path) -> bool:
    """It need not parse: one that is damaged gets an error of its own."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"format_version"' in file.read(1 << 24)


@contextmanager
def exclusive_use(folder: CampaignFolder) -> Iterator[None]:
    """Create the folder and keep other runs out of it. The system drops the lock if this process dies."""
    folder.refuse_if_foreign()
    folder.root.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder.lock)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another fuzzcars command is working in {folder.root}.", "Wait for it, or choose another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


def inputs_among(paths: Iterable[Path]) -> list[Path]:
    """Like `list_inputs`, but of a campaign's or a finding's folder it takes only the inputs."""
    files = list_inputs(part for path in paths for part in _parts_with_inputs(path))
    return [p for p in files if not (p.name in _NOTES and p.with_name(FINDING_RECORD).exists())]


def _parts_with_inputs(path: Path) -> list[Path]:
    campaign = CampaignFolder(path)
    parts = list(filter(Path.is_dir, (campaign.seeds, campaign.trials, campaign.queue, campaign.findings)))
    return parts if parts and (campaign.record.is_file() or campaign.comparison.is_file()) else [path]
