"""Numbers as every report writes them."""

MISSING = "\N{EN DASH}"


ORIGIN_NAMES = {
    "examples": "examples",
    "user": "your inputs",
    "harvested": "its tests and docs",
    "learned": "learning",
    "seeds": "seeds",
    "fuzzing": "fuzzing",
}


def number(value: float | None) -> str:
    """Whole numbers with separators, and one decimal where a small one needs it."""
    if value is None:
        return MISSING
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.1f}"


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.1%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    if seconds < 120:
        return f"{number(round(seconds, 1))} s"
    return f"{number(round(seconds / 60, 1))} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
