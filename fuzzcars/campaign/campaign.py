"""What a run is asked to do."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.core.target import Target
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.formats import Format

if TYPE_CHECKING:
    from fuzzcars.cluster.scheduler import Cluster


@dataclass(frozen=True, kw_only=True)
class Campaign:
    target: Target
    format: Format | None
    folder: CampaignFolder
    fuzzing: FuzzSettings
    random_seed: int
    seeding: SeedingSettings | None = None
    """None fuzzes from the seeds that are there."""
    has_budget: bool = False
    """The fuzzing time is for everything, and the model runs beside the fuzzing with no count."""
    may_choose_model: bool = False
    """Under a budget, in place of the one in `seeding`."""
    learning: bool = True
    user_inputs: tuple[Path, ...] = ()
    use_examples: bool = True
    cluster: "Cluster | None" = None
