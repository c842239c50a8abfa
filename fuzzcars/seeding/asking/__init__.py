"""Asking a model about what is uncovered, while a campaign runs."""

from fuzzcars.seeding.asking.asker import Asker
from fuzzcars.seeding.language import language_name

__all__ = ["Asker", "language_name"]
