"""Reads the profiles' tables from the product's source."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from real_loaders import ROOT

FOLDER = ROOT / "validators/pickle/profiles"
STRINGS = r'(?:"[^"]*"\s*)+'


@dataclass(frozen=True)
class Row:
    modules: tuple[str, ...]
    names: tuple[str, ...]
    symbol: str  # As the source spells it.
    family: str | None

    def pairs(self) -> Iterator[tuple[str, str]]:
        return itertools.product(self.modules, self.names)


@dataclass(frozen=True)
class Profile:
    name: str
    versions: str
    rows: tuple[Row, ...]


def text_of(literals: str) -> str:
    return "".join(re.findall(r'"([^"]*)"', literals))


def words(literals: str) -> list[str]:
    return text_of(literals).split()


def changed(where: object) -> RuntimeError:
    return RuntimeError(f"the tables in {where} no longer have the form that is read here")


def read_row(row: str, source: str) -> Row:
    match = re.fullmatch(rf"\{{({STRINGS}),\s*({STRINGS}),\s*(\S.*)\}},\s*", row, re.DOTALL)
    if not match:
        raise changed(f"{FOLDER}, at {row!r:.80},")
    named = re.search(rf"constexpr Symbol {re.escape(match[3])} =([^;]*);", source)
    family = re.search(r"Family::k(\w+)", named[1] if named else match[3])
    modules, names = tuple(words(match[1])), tuple(words(match[2]))
    return Row(modules, names, match[3], family[1] if family else None)


def read_profiles(source: str) -> Iterator[Profile]:
    """Every character of a table must belong to a row, so that none is missed in silence."""
    source = re.sub(r"(?m)^\s*//.*\n", "", source)
    tables = dict(re.findall(r"constexpr Row (k\w+)\[\] = \{\n(.*?)\n\};", source, re.DOTALL))
    profile = rf"constexpr Profile k\w+ = \{{\s*({STRINGS}),\s*({STRINGS}),\s*(k\w+)\}};"
    for name, versions, table in re.findall(profile, source):
        texts = re.split(r'(?m)^    (?=\{")', tables.get(table, ""))
        rows = tuple(read_row(text, source) for text in texts if text.strip())
        if not rows or len(rows) != len(re.findall(r"(?m)^ {0,4}\{", tables[table])):
            raise changed(f"{FOLDER}, at {table},")
        yield Profile(text_of(name), text_of(versions), rows)


@functools.cache
def profiles() -> list[Profile]:
    sources = [path.read_text() for path in sorted(FOLDER.glob("*.cc"))]
    found = [profile for source in sources for profile in read_profiles(source)]
    if not found or len(found) != (FOLDER / "profiles.h").read_text().count("extern const Profile"):
        raise changed(FOLDER)
    return found


def checked_families() -> set[str]:
    """Those whose state native code trusts, and which tensorgate therefore checks."""
    source = FOLDER.parent / "states/states.cc"
    if families := set(re.findall(r"case Family::k(\w+):", source.read_text())):
        return families
    raise changed(source)
