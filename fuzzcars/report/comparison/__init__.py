"""The reports of a comparison. All are drawn from its record alone."""
