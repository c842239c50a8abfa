"""From a format's catalogue and a sampler to a folder of seeds."""
