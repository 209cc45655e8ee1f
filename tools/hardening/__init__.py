"""What tools/fuzz, tools/coverage and tools/mutate are made of."""
