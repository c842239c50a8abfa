"""Which model a run uses under a budget, where the user has named none. It needs no torch, so it is quick."""

import shutil
from pathlib import Path

import psutil

from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.seeding import DEFAULT_MODEL, LARGE_MODEL, LAST_MODEL_FILE, PINNED_REVISIONS
from fuzzcars.formats import Format

_GIBIBYTES_FOR_THE_LARGE_MODEL = 8
_CORE_SECONDS_FOR_THE_LARGE_MODEL = 300
"""It takes some twenty to load, and writes a few texts a second."""


def model_for_a_budget(format: Format | None, fuzzing: FuzzSettings) -> str:
    """The large one knows languages by name. The small one does as well where it is shown examples."""
    is_fast = "avx512_vnni" in Path("/proc/cpuinfo").read_text() or shutil.which("nvidia-smi")
    has_room = psutil.virtual_memory().available >= _GIBIBYTES_FOR_THE_LARGE_MODEL << 30
    has_time = fuzzing.time * fuzzing.jobs >= _CORE_SECONDS_FOR_THE_LARGE_MODEL
    return (
        LARGE_MODEL if is_fast and has_room and has_time and (not format or format.is_bare) else DEFAULT_MODEL
    )


def needs_download(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    source, _, revision = name.partition("@")
    try:
        revision = revision or PINNED_REVISIONS.get(source, "main")
        return not (Path(name).is_dir() or try_to_load_from_cache(source, LAST_MODEL_FILE, revision=revision))
    except HFValidationError:  # loading it will say what is wrong
        return True
