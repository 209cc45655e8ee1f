#!/usr/bin/env python3
"""Writes compile_commands.json at the root of the checkout, for editors and clang-tidy."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# These refer to module maps, which exist only after a build.
LAYERING_FLAGS = ("-fmodule-name=", "-fmodule-map-file=", "-fmodules-strict-decluse")


def bazel(*arguments: str) -> str:
    command = [
        str(ROOT / "tools/bazel"),
        *arguments,
        "--ui_event_filters=-info",
        "--noshow_progress",
    ]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def portable(arguments: list[str], execution_root: Path) -> list[str]:
    """Drops what only Bazel's own compile can use, and anchors paths that only it can see."""
    kept: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument in ("-include-pch", "-MF", "-o"):
            next(rest)
        elif argument.startswith(LAYERING_FLAGS):
            continue
        elif argument.startswith("external/"):
            # The execution root links to a repository only once a build has used it.
            kept.append(str(execution_root.parents[1] / argument))
        elif argument.startswith("bazel-out/"):
            kept.append(str(execution_root / argument))
        elif argument != "-MD":
            kept.append(argument)
    return kept


def main() -> None:
    execution_root = Path(bazel("info", "execution_root").strip())
    query = 'mnemonic("CppCompile", //...)'
    graph = json.loads(bazel("aquery", query, "--output=jsonproto", "--include_artifacts=false"))
    entries = {}
    for action in graph["actions"]:
        arguments = action["arguments"]
        source = arguments[arguments.index("-c") + 1]
        if (ROOT / source).exists():
            entries[source] = {
                "directory": str(ROOT),
                "file": source,
                "arguments": portable(arguments, execution_root),
            }
    (ROOT / "compile_commands.json").write_text(json.dumps(list(entries.values()), indent=1))


if __name__ == "__main__":
    main()
