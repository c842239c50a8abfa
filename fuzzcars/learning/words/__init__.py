"""The words in a target's source, and where in an input each of them works."""
