"""Asking a model about what is uncovered, while a campaign runs."""

from fuzzcars.seeding.asking.asker import Asker

__all__ = ["Asker"]
