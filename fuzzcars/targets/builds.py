"""Makes a target ready to run. A C target is built twice: for fuzzing, and for measuring coverage."""

import glob
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import msgspec

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.target import Build, Target
from fuzzcars.targets import toolchain
from fuzzcars.targets.cache import cached_folder, digest, file_digest
from fuzzcars.targets.compiler import Compiler, Unit
from fuzzcars.targets.containment import Contained
from fuzzcars.targets.process_group import run
from fuzzcars.targets.sources import configured_source

_REPLAY_SERVER = Unit(Path(__file__).parent.parent / "worker" / "replay.c", ("-O2", "-fPIC"))
_COMMON_FLAGS = ("-fPIC", "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION")
_FUZZING_FLAGS = ("-O2", "-gline-tables-only", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")
# Relocated counters lie in a mapped file, so they outlive a crash. The guards tell inputs apart by edge.
_COVERAGE_FLAGS = (
    *("-O0", "-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm", "-runtime-counter-relocation"),
    "-fsanitize-coverage=trace-pc-guard,no-prune",
)
_IMPORT_TIMEOUT = 120


def prepare(target: Target, progress: Progress = SILENT) -> Build:
    return _build_c(target, progress) if target.language == "c" else _import_python(target)


def native_fuzzer(build: Build) -> Path:
    """A C target as an ordinary libFuzzer program."""
    flags = [*_sanitizer_flags(build.target), "-fsanitize=fuzzer"]
    return _link(build.target, Path(build.source_root or ""), "fuzzer", build.objects, flags)


def compiled_files(build: Build) -> set[Path]:
    """The sources and headers of a C target."""
    root = Path(build.source_root or "")
    return Compiler(build.target.name, root).files_read(_units(build.target, root, _COVERAGE_FLAGS))


def matching_files(root: Path, patterns: Iterable[str]) -> list[Path]:
    """Each pattern is a path or a glob, from `root`, and must match something."""
    found: list[Path] = []
    for pattern in patterns:
        names = [pattern] if (root / pattern).exists() else _glob(root, pattern)
        if not names:
            raise InputError(f"Nothing in {root} matches {pattern!r}.")
        found += [(root / name).resolve() for name in names]
    return list(dict.fromkeys(found))


def _glob(root: Path, pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207 (it may be absolute)


def _build_c(target: Target, progress: Progress) -> Build:
    toolchain.require(*toolchain.C_TOOLS)
    root, version = Path(target.folder), ""
    if target.library:
        root, version = configured_source(target.name, target.library, progress)
    matching_files(root, target.measure)  # a mistake shows before the build, not after the campaign
    instrumentation = (*_sanitizer_flags(target), "-fsanitize=fuzzer-no-link")
    fuzzing = _units(target, root, (*_FUZZING_FLAGS, *instrumentation))
    coverage = [*_units(target, root, _COVERAGE_FLAGS), _REPLAY_SERVER]

    compiler = Compiler(target.name, root)
    objects = {unit: str(path) for unit, path in compiler.objects(fuzzing + coverage, progress).items()}
    fuzzing_objects = tuple(objects[unit] for unit in fuzzing)
    # A program first: unlike a shared object, it does not link while a symbol is missing.
    replayer = _link(target, root, "replay", [objects[u] for u in coverage], ["-fprofile-instr-generate"])
    library = _link(
        target, root, "target.so", fuzzing_objects, ["-shared", "-Wl,-Bsymbolic", *instrumentation]
    )
    return Build(
        target=target,
        version=version or f"sources {compiler.content_digest(fuzzing)}",
        library=str(library),
        replayer=str(replayer),
        source_root=str(root),
        objects=fuzzing_objects,
    )


def _units(target: Target, root: Path, flags: Sequence[str]) -> list[Unit]:
    own_flags = (*_COMMON_FLAGS, *(f"-I{folder}" for folder in target.include), *target.flags)
    files = [*_source_files(target, root), Path(target.harness or "")]
    return [Unit(file, (*flags, *own_flags)) for file in files]


def _source_files(target: Target, root: Path) -> list[Path]:
    excluded = {(root / name).resolve() for pattern in target.exclude for name in _glob(root, pattern)}
    excluded.add(Path(target.harness or ""))
    files = [file for file in matching_files(root, target.sources) if file not in excluded]
    if folder := next(filter(Path.is_dir, files), None):
        raise InputError(f"`sources` names the folder {folder}.", f'Name its files: "{folder.name}/**/*.c".')
    return files


def _sanitizer_flags(target: Target) -> list[str]:
    flags = [f"-fsanitize={name}" for name in target.sanitizers]
    if "undefined" in target.sanitizers:
        # A report must end the run to be a finding. Atheris has no runtime for the two checks of C++ types.
        flags += ["-fno-sanitize-recover=undefined", "-fno-sanitize=function,vptr"]
    return flags


def _link(target: Target, root: Path, name: str, objects: Sequence[str], flags: Sequence[str]) -> Path:
    command = ["clang++", *flags, *objects, *target.link]
    archives = [file_digest(root / word) for word in target.link if (root / word).is_file()]

    def link_into(folder: Path) -> None:
        toolchain.check(
            run([*command, "-o", folder / name], cwd=root),
            f"Cannot link {target.name}",
            "The harness defines LLVMFuzzerTestOneInput, and no file defines main. "
            "A target.toml can give more `sources`, `exclude` some, and `link` libraries.",
        )

    return cached_folder(f"linked/{target.name}-{digest(command, archives)}", link_into) / name


def _import_python(target: Target) -> Build:
    """Import the target once in a process of its own, where it can do no harm."""
    request = msgspec.json.encode(target)
    with TemporaryDirectory() as folder, TemporaryFile() as log:
        reply = Path(folder, "reply")
        command = [sys.executable, "-P", "-m", "fuzzcars.worker.probe", os.fsdecode(request), str(reply)]
        with Contained(command, target, output=log.fileno(), writable=[folder]) as process:
            status = process.exit_code(_IMPORT_TIMEOUT)
        if status is None:
            raise InputError(f"Importing {target.spec} took over {_IMPORT_TIMEOUT} s.")
        if not reply.exists():
            log.seek(0)
            ending = f"Importing {target.spec} ended the process with status {status}."
            raise InputError(ending, log.read()[-1000:].decode(errors="replace").strip())
        answer = reply.read_bytes()
    build = msgspec.json.decode(answer, type=Build | str)
    if not isinstance(build, Build):
        raise InputError(build)
    if not build.python_files():
        raise BrokenRunError(
            f"There is no Python source in {', '.join(target.measure)}, so there is no coverage feedback.",
            "Name the Python modules to measure with --measure. Fuzz native code through a C harness.",
        )
    return build
