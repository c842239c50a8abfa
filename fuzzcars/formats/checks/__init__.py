"""What formats demand beyond their grammars."""

import pkgutil
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from fuzzcars.core.errors import InputError, unknown_name


def load_checks(name: str, folder: Path, needed: str) -> ModuleType:
    """A module of this package, or a Python file in the format's folder. It must define `needed`."""
    ours = [module.name for module in pkgutil.iter_modules(__path__) if "_" not in module.name]
    if name in ours:
        module = import_module(f"{__name__}.{name}")
    elif name.endswith(".py"):
        module = _run(folder / name)
    else:
        raise unknown_name("check", name, ours, f"or name a .py file in {folder}")
    if not hasattr(module, needed):
        raise InputError(f"The check {name!r}, named in {folder / 'seeding.toml'}, does not define {needed}.")
    return module


def _run(path: Path) -> ModuleType:
    spec = spec_from_file_location(path.stem, path)
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise InputError(f"Cannot load {path}: {error!r}") from error
    return module
