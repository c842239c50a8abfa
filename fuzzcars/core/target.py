"""What is fuzzed: a target.toml, or a function or harness that stands for one."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from fuzzcars.core.errors import InputError, unknown_name
from fuzzcars.core.files import BUNDLED, read_toml
from fuzzcars.core.formats import format_names, with_start
from fuzzcars.core.neighbours import C_SUFFIXES, module_of, modules_used_by, sources_beside_headers

Sanitizer = Literal["address", "undefined"]
SANITIZERS: tuple[Sanitizer, ...] = get_args(Sanitizer)
_TESTS = re.compile(r"(?:^|/)(?:tests?/|(?:tests|conftest|test_[^/]*|[^/]*_test)\.py$)")


class Library(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """C source that is copied into the cache and configured there, from the first of these that is given."""

    path: str | None = None
    """A folder or an archive."""
    package: str | None = None
    """A source package of Debian and Ubuntu."""
    url: str | None = None
    sha256: str | None = None
    configure: str = ""
    """A shell script that runs in the copy."""
    tools: tuple[str, ...] = ()
    """The programs that the script needs."""
    version: str = ""
    """A shell command that prints the version."""

    def __post_init__(self) -> None:
        if not (self.path or self.package or self.url):
            raise ValueError("A library needs a `path`, a `package` or a `url`")
        if self.url and not self.sha256:
            raise ValueError("A `url` needs its `sha256`")


class Manifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The keys of a target.toml, which docs/targets.md explains."""

    name: str = ""
    description: str = ""
    grammar: str | None = None
    start: str | None = None
    seeds: tuple[str, ...] = ()
    dictionaries: tuple[str, ...] = ()
    measure: tuple[str, ...] = ()

    function: str | None = None
    expect: tuple[str, ...] = ()

    harness: str | None = None
    sources: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    sanitizers: tuple[Sanitizer, ...] = SANITIZERS
    library: Library | None = None

    def __post_init__(self) -> None:
        if bool(self.function) == bool(self.harness):
            raise ValueError("Give either `function` (Python) or `harness` (C or C++)")
        c_keys = ("sources", "exclude", "include", "flags", "link", "library")
        kind, foreign_keys = ("Python", c_keys) if self.function else ("C", ("expect",))
        for key in foreign_keys:
            if getattr(self, key):
                raise ValueError(f"`{key}` means nothing for a {kind} target")


class Target(Manifest, frozen=True, kw_only=True):
    """A manifest that means the same from any folder.

    The paths of its harness, grammar, seeds and dictionaries are absolute, and `function` is `module:name`.
    """

    spec: str
    """The value of --target that names it again."""
    options: tuple[str, ...] = ()
    """The words that must follow it on that command line, such as --expect."""
    folder: str
    """Python imports from here first. The sources of a C target without a library lie here."""
    allow_write: tuple[str, ...] = ()
    """Folders that it may change, beside its scratch folder."""
    allow_network: bool = False
    counts_whole_files: bool = False
    """See `Plan.counts_whole_files`."""

    @property
    def language(self) -> Literal["c", "python"]:
        return "python" if self.function else "c"


class Build(Struct, frozen=True, kw_only=True):
    """A target that is ready to run on this machine."""

    target: Target
    version: str
    code: str
    """A digest of all its code, which changes with any fix."""
    blind_spots: tuple[str, ...] = ()
    """Code that it calls and that gives no feedback, each as a sentence."""
    is_a_shell: bool = False
    """It may be no more than a wrapper around those."""
    library: str | None = None
    """The instrumented shared object that exports LLVMFuzzerTestOneInput. None for Python."""
    replayer: str | None = None
    """The program that measures line coverage."""
    source_root: str | None = None
    objects: tuple[str, ...] = ()
    """What `library` is linked from."""
    python_code: tuple[tuple[str, str], ...] = ()
    """The short name and the path of each measured Python file or package."""
    takes_text: bool = False

    def python_files(self) -> dict[str, Path]:
        """Each measured Python file, by its short name. A package's own tests are left out."""
        entry = (self.target.function or "").partition(":")[0].replace(".", "/") + ".py"
        files = {}
        for name, path in self.python_code:
            for file in sorted(Path(path).rglob("*.py") if Path(path).is_dir() else [Path(path)]):
                short_name = str(Path(name, within := file.relative_to(path)))
                if not _TESTS.search(str(within)) or short_name == entry or self.target.counts_whole_files:
                    files[short_name] = file.resolve()
        return files


def bundled_targets() -> list[str]:
    return sorted(path.parent.name for path in (BUNDLED / "targets").glob("*/target.toml"))


