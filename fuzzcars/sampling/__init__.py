"""One batched decoding loop, and the samplers that run on it."""
