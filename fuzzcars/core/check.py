"""Constraints that a grammar cannot express."""

from collections.abc import Callable
from dataclasses import dataclass


def _always(_text: str) -> bool:
    return True


@dataclass(frozen=True)
class Check:
    """Two questions about a text that the grammar already allows.

    Sampling stays exact if both answers depend on the text alone, and `prefix` never refuses a text that
    could still be completed. Refusing early is optional: it only saves tokens.
    """

    prefix: Callable[[str], bool] = _always
    """Can this start of a text still be completed?"""
    complete: Callable[[str], bool] = _always
    """Is this whole text valid?"""

    def __and__(self, other: "Check") -> "Check":
        return Check(
            lambda text: self.prefix(text) and other.prefix(text),
            lambda text: self.complete(text) and other.complete(text),
        )