def load_target(
    spec: str,
    expect: Iterable[str] = (),
    measure: Iterable[str] = (),
    source: Path | None = None,
    sanitizers: str | None = None,
    allow_write: Iterable[Path] = (),
    allow_network: bool = False,
) -> Target:
    """The target that a value of --target names, changed by the options beside it."""
    target = _find(spec)
    expect, measure = tuple(expect), tuple(measure)
    options = [f"--expect={name}" for name in expect] + [f"--measure={name}" for name in measure]
    if expect and target.language != "python":
        raise InputError(f"--expect names a Python exception, but {target.name} is a C target.")
    if source:
        if not target.library:
            raise InputError(f"--source replaces a target's [library], and {target.name} has none.")
        target = replace(target, library=replace(target.library, path=_existing(Path.cwd(), str(source))))
        options.append(f"--source={source.resolve()}")
    if sanitizers is not None:
        if target.language != "c":
            raise InputError(f"--sanitizers are for C and C++, but {target.name} is a Python target.")
        target = replace(target, sanitizers=_sanitizers(sanitizers))
        options.append(f"--sanitizers={sanitizers}")
    folders = tuple(_existing(Path.cwd(), str(folder)) for folder in allow_write)
    options += [f"--allow-write={folder}" for folder in folders] + ["--allow-network"] * allow_network
    return replace(
        target,
        expect=target.expect + expect,
        measure=measure or target.measure,
        allow_write=folders,
        allow_network=allow_network,
        options=tuple(options),
    )


def _sanitizers(names: str) -> tuple[Sanitizer, ...]:
    asked = re.findall(r"[^,\s]+", names.lower())
    if unknown := next((name for name in asked if name not in (*SANITIZERS, "none")), None):
        raise unknown_name("sanitizer", unknown, SANITIZERS, "or none")
    return tuple(name for name in SANITIZERS if name in asked)


def _find(spec: str) -> Target:
    path = Path(spec).expanduser()
    if spec in bundled_targets():
        return replace(_read(BUNDLED / "targets" / spec / "target.toml"), spec=spec)
    if path.suffix.lower() == ".toml":
        return _read(path.resolve())
    if (path / "target.toml").is_file():
        return _read(path.resolve() / "target.toml")
    if path.suffix in C_SUFFIXES:
        harness = Path(_existing(Path.cwd(), spec))
        manifest = Manifest(name=harness.stem, harness=str(harness), sources=sources_beside_headers(harness))
        return _resolve(manifest, harness.parent, str(harness))
    if ":" in spec or path.suffix == ".py":
        return _resolve(Manifest(function=spec), Path.cwd(), None)
    if path.is_dir():
        raise InputError(f"The folder {spec} has no target.toml.", "Write one, or name a harness.c in it.")
    raise unknown_name(
        "target", spec, bundled_targets(), "module:function, file.py:function, harness.c or target.toml"
    )


def _read(path: Path) -> Target:
    manifest = read_toml(path, Manifest)
    name = manifest.name or (path.parent.name if path.stem == "target" else path.stem)
    return _resolve(replace(manifest, name=name), path.parent, str(path))


def _resolve(manifest: Manifest, folder: Path, spec: str | None) -> Target:
    values: dict[str, Any] = asdict(manifest) | {
        "folder": str(folder),
        "seeds": tuple(_existing(folder, path) for path in manifest.seeds),
        "dictionaries": tuple(_existing(folder, path) for path in manifest.dictionaries),
    }
    if manifest.grammar and manifest.grammar not in format_names():
        if not (folder / manifest.grammar).suffix and not (folder / manifest.grammar).exists():
            raise unknown_name("grammar", manifest.grammar, format_names(), "or give a file")
        values["grammar"] = _existing(folder, manifest.grammar)
    if manifest.start and not manifest.grammar:
        raise InputError(f"{spec}: `start` names a rule of the grammar, but there is no `grammar`.")
    values["grammar"] = values["grammar"] and with_start(values["grammar"], manifest.start)
    if manifest.library and manifest.library.path:
        values["library"] = replace(manifest.library, path=_existing(folder, manifest.library.path))
    if manifest.harness:
        values["harness"] = _existing(folder, manifest.harness)
    if manifest.function:
        file, module, name = _split_function(manifest.function, folder)
        if file:
            root, module = module_of(file)
            values["folder"] = str(root)
        packages = modules_used_by(file) if file and file.stem == module else (module.partition(".")[0],)
        values["function"] = f"{module}:{name}"
        values["measure"] = manifest.measure or packages
        values["name"] = manifest.name or f"{module}.{name}"
        spec = spec or f"{file or module}:{name}"
    composed = unicodedata.normalize("NFC", values["name"])
    values["name"] = re.sub(r"[^\w.-]+", "-", composed).strip(".-") or "target"
    return Target(**values, spec=spec or "")


def _split_function(function: str, folder: Path) -> tuple[Path | None, str, str]:
    """The file where it is the user's own, the module as it was written, and the function's name."""
    module, _, name = function.rpartition(":")
    if not module or not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{function!r} names no function.", "Write module:function or file.py:function.")
    if module.endswith(".py"):
        return Path(_existing(folder, module)), module, name
    local = folder / module.replace(".", "/")
    files = (local / "__init__.py", Path(f"{local}.py"))
    # Below a folder with no __init__.py, the file alone would not tell the module's name.
    named = (file for file in files if file.is_file() and module_of(file) == (folder, module))
    return next(named, None), module, name


def _existing(folder: Path, name: str) -> str:
    path = (folder / Path(name).expanduser()).resolve()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    return str(path)
