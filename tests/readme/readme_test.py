import subprocess
from pathlib import Path


def test_the_cpp_example_prints_what_the_readme_shows():
    printed = subprocess.run(
        ["tests/readme/example"], capture_output=True, text=True, check=True
    ).stdout
    assert f"```text\n{printed}```" in Path("README.md").read_text()
