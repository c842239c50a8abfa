"""The code that belongs with a lone Python file or C harness, so that neither needs a target.toml."""

import ast
import glob
import re
import sys
from pathlib import Path

from fuzzcars.core.errors import InputError

CXX_SUFFIXES = (".cc", ".cpp", ".cxx")
C_SUFFIXES = (".c", *CXX_SUFFIXES)

_LOCAL_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"\n]+)"', re.MULTILINE)


def module_of(file: Path) -> tuple[Path, str]:
    """The folder to import a Python file from, and its module's full name."""
    root = file.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    return root, ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def imported_packages(file: Path) -> list[str]:
    """What a Python file imports from outside the standard library: most likely the parser under test."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes(), file)))
    except SyntaxError as error:
        raise InputError(f"Cannot import {file}: {error.msg} (line {error.lineno}).") from error
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return sorted({name.partition(".")[0] for name in modules} - sys.stdlib_module_names - {"atheris"})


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
