"""A grammar with its hints, and with the folder that holds its examples, openers, prompt and checks."""

import dataclasses
import functools
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import cast

import msgspec
from msgspec.structs import asdict

from fuzzcars.core.check import Check
from fuzzcars.core.errors import unknown_name
from fuzzcars.core.files import BUNDLED, read_text, read_toml
from fuzzcars.core.formats import format_names, split_start
from fuzzcars.core.inputs import list_inputs
from fuzzcars.formats.checks import load_checks
from fuzzcars.formats.hints import Hints, read_hints
from fuzzcars.formats.recipe import Recipe
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.reading.notations import NOTATIONS


@dataclass(frozen=True, eq=False)
class Format:
    """`calc.lark` has its hints in `calc.toml` and all else in the folder `calc/`. Both are optional."""

    grammar: Grammar
    hints: Hints = field(repr=False)
    """All layers as one: the bundled ones, the user's, and what was learned."""

    @staticmethod
    def load(source: str | Path, learned: Path | None = None) -> "Format":
        """A bundled format, or that of a grammar file. `learned` is a hints file that need not exist yet."""
        name, start = split_start(str(source))
        if name in format_names():
            grammar = Grammar.read(BUNDLED / "grammars" / f"{name}.lark", start)
            grammar = dataclasses.replace(grammar, source=str(source))
        elif Path(name).exists():
            grammar = Grammar.read(Path(name).absolute(), start)
        else:
            raise unknown_name("grammar", name, format_names(), f"or give a file: {NOTATIONS}")
        plain = Format(grammar, Hints())
        if plain.folder and plain.recipe and (check := plain.recipe.language_check):
            grammar = dataclasses.replace(grammar, check=load_checks(check, plain.folder, "CHECK").CHECK)
        return Format.of(grammar, learned)

    @staticmethod
    def bundled() -> list["Format"]:
        return [Format.load(name) for name in format_names()]

    @staticmethod
    def of(grammar: Grammar, learned: Path | None = None) -> "Format":
        """The format of a grammar that is already loaded. Its hints are read anew."""
        layers = [
            BUNDLED / "grammars" / "json.toml" if grammar.is_schema else None,  # its rules are those of JSON
            grammar.path and grammar.path.with_suffix(".toml"),
            learned,
        ]
        return Format(grammar, read_hints([path for path in layers if path and path.is_file()], grammar))

    @property
    def name(self) -> str:
        return self.grammar.name

    @property
    def source(self) -> str:
        """What to pass to `load` in another process."""
        return self.grammar.source

    @property
    def folder(self) -> Path | None:
        if self._is_bundled and self.source not in format_names():
            return None  # its examples and checks are those of whole texts
        if self._is_bundled:
            return BUNDLED / "seeds" / self.name
        return self.grammar.path and self.grammar.path.with_suffix("")

    @functools.cached_property
    def recipe(self) -> Recipe | None:
        return next((read_toml(path, Recipe) for path in self._found("seeding.toml")), None)

    @property
    def example_files(self) -> list[Path]:
        return self._found("examples")

    @property
    def setups(self) -> list[str]:
        """The texts with which a seed may start."""
        return [read_text(path) for path in self._found("setups")]

    @property
    def openers(self) -> list[str]:
        """Beginnings for a model to finish."""
        lines = [line for path in self._found("openers.txt") for line in read_text(path).splitlines()]
        return [line for line in lines if line and not line.startswith("#")]

    @property
    def listed_openers(self) -> list[str]:
        """From the lists that the format's own software keeps of its features."""
        return list(getattr(self._checks, "openers", list)())

    @property
    def is_bare(self) -> bool:
        """It has nothing to show a model."""
        return not (self.recipe or self.example_files or self.openers)

    def check_after(self, setup: str) -> Check:
        """What a seed for a target must pass where it follows a set-up."""
        return cast(Check, self._checks.check_after(setup)) if self._checks else Check()

    @property
    def digest(self) -> str:
        """Changes with the grammar, any layer of hints, the examples or anything else in the folder."""
        contents = [path.read_bytes() for path in self._folder_files]
        # Only the hints that are given, so that a new kind of hint changes no stored digest.
        hints = {name: value for name, value in asdict(self.hints).items() if value != getattr(Hints(), name)}
        whole = msgspec.msgpack.encode((self.grammar.sha256, hints, contents), order="deterministic")
        return hashlib.sha256(whole).hexdigest()

    @property
    def files(self) -> list[Path]:
        """The user's own, which another machine needs in order to load the format."""
        if self._is_bundled or not self.grammar.path:
            return []
        hints = filter(Path.is_file, [self.grammar.path.with_suffix(".toml")])
        return [self.grammar.path, *self.grammar.imports, *hints, *self._folder_files]

    @property
    def _is_bundled(self) -> bool:
        return split_start(self.source)[0] in format_names()

    @functools.cached_property
    def _checks(self) -> ModuleType | None:
        if self.folder and self.recipe and self.recipe.check:
            return load_checks(self.recipe.check, self.folder, "check_after")
        return None

    @property
    def _folder_files(self) -> list[Path]:
        """Only those that mean something here, since a folder of that name may be a package too."""
        checks = (self.recipe.check, self.recipe.language_check) if self.recipe else ()
        code = [name for name in dict.fromkeys(checks) if name and name.endswith(".py")]
        return self._found("examples", "setups", "openers.txt", "seeding.toml", *code)

    def _found(self, *names: str) -> list[Path]:
        """The files of these names in the folder, and those below folders of these names."""
        paths = [self.folder / name for name in names] if self.folder else []
        return list_inputs(filter(Path.exists, paths))
