"""Mutation that keeps an input in its grammar and its names defined."""

from fuzzcars.grammar.mutation.mutator import Mutator

__all__ = ["Mutator"]
