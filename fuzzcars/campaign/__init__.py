"""Runs and comparisons: their stages, and continuing where one stopped."""
