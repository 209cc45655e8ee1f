import re
import subprocess
from pathlib import Path

from gate import run

PAGE = Path("docs/rules.md").read_text()


def test_the_page_is_current():
    printed = subprocess.run(["tools/docs/rules_page"], capture_output=True, text=True, check=True)
    is_current = printed.stdout == PAGE
    assert is_current, "regenerate it: tools/bazel run //tools/docs:rules_page > docs/rules.md"


def test_the_page_has_every_rule():
    rules = [line.split()[1] for line in run("explain").stdout.splitlines()]
    assert sorted(re.findall(r"^\| `(.+?)` \|", PAGE, re.MULTILINE)) == rules
