"""A line for every run on this machine, so that a campaign's size is measured."""

import json
from typing import Any

from .engines import ENGINES, Run
from .targets import WORK, Target

LEDGER = WORK / "ledger.jsonl"


def record(target: Target, engine: str, run: Run) -> None:
    line = {
        "target": target.name,
        "engine": engine,
        "cpu_seconds": run.cpu_seconds,
        "executions": run.executions,
        "clean": not run.failure,
    }
    with LEDGER.open("a") as ledger:
        ledger.write(json.dumps(line) + "\n")


def table_row(title: str, runs: list[dict[str, Any]]) -> str:
    cells = [title]
    for engine in ENGINES:
        own = [run for run in runs if run["engine"] == engine]
        cells.append(f"{sum(run['cpu_seconds'] for run in own) / 60:.1f}")
        cells.append(f"{sum(run['executions'] for run in own) / 1e6:.2f}")
    return f"| {' | '.join(cells)} |"


def summary() -> str:
    lines = LEDGER.read_text().splitlines() if LEDGER.exists() else []
    runs = [json.loads(line) for line in lines]
    rows = [
        "| Target | libFuzzer, minutes | Million inputs | AFL++, minutes | Million inputs |",
        "|---|--:|--:|--:|--:|",
        *(
            table_row(f"`{name}`", [run for run in runs if run["target"] == name])
            for name in sorted({run["target"] for run in runs})
        ),
        table_row("All", runs),
    ]
    hours = sum(run["cpu_seconds"] for run in runs) / 3600
    failed = sum(not run["clean"] for run in runs)
    return "\n".join([*rows, "", f"{hours:.2f} CPU-hours in {len(runs)} runs; {failed} failed"])
