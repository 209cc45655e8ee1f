#!/usr/bin/env python3
"""Races `convert` against llama.cpp's tools and transformers: see docs/performance.md."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOLS = Path(sys.prefix) / "bin"
ROUNDS = 7
RESAVE = (
    "import sys, transformers as t\n"
    "for auto in t.AutoModelForCausalLM, t.AutoTokenizer:\n"
    "    auto.from_pretrained(sys.argv[1]).save_pretrained(sys.argv[2])"
)
Command = list[str | Path]


def measure(command: Command, scratch: Path) -> tuple[float, float]:
    """Milliseconds and peak MiB, in an empty working folder."""
    (work := scratch / "work").mkdir()
    timed = [TOOLS / "time", "-f", "%M", "-o", scratch / "peak", *command]
    start = time.perf_counter()
    subprocess.run(list(map(str, timed)), cwd=work, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    shutil.rmtree(work)
    return 1e3 * seconds, int((scratch / "peak").read_text()) / 1024


def race(title: str, commands: dict[str, Command], scratch: Path) -> None:
    rounds = [[measure(each, scratch) for each in commands.values()] for _ in range(ROUNDS)]
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        milliseconds, peak = map(statistics.median, zip(*runs, strict=True))
        print(f"| {title} | {name} | {milliseconds:.0f} | {peak:.0f} |", flush=True)
        title = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gguf", type=Path, help="a model with a chat template")
    parser.add_argument("repository", type=Path, help="a language model as pytorch_model.bin")
    parser.add_argument("--binary", type=Path, default="bazel-bin/cli/tensorgate")
    arguments = parser.parse_args()
    model, repository = arguments.gguf.resolve(), arguments.repository.resolve()
    # The peers do not wait for the disk either.
    convert: Command = [arguments.binary.resolve(), "convert", "--no-sync"]
    splitter = TOOLS / "llama-gguf-split"
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        measure([splitter, "--split-max-size", "100M", model, scratch / "set"], scratch)
        first = min(scratch.glob("set-*"))
        template = "tokenizer.chat_template"
        races: dict[str, tuple[str, Command, Command]] = {
            "Replace a template": (
                "gguf-new-metadata",
                [TOOLS / "gguf-new-metadata", model, "m.gguf", "--chat-template", "a"],
                [model, "m.gguf", "--set", f"{template}=a"],
            ),
            "Split": (
                splitter.name,
                [splitter, "--split-max-size", "100M", model, "m"],
                [model, "m.gguf", "--max-shard-size", "100M"],
            ),
            "Merge": (splitter.name, [splitter, "--merge", first, "m.gguf"], [first, "m.gguf"]),
            "Clean a repository": (
                "transformers, with its imports",
                [sys.executable, "-c", RESAVE, repository, "new"],
                [repository, "new"],
            ),
        }
        print("| Work | Contender | Median ms | Peak MiB |\n|---|---|--:|--:|")
        for title, (peer, theirs, ours) in races.items():
            race(title, {peer: theirs, "tensorgate": convert + ours}, scratch)


if __name__ == "__main__":
    main()
