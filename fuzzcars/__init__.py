"""Grammar-based fuzzing with seeds that a language model writes."""
