"""Finding inputs in the tests, docs and samples of a source tree."""
