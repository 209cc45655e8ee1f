"""Runs one target under libFuzzer or AFL++. Both add to the target's pool of inputs."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .targets import Target

MAX_INPUT_BYTES = 16384
TIMEOUT_SECONDS = 25


@dataclass
class Run:
    cpu_seconds: float
    executions: int
    # Empty for a clean run.
    failure: str


def run_logged(
    command: Sequence[str | Path], log: Path, variables: Mapping[str, str] = {}
) -> tuple[int, float]:
    """The exit status, and the processor time of the command and its children."""
    with log.open("w") as out:
        child = subprocess.Popen(command, stdout=out, stderr=out, env={**os.environ, **variables})
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return child.returncode, usage.ru_utime + usage.ru_stime


def last_lines(log: Path) -> str:
    return "\n".join([*log.read_text(errors="replace").splitlines()[-80:], f"See {log}"])


def number_after(label: str, path: Path) -> int:
    found = re.search(label + r"\s*:\s*(\d+)", path.read_text(errors="replace"))
    return int(found[1]) if found else 0


def run_libfuzzer(target: Target, binary: Path, seconds: int, flags: Sequence[str]) -> Run:
    log = target.work() / "libfuzzer.log"
    options = [
        f"-max_total_time={seconds}",
        f"-timeout={TIMEOUT_SECONDS}",
        f"-max_len={MAX_INPUT_BYTES}",
        f"-artifact_prefix={target.work('crashes')}/",
        # A whole model makes so many comparisons that profiling them takes most of the time.
        f"-use_value_profile={int('whole_model' not in target.tags)}",
        # Slow inputs get fewer turns, except from the target that hunts for them.
        f"-entropic_scale_per_exec_time={int(target.name != 'cost')}",
        "-print_final_stats=1",
        "-print_funcs=0",
        "-verbosity=0",
        *(f"-dict={path}" for path in target.dictionaries()),
    ]
    folders = [target.work("inputs"), target.copy_inputs(target.work("libfuzzer-seeds"))]
    # --reproduce gives the whole stacks of allocations.
    variables = {"ASAN_OPTIONS": "malloc_context_size=2:" + os.environ.get("ASAN_OPTIONS", "")}
    status, cpu_seconds = run_logged([binary, *options, *flags, *folders], log, variables)
    executions = number_after("number_of_executed_units", log)
    return Run(cpu_seconds, executions, last_lines(log) if status else "")


def run_afl(target: Target, binary: Path, seconds: int, flags: Sequence[str]) -> Run:
    log, output = target.work() / "afl.log", target.work("afl-output")
    shutil.rmtree(output)
    seeds = target.copy_inputs(target.work("afl-seeds"))
    options = ["-i", str(seeds), "-o", str(output), "-V", str(seconds)]
    options += ["-t", str(TIMEOUT_SECONDS * 1000), "-G", str(MAX_INPUT_BYTES)]
    options += [word for path in target.dictionaries() for word in ("-x", str(path))]
    switches = [
        "NO_UI",
        "SKIP_CPUFREQ",
        "NO_AFFINITY",
        "FAST_CAL",
        "I_DONT_CARE_ABOUT_MISSING_CRASHES",
    ]
    variables = {f"AFL_{name}": "1" for name in switches}
    # A worker's time counts only once it has ended, so each ends after 2,000 inputs.
    command: list[str | Path] = ["afl-fuzz", *options, *flags, "--", binary, "-2000"]
    status, cpu_seconds = run_logged(command, log, variables)
    if status:
        return Run(cpu_seconds, 0, last_lines(log))
    results = output / "default"
    for found in results.glob("queue/id:*src:*"):
        name = hashlib.sha1(found.read_bytes()).hexdigest()
        shutil.copyfile(found, target.work("inputs") / name)
    failing = [*results.glob("crashes/id*"), *results.glob("hangs/id*")]
    failures = [f"failing input: {shutil.copy(path, target.work('crashes'))}" for path in failing]
    # AFL++ only warns of a seed that crashes, and goes on without it.
    failures += re.findall(r"Test case .* results in a crash.*", log.read_text(errors="replace"))
    executions = number_after("execs_done", results / "fuzzer_stats")
    return Run(cpu_seconds, executions, "\n".join(failures))


ENGINES = {"libfuzzer": run_libfuzzer, "afl": run_afl}
