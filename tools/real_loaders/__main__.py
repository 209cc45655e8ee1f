"""Tests tensorgate's `ok` against the real loaders. See docs/real-loaders.md."""

import argparse
import math
import os
import sys
from collections import Counter
from pathlib import Path

from hardening.targets import CACHE, WORK

from real_loaders import caching, records, report
from real_loaders.campaign import Campaign, Samples
from real_loaders.inputs.choices import WRAPPED
from real_loaders.judge import open_judge
from real_loaders.trial import Subject


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/readings", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="files or folders to replay, each as one input")
    add("--binary", type=Path, required=True, help="the tensorgate command to test")
    mode = parser.add_mutually_exclusive_group().add_argument
    for name in (records.PROFILES, records.FRAMEWORKS):
        about = f"mutate and use the files of the {name}"
        mode(f"--{name}", dest="mode", action="store_const", const=name, help=about)
    parser.set_defaults(mode=records.LOADERS)
    add("--only", default="", metavar="REGEX", help="with either of these: the sources to mutate")
    add("--seed", type=int, default=1)
    length = parser.add_mutually_exclusive_group().add_argument
    length("--time", type=float, metavar="SECONDS", help="how long to make inputs")
    length("--count", type=int, help="how many inputs to make")
    add("--wrapped", type=float, default=WRAPPED, metavar="SHARE", help="of composed inputs")
    add("--jobs", type=int, default=1, help="workers to run at once")
    add("--output", type=Path, default=CACHE / "readings", help="where failing inputs are kept")
    add("--fuzz-work", type=Path, default=WORK, help="the work folder of tools/fuzz")
    add("--allow-global", action="append", default=[], help="for tensorgate, in a replay")
    return parser


def replay(options: argparse.Namespace) -> bool:
    counts: report.Counts = Counter()
    with open_judge(options.binary, options.mode) as judge:
        for path in options.paths:
            subject = Subject(Path(os.path.abspath(path)), tuple(options.allow_global))
            (result,) = judge.judge([subject])
            counts += result.counts
            counts["inputs", "replay"] += 1
            counts["ok", "replay"] += result.ok
            counts["used", "replay"] += result.used
            counts["failed", "replay"] += bool(result.failures)
            passed = "agreed" if result.ok else "not ok"
            print(f"{'FAILED' if result.failures else passed} {path}")
            for failure in result.failures:
                print(f"    {failure}")
    report.print_totals(counts, options.mode)
    return not counts["failed", "replay"]


def run(campaign: Campaign, options: argparse.Namespace) -> None:
    campaign.run(options.time or math.inf, options.count or sys.maxsize, options.jobs)
    report.print_totals(campaign.counts, options.mode)
    for group in sorted(campaign.groups, key=lambda group: (group.failure.kind, -group.count)):
        print(f"{group.count:>6,} {group.saved}  {' '.join(sorted(group.oddities))}")


def mutate_samples(options: argparse.Namespace) -> bool:
    mutants: Samples
    if options.mode == records.PROFILES:
        from real_loaders.profiles import samples, stream

        mutants = stream.Mutants(options.seed, samples.cached(), options.only)
    else:
        from real_loaders.frameworks.stream import Mutants

        mutants = Mutants(options.seed, options.fuzz_work, options.only)
    refused = caching.refused(options.binary, mutants.ordinary)
    if refused:
        print("These ordinary samples are not ok:", *refused, sep="\n    ", flush=True)
    campaign = Campaign(options.binary, mutants, options.output, options.mode)
    run(campaign, options)
    if idle := [source for source in mutants.sources if not campaign.counts["used", source]]:
        print("The run proves nothing of these, of which no mutant was used:", *idle)
    print(f"{len(refused)} samples are not ok")
    print(f"{len(campaign.groups)} groups of failures with seed {options.seed}")
    return not (campaign.groups or idle or refused)


def generate(options: argparse.Namespace) -> bool:
    if options.mode != records.LOADERS:
        return mutate_samples(options)
    # Each mode's inputs need libraries that only its own environment has.
    from real_loaders.inputs.stream import Stream

    stream = Stream(options.seed, options.fuzz_work, options.wrapped)
    campaign = Campaign(options.binary, stream, options.output, options.mode)
    run(campaign, options)
    if idle := report.idle_loaders(campaign.counts):
        print("The run proves nothing of these, which never returned a tensor:", *idle)
    if unused := report.idle_unpackers(campaign.counts) if options.wrapped else []:
        print("The run proves nothing of these, which never unpacked a file:", *unused)
    print(f"{len(campaign.groups)} groups of failures with seed {options.seed}")
    return not (campaign.groups or idle or unused)


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    if bool(options.paths) == bool(options.time or options.count):
        parser.error("give paths to replay, or --time, or --count")
    if missing := [path for path in [options.binary, *options.paths] if not path.exists()]:
        parser.error(f"no such file: {missing[0]}")
    options.binary = options.binary.resolve()
    return 0 if (replay if options.paths else generate)(options) else 1


if __name__ == "__main__":
    sys.exit(main())
