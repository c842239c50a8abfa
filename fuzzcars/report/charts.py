"""Charts as inline SVG. They take their colours from the page's style sheet, so they follow its theme."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fuzzcars.report.figures import number

# matplotlib wants real colours, so it draws in placeholders, which then become the style sheet's variables.
_VARIABLES = ("muted", "rule", *(f"series-{index}" for index in range(10)))
_PLACEHOLDER = {name: f"#fe01{index:02x}" for index, name in enumerate(_VARIABLES)}
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": _PLACEHOLDER["rule"],
    "axes.grid": True,
    "axes.labelcolor": _PLACEHOLDER["muted"],
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.color": _PLACEHOLDER["rule"],
    "svg.fonttype": "none",
    "svg.hashsalt": "fuzzcars",  # the same record gives the same page
    "text.parse_math": False,
    "xtick.color": _PLACEHOLDER["muted"],
    "xtick.major.pad": 6,
    "xtick.major.size": 0,
    "ytick.color": _PLACEHOLDER["muted"],
    "ytick.major.pad": 6,
    "ytick.major.size": 0,
}
_INCHES = (5.0, 3.2)  # half of a wide page, and still legible at the width of a phone


@dataclass(frozen=True)
class Curve:
    series: int
    seconds: Sequence[float]
    values: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    dashed: bool = False


@dataclass(frozen=True)
class Dots:
    series: int
    label: str
    values: Sequence[float]


def time_chart(description: str, curves: Sequence[Curve], clock: str, shares: bool = False) -> Markup:
    """`clock` says what time the x axis counts. With `shares` the values run from 0 to 1."""
    longest = max((max(curve.seconds, default=0) for curve in curves), default=0)
    unit, scale = ("seconds", 1) if longest < 300 else ("minutes", 60) if longest < 10800 else ("hours", 3600)
    with _axes() as axes:
        for curve in curves:
            moments, colour = np.array(curve.seconds) / scale, _colour(curve.series)
            if curve.band:
                axes.fill_between(moments, *curve.band, color=colour, alpha=0.14, linewidth=0)
            dashes = "--" if curve.dashed else "-"
            axes.plot(moments, curve.values, color=colour, linestyle=dashes, linewidth=1.7)
        axes.set_xlabel(f"{unit} of {clock}")
        axes.set_xlim(0, longest / scale or 1)
        axes.grid(axis="x", visible=False)
        if shares:
            axes.set_ylim(0, 1.03)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            axes.yaxis.set_major_formatter(lambda value, _: number(value))
        return _svg(axes, description)


def dot_chart(description: str, groups: Sequence[Dots], unit: str) -> Markup:
    """A row for each group, with a dot for each value and a stroke at their median."""
    with _axes() as axes:
        for row, group in enumerate(groups):
            if values := group.values:
                colour = _colour(group.series)
                spread = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]  # keeps equal values apart
                axes.plot(values, row + spread, "o", color=colour, alpha=0.6, markeredgewidth=0)
                axes.vlines(np.median(values), row - 0.32, row + 0.32, color=colour, linewidth=2)
        axes.set_yticks(range(len(groups)), [group.label for group in groups])
        axes.set_ylim(len(groups) - 0.5, -0.5)
        axes.set_xlabel(unit)
        axes.grid(axis="y", visible=False)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter(lambda value, _: number(value))
        return _svg(axes, description)


def _colour(series: int) -> str:
    return _PLACEHOLDER[f"series-{series}"]


@contextmanager
def _axes() -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]):
        yield Figure(figsize=_INCHES, layout="constrained").subplots()


def _svg(axes: Axes, description: str) -> Markup:
    drawing = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.figure.savefig(drawing, format="svg", transparent=True, metadata=no_metadata)
    svg = drawing.getvalue().partition("<svg")[2]
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)  # every chart would repeat these ids
    for name, placeholder in _PLACEHOLDER.items():
        svg = svg.replace(placeholder, f"var(--{name})")
    return Markup('<svg role="img" aria-label="{}"').format(description) + Markup(svg)
