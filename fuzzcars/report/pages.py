"""Fills in the HTML templates. Whatever a template prints is escaped and has its control characters shown."""

from collections.abc import Collection

import jinja2
import msgspec
from markupsafe import Markup

from fuzzcars.core.records.findings import STATUSES
from fuzzcars.core.text import printable
from fuzzcars.report import figures

_ONLY_FOR = {"steps": "mcmc", "proposal": "mcmc", "particles": "smc"}
_FORMATS = {"time": "{:g} s", "timeout": "{:g} s", "time_budget": "{:g} s", "memory": "{:,} MiB"}


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str | bytes) and not isinstance(value, Markup) else value


def _settings(settings: msgspec.Struct, methods: Collection[str] = ()) -> list[tuple[str, object]]:
    """The fields that are set, nested ones included, but for those of a method that did not run."""
    rows: list[tuple[str, object]] = []
    for name, value in msgspec.structs.asdict(settings).items():
        if isinstance(value, msgspec.Struct):
            rows += _settings(value, methods)
        elif value is not None and (name not in _ONLY_FOR or _ONLY_FOR[name] in methods):
            rows.append((name.replace("_", " "), _FORMATS.get(name, "{}").format(value)))
    return rows


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("fuzzcars.report"),
    autoescape=True,
    finalize=_as_text,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals.update(ratio=figures.ratio, count=figures.count, statuses=STATUSES)
_ENVIRONMENT.filters.update(
    number=figures.number, percent=figures.percent, duration=figures.duration, settings=_settings
)
