"""The confined processes in which the real loaders and unpackers run."""
