"""How much of a target a set of inputs runs."""

from msgspec import Struct


class Totals(Struct, frozen=True):
    lines_covered: int = 0
    lines_total: int = 0
    branches_covered: int = 0
    branches_total: int = 0
    """Each way out of a condition is one branch."""
    import_lines: int = 0
    """Python's statements outside functions. No input runs them, so the other figures leave them out."""


class FileCoverage(Struct, frozen=True):
    name: str
    """Short and relative."""
    path: str
    """Where the source lay on the machine that measured it."""
    totals: Totals
    covered: list[int]
    """Line numbers. In C, `totals` is summed by function, so it can differ a little from these lists."""
    missed: list[int]


class Coverage(Struct, frozen=True):
    totals: Totals
    files: list[FileCoverage]
