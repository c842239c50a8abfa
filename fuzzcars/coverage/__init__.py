"""Which lines of a target its inputs run."""
