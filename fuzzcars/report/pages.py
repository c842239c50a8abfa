"""Fills in the HTML templates. Whatever a template prints is escaped and has its control characters shown."""

import jinja2
import msgspec
from markupsafe import Markup

from fuzzcars.core.text import printable
from fuzzcars.report import figures


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str | bytes) and not isinstance(value, Markup) else value


def _settings(settings: msgspec.Struct) -> list[tuple[str, object]]:
    """The fields that are set, nested ones included, under the names of their options."""
    rows: list[tuple[str, object]] = []
    for name, value in msgspec.structs.asdict(settings).items():
        if isinstance(value, msgspec.Struct):
            rows += _settings(value)
        elif value is not None:
            rows.append((name.replace("_", " "), f"{value:g}" if isinstance(value, float) else value))
    return rows


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("fuzzcars.report"),
    autoescape=True,
    finalize=_as_text,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals.update(ratio=figures.ratio, count=figures.count)
_ENVIRONMENT.filters.update(
    number=figures.number, percent=figures.percent, duration=figures.duration, settings=_settings
)
