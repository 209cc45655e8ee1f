"""The confined process in which the real loaders run."""
