"""What a bundled format demands beyond its grammar."""

from fuzzcars.core.check import Check
from fuzzcars.grammar.checks.xml import WELL_FORMED

_FORMAT_CHECKS = {"xml": WELL_FORMED}


def format_check(name: str) -> Check:
    """The check that is part of a format's language, with or without a target."""
    return _FORMAT_CHECKS.get(name, Check())
