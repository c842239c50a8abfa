"""Derivation, and mutation that keeps an input in its grammar and its names defined."""

from fuzzcars.mutation.mutator import Mutator

__all__ = ["Mutator"]
