"""The code that belongs with a lone Python file or C harness, so that neither needs a target.toml."""

import ast
import glob
import re
import sys
from pathlib import Path

from fuzzcars.core.errors import InputError

CXX_SUFFIXES = (".cc", ".cpp", ".cxx")
C_SUFFIXES = (".c", *CXX_SUFFIXES)

_NOT_UNDER_TEST = sys.stdlib_module_names | {"atheris"}
_LOCAL_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"\n]+)"', re.MULTILINE)


def module_of(file: Path) -> tuple[Path, str]:
    """The folder to import a Python file from, and its module's full name."""
    root = file.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    return root, ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def modules_used_by(file: Path) -> tuple[str, ...]:
    """A file outside any package, the files beside it that it uses, and the packages that it imports itself.

    One of them is most likely the parser under test.
    """
    names = [file.stem, *(name for name in _imports(file) if name != file.stem)]
    for name in names:  # grows on the way
        if (sibling := file.with_name(f"{name}.py")).is_file():
            names += [used for used in _imports(sibling) if used not in names and lies_in(file.parent, used)]
    return tuple(name for name in names if name not in _NOT_UNDER_TEST or lies_in(file.parent, name))


def lies_in(folder: Path, module: str) -> bool:
    return (folder / f"{module}.py").is_file() or (folder / module / "__init__.py").is_file()


def _imports(file: Path) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes(), file)))
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot import {file}: {type(error).__name__}: {error}") from error
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return sorted({name.partition(".")[0] for name in modules})


def sources_beside_headers(harness: Path) -> tuple[str, ...]:
    """Patterns for `x.c` wherever the harness, or a file found this way, includes "x.h" and not "x.c"."""
    files, included = [harness], {harness}
    for file in files:  # grows on the way
        for name in _LOCAL_INCLUDE.findall(file.read_text("utf-8-sig", errors="replace")):
            header = (file.parent / name).resolve()
            if header.is_file():
                included.add(header)
                related = (header, *map(header.with_suffix, C_SUFFIXES))
                files += [path for path in dict.fromkeys(related) if path.is_file() and path not in files]
    return tuple(glob.escape(str(file)) for file in files if file not in included)
