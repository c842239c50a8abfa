"""The ready-made libraries of a C target. Fuzzing is blind in those without instrumentation."""

from pathlib import Path
from typing import NamedTuple

from fuzzcars.core.target import Target
from fuzzcars.targets.process_group import run

_RUNTIME = {"c", "m", "dl", "rt", "pthread", "util", "atomic", "stdc++", "c++", "c++abi", "gcc", "gcc_s"}


class LinkedLibrary(NamedTuple):
    path: Path
    is_the_users: bool
    """It was named by its path or its folder, and is not one of the system's."""

    @property
    def is_instrumented(self) -> bool:
        return b"__sanitizer_cov_" in self.path.read_bytes()

    @property
    def warning(self) -> str:
        return (
            f"{self.path.name} is linked without instrumentation, so its code gives no feedback and has no "
            "sanitizer. List its files under `sources` instead."
        )

    def is_called_by(self, object_file: str) -> bool:
        dynamic = ["--dynamic"] if ".so" in self.path.suffixes else []
        return bool(
            _symbols("--undefined-only", object_file) & _symbols("--defined-only", *dynamic, self.path)
        )


def linked_libraries(target: Target, root: Path) -> list[LinkedLibrary]:
    words = " ".join(target.link).replace("-L ", "-L").replace("-l ", "-l").split()
    folders = [root / word[2:] for word in words if word.startswith("-L")]
    files = (root / word for word in target.link if not word.startswith("-"))
    libraries = [LinkedLibrary(file, True) for file in files if file.is_file()]
    for name in (word[2:] for word in words if word.startswith("-l") and word[2:] not in _RUNTIME):
        names = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"]
        own = [LinkedLibrary(folder / file, True) for folder in folders for file in names]
        found = (run(["clang", f"-print-file-name={file}"]).stdout.strip() for file in names)
        system = [LinkedLibrary(Path(file), False) for file in found if file.startswith("/")]
        libraries += [library for library in (*own, *system) if library.path.is_file()][:1]
    return libraries


def _symbols(*words: str | Path) -> set[str]:
    names = run(["llvm-nm", "--format=just-symbols", "--extern-only", *words]).stdout.split()
    return {name.partition("@")[0] for name in names}
