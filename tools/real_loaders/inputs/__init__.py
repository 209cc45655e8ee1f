"""The files that are tried: composed, taken from the fuzzers, and mutated."""
