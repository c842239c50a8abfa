"""Random texts of a grammar, with no model."""

from fuzzcars.mutation.derivation.deriver import Deriver, Stock

__all__ = ["Deriver", "Stock"]
