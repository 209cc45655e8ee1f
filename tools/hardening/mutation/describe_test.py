"""Bazel runs this in place of a test, and it writes down how the test would have been run."""

import json
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    label = os.environ["TEST_TARGET"]
    launch = {"label": label, "command": sys.argv[2:], "cwd": os.getcwd(), "env": dict(os.environ)}
    Path(sys.argv[1], label.replace("/", "+")).write_text(json.dumps(launch))
