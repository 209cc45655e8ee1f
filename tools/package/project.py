"""Turns the [project] table of pyproject.toml into a package's metadata files."""

import sys
from typing import Any

from checkout import ROOT, version

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_KNOWN_KEYS = {
    "classifiers",
    "dependencies",
    "description",
    "dynamic",
    "keywords",
    "name",
    "optional-dependencies",
    "readme",
    "requires-python",
    "scripts",
}


def _table() -> dict[str, Any]:
    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    table: dict[str, Any] = tomllib.loads(text)["project"]
    # A key that nothing below reads would silently be missing from the package.
    if unknown := sorted(table.keys() - _KNOWN_KEYS):
        raise SystemExit(f"tensorgate: tools/package/project.py does not handle {unknown}")
    return table


def _in_extra(requirement: str, extra: str) -> str:
    package, _, marker = requirement.partition(";")
    condition = f"({marker.strip()}) and " if marker else ""
    return f'{package}; {condition}extra == "{extra}"'


def release() -> str:
    return f"{_table()['name']}-{version()}"


def metadata() -> str:
    """The text of a wheel's METADATA and of a source distribution's PKG-INFO."""
    table = _table()
    fields = [
        ("Metadata-Version", "2.1"),
        ("Name", table["name"]),
        ("Version", version()),
        ("Summary", table["description"]),
        ("Keywords", ",".join(table["keywords"])),
        *(("Classifier", classifier) for classifier in table["classifiers"]),
        ("Requires-Python", table["requires-python"]),
        *(("Requires-Dist", requirement) for requirement in table.get("dependencies", [])),
    ]
    for extra, requirements in table["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", _in_extra(each, extra)) for each in requirements]
    fields.append(("Description-Content-Type", "text/markdown"))
    header = "".join(f"{name}: {value}\n" for name, value in fields)
    readme: str = table["readme"]
    return header + "\n" + (ROOT / readme).read_text(encoding="utf-8")


def entry_points() -> str:
    scripts = "".join(f"{name} = {target}\n" for name, target in _table()["scripts"].items())
    return f"[console_scripts]\n{scripts}"
