"""Compiles C and C++ files side by side, and again only when they, their headers or their flags change."""

import functools
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from fuzzcars.core.files import cache_folder
from fuzzcars.core.neighbours import CXX_SUFFIXES
from fuzzcars.core.progress import Progress
from fuzzcars.targets import toolchain
from fuzzcars.targets.cache import digest, file_digest, locked
from fuzzcars.targets.process_group import ProcessGroup


class Unit(NamedTuple):
    source: Path
    flags: tuple[str, ...]

    @property
    def command(self) -> list[str]:
        """A language standard goes only to the files of its language, so that a target can mix C and C++."""
        is_cxx = self.source.suffix in CXX_SUFFIXES
        flags = [flag for flag in self.flags if not flag.startswith("-std=") or ("++" in flag) == is_cxx]
        return ["clang++" if is_cxx else "clang", *flags, "-c", str(self.source)]


class Compiler:
    """Works in `root`, which is what relative paths in the flags start from."""

    def __init__(self, name: str, root: Path) -> None:
        self._name = name
        self._root = root
        self._folder = cache_folder() / "objects" / f"{name}-{digest(root, toolchain.clang_version())}"
        self._file_digest = functools.cache(file_digest)

    def objects(self, units: Sequence[Unit], progress: Progress) -> dict[Unit, Path]:
        with locked(self._folder, progress):
            self._folder.mkdir(exist_ok=True)
            if stale := [unit for unit in units if not self._is_compiled(unit)]:
                self._compile_all(stale, progress)
            return {unit: self._object(unit) for unit in units}

    def content_digest(self, units: Sequence[Unit]) -> str:
        """Of all that compiled units were made from, wherever it lies."""
        return digest(sorted(set(map(self._file_digest, self.files_read(units)))))

    def files_read(self, units: Sequence[Unit]) -> set[Path]:
        """The sources and headers of compiled units, but for the system's headers."""
        return {file for unit in units for file in self._inputs(unit)}

    def _compile_all(self, units: list[Unit], progress: Progress) -> None:
        stage, detail = f"Building {self._name}", "later runs use the cached build"
        progress.update(stage, 0, len(units), detail)
        largest_first = sorted(units, key=lambda unit: -unit.source.stat().st_size)
        # The group ends first, so that an error or Ctrl-C does not wait for the compilers.
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool, ProcessGroup() as group:
            jobs = [pool.submit(self._compile, unit, group) for unit in largest_first]
            try:
                for done, job in enumerate(as_completed(jobs), 1):
                    job.result()
                    progress.update(stage, done, len(units), detail)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _compile(self, unit: Unit, group: ProcessGroup) -> None:
        rule = self._rule(unit)
        draft, rule_draft = rule.with_suffix(".o.draft"), rule.with_suffix(".d.draft")
        outputs = ["-o", str(draft), "-MMD", "-MT", "object", "-MF", str(rule_draft)]
        toolchain.check(
            group.run([*unit.command, "-w", "-ferror-limit=3", *outputs], cwd=self._root),
            f"Cannot compile {unit.source.name}",
            "A target.toml can give `include` folders and `flags`.",
        )
        rule_draft.replace(rule)
        draft.replace(self._object(unit))

    def _is_compiled(self, unit: Unit) -> bool:
        try:
            return self._object(unit).exists()
        except FileNotFoundError:  # never compiled, or a header is gone
            return False

    def _object(self, unit: Unit) -> Path:
        contents = [self._file_digest(file) for file in self._inputs(unit)]
        return self._folder / f"{digest(unit.command, contents)}.o"

    def _rule(self, unit: Unit) -> Path:
        """The make rule in which clang last listed the unit's source and headers."""
        return self._folder / f"{digest(unit.command)}.d"

    def _inputs(self, unit: Unit) -> list[Path]:
        rule = os.fsdecode(self._rule(unit).read_bytes()).removeprefix("object:").replace("\\\n", " ")
        words = re.findall(r"(?:\\ |[^ \n])+", rule)
        return [self._root / re.sub(r"\\(?=[ #])|\$(?=\$)", "", word) for word in words]
