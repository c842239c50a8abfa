"""Building targets, supervising workers, findings and coverage."""
