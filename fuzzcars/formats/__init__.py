"""Formats: a grammar with all that is known about its language."""

from fuzzcars.formats.format import Format

__all__ = ["Format"]
