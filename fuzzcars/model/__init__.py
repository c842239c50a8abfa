"""A causal language model as a batch of rows."""
