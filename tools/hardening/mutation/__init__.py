"""What tools/mutate is made of: finding mutants, planting them, and running the tests."""
