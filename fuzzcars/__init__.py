"""Grammar-based fuzzing with seeds that a language model writes.

from fuzzcars import Grammar, Model, sample

for drawn in sample(Model.load(), Grammar.load("json"), "Describe a cat in JSON.", count=3):
    print(drawn.text)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fuzzcars.core.check import Check as Check
    from fuzzcars.core.errors import FuzzcarsError as FuzzcarsError
    from fuzzcars.core.records.seeding import Prompt as Prompt
    from fuzzcars.grammar import Grammar as Grammar
    from fuzzcars.model.model import Model as Model
    from fuzzcars.sampling.api import Samples as Samples
    from fuzzcars.sampling.api import sample as sample
    from fuzzcars.sampling.requests import Sample as Sample

# Each name is imported on first use: torch takes seconds, and fuzzing workers must not load it.
_HOMES = {
    "Check": "core.check",
    "FuzzcarsError": "core.errors",
    "Grammar": "grammar",
    "Model": "model.model",
    "Prompt": "core.records.seeding",
    "Sample": "sampling.requests",
    "Samples": "sampling.api",
    "sample": "sampling.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
