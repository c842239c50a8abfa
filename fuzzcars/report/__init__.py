"""Saved records as pages, tables and files for CI."""
