"""Makes a target ready to run. A C target is built twice: for fuzzing, and for measuring coverage."""

import glob
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import msgspec

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.target import Build, Target
from fuzzcars.targets import toolchain
from fuzzcars.targets.cache import cached_folder, digest, file_digest
from fuzzcars.targets.compiler import Compiler, Unit
from fuzzcars.targets.containment import Contained
from fuzzcars.targets.linking import linked_libraries
from fuzzcars.targets.process_group import run
from fuzzcars.targets.sources import configured_source

_REPLAY_SERVER, _HALT, _COMPARISONS = (
    Unit(Path(__file__).parent.parent / "worker" / name, ("-O2", "-fPIC"))
    for name in ("replay.c", "halt.c", "comparisons.c")
)
_SHARED_FLAGS = (
    *("-shared", "-Wl,-Bsymbolic"),
    *(f"-Wl,--wrap=__sanitizer_cov_trace_const_cmp{size}" for size in (4, 8)),
)
_COMMON_FLAGS = ("-fPIC", "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION")
_FUZZING_FLAGS = (
    *("-O2", "-gline-tables-only", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"),
    # Two calls of one function must stay two, or their faults would have one stack.
    *("-mllvm", "-enable-tail-merge=false", "-mllvm", "-simplifycfg-sink-common=false"),
)
# Relocated counters lie in a mapped file, so they outlive a crash. The guards tell inputs apart by edge.
_COVERAGE_FLAGS = (
    *(
        "-O0",
        "-gline-tables-only",
        "-fprofile-instr-generate",
        "-fcoverage-mapping",
        "-mllvm",
        "-runtime-counter-relocation",
    ),
    "-fsanitize-coverage=trace-pc-guard,no-prune",
)
_IMPORT_TIMEOUT = 120


def prepare(target: Target, progress: Progress = SILENT) -> Build:
    return _build_c(target, progress) if target.language == "c" else _import_python(target)


def native_fuzzer(build: Build) -> Path:
    """A C target as an ordinary libFuzzer program."""
    flags = [*_sanitizer_flags(build.target), "-fsanitize=fuzzer"]
    root = Path(build.source_root or "")
    halt = Compiler(build.target.name, root).objects([_HALT], SILENT)[_HALT]
    return _link(build.target, root, "fuzzer", [*build.objects, str(halt)], flags)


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
    compiled = compiler.objects([*fuzzing, *coverage, _COMPARISONS], progress)
    objects = {unit: str(path) for unit, path in compiled.items()}
    fuzzing_objects = tuple(objects[unit] for unit in fuzzing)
    # A program first: unlike a shared object, it does not link while a symbol is missing.
    # Of UBSan it gets only the runtime, which prints the stack of a crash.
    runtimes = ["-fprofile-instr-generate", "-fsanitize=undefined"]
    replayer = _link(target, root, "replay", [objects[unit] for unit in coverage], runtimes)
    library = _link(
        target,
        root,
        "target.so",
        [*fuzzing_objects, objects[_COMPARISONS]],
        [*_SHARED_FLAGS, *instrumentation],
    )
    sources, libraries = compiler.content_digest(fuzzing), linked_libraries(target, root)
    opaque = [library for library in libraries if not library.is_instrumented]
    called = [library for library in opaque if library.is_called_by(fuzzing_objects[-1])]
    return Build(
        target=target,
        version=version or f"sources {sources}",
        code=digest(sources, target.flags, [file_digest(library.path) for library in libraries]),
        blind_spots=tuple(library.warning for library in opaque),
        is_a_shell=any(library.is_the_users or len(fuzzing) == 1 for library in called),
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
        # Atheris has no runtime for the two checks of C++ types.
        flags.append("-fno-sanitize=function,vptr")
    return flags


def _link(target: Target, root: Path, name: str, objects: Sequence[str], flags: Sequence[str]) -> Path:
    command = ["clang++", *flags, *objects, *target.link]
    archives = [file_digest(library.path) for library in linked_libraries(target, root)]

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
    caveats = Caveats()  # the processes that run inputs will meet the same, so they matter only if this fails
    with TemporaryDirectory(prefix="fuzzcars-") as folder, TemporaryFile() as log:
        Path(folder, "target").write_bytes(msgspec.json.encode(target))
        command = [sys.executable, "-P", "-m", "fuzzcars.worker.probe", folder]
        with Contained(command, target, caveats, output=log.fileno(), writable=[folder]) as process:
            status = process.exit_code(_IMPORT_TIMEOUT)
        if not (reply := Path(folder, "reply")).exists():
            log.seek(0)
            last_words = log.read()[-1000:].decode(errors="replace").strip()
            how = (
                f"took over {_IMPORT_TIMEOUT} s"
                if status is None
                else f"ended the process with status {status}"
            )
            raise InputError(f"Importing {target.spec} {how}.", "\n".join([last_words, *caveats.sentences]))
        answer = reply.read_bytes()
    build = msgspec.json.decode(answer, type=Build | str)
    if not isinstance(build, Build):
        raise InputError(build, "\n".join(caveats.sentences))
    if not build.python_files():
        raise BrokenRunError(
            f"There is no Python source in {', '.join(target.measure)}, so there is no coverage feedback.",
            "Name the Python modules to measure with --measure. Fuzz native code through a C harness.",
        )
    return build
