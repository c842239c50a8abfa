"""Formats' checks beyond their grammars. Each module has `check_after(setup)` and `openers()`."""
