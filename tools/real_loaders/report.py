"""Prints a run's totals, and says whether the run proved anything."""

from collections import Counter
from collections.abc import Sequence

from real_loaders import handing, records

Counts = Counter[tuple[str, str]]


def print_table(title: str, rows: Sequence[str], columns: Sequence[str], counts: Counts) -> None:
    print(f"\n{title:30}" + "".join(f"{column:>10}" for column in columns))
    for row in rows:
        print(f"{row:30}" + "".join(f"{counts[column, row]:>10,}" for column in columns))


def print_totals(counts: Counts, mode: str) -> None:
    def rows(event: str) -> list[str]:
        return sorted(name for each, name in counts if each == event)

    events = ["handed", "loaded", "compared", "crashed"]
    if mode != records.LOADERS:
        print_table("Source", rows("inputs"), ["inputs", "ok", "used", "failed"], counts)
        print_table("Loader", rows("handed"), [*events, "hung"], counts)
    else:
        print_table("Source", rows("inputs"), ["inputs", "ok", "failed"], counts)
        print_table("Loader", handing.LOADERS, events, counts)
        print_table("Unpacker", handing.unpackers(), ["handed", "unpacked", "crashed"], counts)
        if absent := handing.absent_programs():
            print("Not on PATH, and so not tested:", *absent)
    if rows("excused"):
        print_table("Excuse", rows("excused"), ["excused"], counts)
    print()


def idle_loaders(counts: Counts) -> list[str]:
    """A loader that returned no tensor in a whole run may be broken, and could not disagree."""
    return [loader for loader in handing.LOADERS if not counts["compared", loader]]


def idle_unpackers(counts: Counts) -> list[str]:
    return [unpacker for unpacker in handing.unpackers() if not counts["unpacked", unpacker]]
