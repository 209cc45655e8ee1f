"""Builds the test targets, and runs their cases without Bazel."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..targets import bazel

HERE = Path(__file__).parent
# A mutant that removes a bound may allocate without end.
MEMORY_KIB = 4 << 20
RECORDING_SECONDS = 900
# Bazel's names for files that belong to one run of a test.
PRIVATE_SUFFIXES = ("_FILE", "_OUTPUTS_DIR", "_ANNOTATIONS_DIR", "_TMP_DIR", "GTEST_OUTPUT")


@dataclass(frozen=True)
class Result:
    passed: bool
    timed_out: bool
    seconds: float
    output: str


@dataclass(frozen=True)
class Case:
    # Empty for the whole of a test that has no cases.
    name: str
    seconds: float
    # The numbers of the mutants that would have changed a value.
    noticed: frozenset[int]


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


@dataclass(frozen=True)
class Suite:
    """One test target."""

    label: str
    command: list[str]
    cwd: str
    env: dict[str, str]
    is_gtest: bool

    @property
    def is_pytest(self) -> bool:
        return any(argument.endswith(".py") for argument in self.command[1:])

    def fingerprint(self) -> str:
        """Changes with the test's program, its data or its arguments."""
        files = sorted(path for path in Path(self.cwd).rglob("*") if path.is_file())
        state = (
            self.command,
            sorted(self.env.items()),
            [(path, path.stat().st_mtime_ns) for path in files],
        )
        return hashlib.sha256(repr(state).encode()).hexdigest()

    def execute(self, flags: Sequence[str], variables: dict[str, str], timeout: float) -> Result:
        limited = ["/bin/sh", "-c", f'ulimit -c 0; ulimit -S -d {MEMORY_KIB}; exec "$@"', "sh"]
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
            env = self.env | dict.fromkeys(("TEST_TMPDIR", "TMPDIR", "HOME"), scratch) | variables
            if self.is_pytest:
                paths = [*filter(None, [env.get("PYTHONPATH")]), str(HERE / "plugin")]
                env |= {"PYTHONPATH": ":".join(paths), "PYTEST_PLUGINS": "mutation_plugin"}
            started = time.monotonic()
            child = subprocess.Popen(
                [*limited, *self.command, *flags],
                cwd=self.cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            # wait() with a timeout polls, which would slow every short test.
            timer = threading.Timer(timeout, kill_group, [child.pid])
            timer.start()
            passed = child.wait() == 0
            timer.cancel()
            kill_group(child.pid)
            seconds = time.monotonic() - started
            log.seek(0)
            output = log.read(1 << 20).decode(errors="replace")
        return Result(passed, not passed and seconds >= timeout, seconds, output)

    def run(self, names: Sequence[str], mutant: int, timeout: float) -> Result:
        """Runs some cases with one mutant on, until one fails."""
        variables = {"MUTANT": str(mutant)}
        if self.is_gtest:
            # A property that fails need not shrink.
            variables["RC_PARAMS"] = self.env.get("RC_PARAMS", "") + " noshrink=1"
            flags = [f"--gtest_filter={':'.join(names)}", "--gtest_fail_fast"]
            return self.execute(flags, variables, timeout)
        with tempfile.NamedTemporaryFile("w") as chosen:
            print(json.dumps(names), file=chosen, flush=True)
            flags = ["--exitfirst", "--tb=no"] if self.is_pytest else []
            return self.execute(flags, variables | {"MUTANT_CASES": chosen.name}, timeout)

    def must_pass(self, flags: Sequence[str], variables: dict[str, str]) -> Result:
        result = self.execute(flags, variables, RECORDING_SECONDS)
        if not result.passed:
            raise SystemExit(f"{result.output}\n{self.label} fails with no mutant on")
        return result

    def gtest_cases(self) -> list[str]:
        names, group = [], ""
        for line in self.must_pass(["--gtest_list_tests"], {}).output.splitlines():
            word = line.partition("#")[0].strip()
            if line.startswith("  "):
                names.append(group + word)
            else:
                group = word
        return names

    def record(self, highest_number: int) -> list[Case]:
        """Runs each case with no mutant on: in a process of its own, except under pytest."""
        cases = []
        for name in self.gtest_cases() if self.is_gtest else [""]:
            with tempfile.TemporaryDirectory() as scratch:
                record, log = Path(scratch, "record"), Path(scratch, "cases")
                record.write_bytes(bytes(highest_number + 1))
                variables = {"MUTANT_RECORD": str(record), "MUTANT_CASES": str(log)}
                result = self.must_pass([f"--gtest_filter={name}"] if name else [], variables)
                noticed = [number for number, mark in enumerate(record.read_bytes()) if mark]
                rows = [(name, result.seconds, noticed)]
                if self.is_pytest:
                    rows = [json.loads(line) for line in log.read_text().splitlines()]
            cases += [Case(row[0], row[1], frozenset(row[2])) for row in rows]
        return cases


def build(copy: Path, patterns: Sequence[str], launches: Path) -> list[Suite]:
    """Builds the tests in the plain configuration, and learns from Bazel how to run them."""
    shutil.rmtree(launches, ignore_errors=True)
    launches.mkdir()
    options = [
        "--build_tests_only",
        "--nocache_test_results",
        "--test_sharding_strategy=disabled",
        "--test_summary=none",
        # A sandbox would be gone by the time we run the test.
        "--strategy=TestRunner=local",
        f"--run_under='{sys.executable}' '{HERE / 'describe_test.py'}' '{launches}'",
    ]
    bazel("test", *options, "--", *patterns, root=copy)
    gtests = bazel("query", "kind(cc_test, //...)", root=copy).split()
    suites = []
    for path in sorted(launches.iterdir()):
        launch = json.loads(path.read_text())
        env = launch.pop("env")
        kept = {name: value for name, value in env.items() if not name.endswith(PRIVATE_SUFFIXES)}
        suites.append(Suite(**launch, env=kept, is_gtest=launch["label"] in gtests))
    return suites


def recorded(suite: Suite, highest_number: int, folder: Path) -> list[Case]:
    """The suite's cases, from the last run if nothing that they depend on has changed."""
    path, fingerprint = folder / suite.label.replace("/", "+"), suite.fingerprint()
    if path.exists() and (saved := json.loads(path.read_text()))["fingerprint"] == fingerprint:
        return [Case(name, seconds, frozenset(noticed)) for name, seconds, noticed in saved["rows"]]
    cases = suite.record(highest_number)
    rows = [[case.name, case.seconds, sorted(case.noticed)] for case in cases]
    folder.mkdir(exist_ok=True)
    path.write_text(json.dumps({"fingerprint": fingerprint, "rows": rows}))
    return cases
