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
    from fuzzcars.core.records.seeding import DEFAULT_MODEL as DEFAULT_MODEL
    from fuzzcars.core.records.seeding import METHODS as METHODS
    from fuzzcars.core.records.seeding import Cost as Cost
    from fuzzcars.core.records.seeding import Method as Method
    from fuzzcars.core.records.seeding import Prompt as Prompt
    from fuzzcars.core.records.seeding import SamplerSettings as SamplerSettings
    from fuzzcars.grammar import Grammar as Grammar
    from fuzzcars.model.model import Model as Model
    from fuzzcars.report.comparison.tables import Table as Table
    from fuzzcars.sampling.api import Samples as Samples
    from fuzzcars.sampling.api import make_sampler as make_sampler
    from fuzzcars.sampling.api import sample as sample
    from fuzzcars.sampling.enumeration import distribution as distribution
    from fuzzcars.sampling.requests import Request as Request
    from fuzzcars.sampling.requests import Sample as Sample

# Each name is imported on first use: torch takes seconds, and fuzzing workers must not load it.
_HOMES = {
    "Check": "core.check",
    "Cost": "core.records.seeding",
    "DEFAULT_MODEL": "core.records.seeding",
    "FuzzcarsError": "core.errors",
    "Grammar": "grammar",
    "METHODS": "core.records.seeding",
    "Method": "core.records.seeding",
    "Model": "model.model",
    "Prompt": "core.records.seeding",
    "Request": "sampling.requests",
    "Sample": "sampling.requests",
    "SamplerSettings": "core.records.seeding",
    "Samples": "sampling.api",
    "Table": "report.comparison.tables",
    "distribution": "sampling.enumeration",
    "make_sampler": "sampling.api",
    "sample": "sampling.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
