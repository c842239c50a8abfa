"""A target and its grammar, packed so that a machine that shares no file with this one can build them."""

import glob
import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.files import cache_folder, write_atomically
from fuzzcars.core.formats import split_start, with_start
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.neighbours import lies_in, modules_used_by
from fuzzcars.core.records.findings import Fault, Finding
from fuzzcars.core.target import Build, Target, bundled_targets, load_target
from fuzzcars.formats import Format
from fuzzcars.targets.builds import compiled_files, prepare
from fuzzcars.targets.cache import cached_folder, digest

Stored = TypeVar("Stored", Fault, Finding)

_MOST_MEBIBYTES = 64


@dataclass(frozen=True)
class Parcel:
    target: Target
    version: str
    grammar: str | None
    """What `Format.load` takes."""
    files: dict[str, bytes] | None
    """The user's own, by their absolute paths. None for a process on this machine."""

    @staticmethod
    def pack(build: Build, format: Format | None, travels: bool) -> "Parcel":
        files = _read([*_target_files(build), *(format.files if format else [])]) if travels else None
        return Parcel(build.target, build.version, format.source if format else None, files)

    def open(self) -> tuple[Build, Format | None]:
        """On the machine that is to run it."""
        target, grammar = self.target, self.grammar
        if self.files is not None:
            mirror = cached_folder(self._cache_entry, self._unpack)
            file, start = split_start(grammar or "")
            target, grammar = _moved_target(target, mirror), with_start(_moved(file, mirror), start)
        build = prepare(target)
        if build.version != self.version:
            raise BrokenRunError(
                f"{target.name} is now {build.version} on {socket.gethostname()}, not {self.version}.",
                "Results of different versions cannot be merged. Use the same one throughout.",
            )
        return build, Format.load(grammar) if grammar else None

    def with_home_paths(self, value: Stored) -> Stored:
        """Its stack names the user's files, and not this machine's copies."""
        mirror = msgspec.json.encode(str(cache_folder().resolve() / self._cache_entry))[1:-1]
        return msgspec.json.decode(msgspec.json.encode(value).replace(mirror, b""), type=type(value))

    @property
    def _cache_entry(self) -> str:
        return f"parcels/{self.target.name}-{digest(self.target.folder, self.files)}"

    def _unpack(self, mirror: Path) -> None:
        """Each file keeps its whole path below the mirror, so relative paths between them still hold."""
        Path(f"{mirror}{self.target.folder}").mkdir(parents=True, exist_ok=True)
        for path, data in (self.files or {}).items():
            write_atomically(copy := Path(f"{mirror}{path}"), data)
            copy.chmod(0o755)  # a library's own scripts configure it


def _read(paths: Iterable[Path]) -> dict[str, bytes]:
    sizes = {path: path.stat().st_size for path in sorted({Path(os.path.normpath(p)) for p in paths})}
    if sum(sizes.values()) > _MOST_MEBIBYTES << 20:
        raise InputError(
            f"The target's files exceed the {_MOST_MEBIBYTES} MiB that can be sent to a cluster. "
            f"The largest is {max(sizes, key=sizes.__getitem__)}.",
            "Give its [library] a `url`, or install its Python package on every node.",
        )
    return {str(path): path.read_bytes() for path in sizes}


def _target_files(build: Build) -> Iterator[Path]:
    target = build.target
    if target.library and target.library.path:
        yield from list_inputs([Path(target.library.path)])
    if target.spec in bundled_targets():
        return
    yield from map(Path, target.dictionaries)
    if target.language == "python":
        yield from _python_files(build)
        return
    root = Path(build.source_root or "")
    files = [*compiled_files(build), *filter(Path.is_file, map(root.joinpath, target.link))]
    yield from (file for file in files if not (target.library and file.is_relative_to(root)))


def _python_files(build: Build) -> Iterator[Path]:
    """The modules in the target's folder that it uses, and such packages whole. No other file leaves."""
    folder = Path(build.target.folder)
    module = (build.target.function or "").partition(":")[0]
    measured = [name for name, path in build.python_code if folder / name == Path(path)]
    names = list(dict.fromkeys(re.split(r"[./]", name)[0] for name in (module, *measured)))
    for name in names:  # grows on the way
        is_package = not (folder / f"{name}.py").is_file()
        if is_package and not lies_in(folder, name) and not any(m.split("/")[0] == name for m in measured):
            continue  # it is installed
        for file in list_inputs([folder / (name if is_package else f"{name}.py")]):
            if "__pycache__" not in file.parts:
                yield file
            if file.suffix == ".py":
                with suppress(InputError):  # a file that does not parse imports nothing
                    names += [used for used in modules_used_by(file) if used not in names]


def _moved(path: str, mirror: Path) -> str:
    """An absolute path that travelled leads into the mirror. Any other word stays as it is."""
    return f"{mirror}{path}" if path.startswith("/") and Path(f"{mirror}{path}").exists() else path


def _moved_target(target: Target, mirror: Path) -> Target:
    def paths(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(_moved(word, mirror) for word in words)

    def patterns(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(glob.escape(str(mirror)) + word if word.startswith("/") else word for word in words)

    library = target.library
    if library and library.path:
        library = replace(library, path=_moved(library.path, mirror))
    if target.spec in bundled_targets():
        here = load_target(target.spec)
        return replace(
            target,
            folder=here.folder,
            harness=here.harness,
            seeds=here.seeds,
            dictionaries=here.dictionaries,
            library=library,
        )
    return replace(
        target,
        folder=_moved(target.folder, mirror),
        harness=target.harness and _moved(target.harness, mirror),
        library=library,
        dictionaries=paths(target.dictionaries),
        include=paths(target.include),
        link=paths(target.link),
        sources=patterns(target.sources),
        exclude=patterns(target.exclude),
        measure=patterns(target.measure),
    )
