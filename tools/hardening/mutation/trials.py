"""Tries one mutant against the test cases that noticed it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .suites import Case, Suite

PYTEST_START_SECONDS = 1.0
# Starting the process is most of a GoogleTest case as short as this, so those share one.
SHORT_CASE_SECONDS = 0.1
Recording = Sequence[tuple[Suite, list[Case]]]


@dataclass(frozen=True)
class Trial:
    """What one process runs."""

    suite: Suite
    cases: list[str]
    seconds: float

    @property
    def name(self) -> str:
        return " ".join([self.suite.label, *(self.cases if len(self.cases) == 1 else [])]).strip()


@dataclass(frozen=True)
class Outcome:
    # The trial that failed. It is empty for a survivor.
    killer: str = ""
    timed_out: bool = False
    passed: int = 0
    not_run: int = 0

    def why_it_survives(self) -> str:
        if self.not_run:
            return f"cases passed: {self.passed}; slower ones not run: {self.not_run}"
        return f"cases passed: {self.passed}" if self.passed else "no test reaches the difference"


def trials_for(number: int, recording: Recording) -> Iterator[Trial]:
    for suite, cases in recording:
        noticing = sorted((c for c in cases if number in c.noticed), key=lambda c: c.seconds)
        if not noticing:
            continue
        if suite.is_pytest:
            seconds = PYTEST_START_SECONDS + sum(case.seconds for case in noticing)
            yield Trial(suite, [case.name for case in noticing], seconds)
            continue
        short = [case for case in noticing if case.seconds < SHORT_CASE_SECONDS]
        if short:
            start = min(case.seconds for case in cases)
            seconds = start + sum(case.seconds - start for case in short)
            yield Trial(suite, [case.name for case in short], seconds)
        yield from (Trial(suite, [case.name], case.seconds) for case in noticing[len(short) :])


def judge(number: int, recording: Recording, last_killer: str, patience: float) -> Outcome:
    """Runs the last run's killer and then the fastest tests, for about `patience` seconds."""
    trials = sorted(trials_for(number, recording), key=lambda t: (t.name != last_killer, t.seconds))
    spent, passed = 0.0, 0
    for trial in trials:
        if spent > patience:
            break
        # The timeout is generous, or a busy machine would pass for a mutant that hangs.
        result = trial.suite.run(trial.cases, number, timeout=5 + 5 * trial.seconds)
        if not result.passed:
            return Outcome(trial.name, result.timed_out)
        spent += trial.seconds
        passed += len(trial.cases)
    return Outcome(passed=passed, not_run=sum(len(trial.cases) for trial in trials) - passed)
