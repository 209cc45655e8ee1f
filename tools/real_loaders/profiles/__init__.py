"""Tests the profiles, and the formats built on them, against the libraries that they describe.

`estimators`, `training` and `arrays` save ordinary files with the real libraries, `mutate` changes
their structure, and `stream` gives the results to the harness. `tables` reads the profiles.
"""
