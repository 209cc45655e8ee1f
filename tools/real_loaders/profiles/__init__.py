"""Tests the profiles, and the formats built on them, against the libraries that they describe.

`estimators`, `training` and `arrays` save ordinary files with the real libraries. `graph` takes
pickles apart, `pickles`, `documents` and `numbers` change a file's structure, `stream` gives the
results to the harness, and `trial` hands them to the libraries.
"""
