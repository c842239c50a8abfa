"""Building a target, and running it contained."""
