"""Arguments that several functions share, and their way to the library."""

import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Any, TypeAlias, TypedDict

from tensorgate._errors import UsageError

Path: TypeAlias = str | os.PathLike[str]
# A path, a URL, or a binary file that can seek.
Source: TypeAlias = Path | IO[bytes]
# Bytes, or text such as "5GB" and "500MiB".
Size: TypeAlias = int | str


class OpenOptions(TypedDict, total=False):
    """The keywords of every function that opens a model."""

    allow_globals: str | Iterable[str]
    profiles: bool
    roots: Path | Iterable[Path]
    allow_hard_links: bool
    ignore_trailing_bytes: bool
    key: str | None
    threads: int
    max_memory_bytes: Size
    max_header_bytes: Size
    max_expanded_bytes: Size
    max_work_bytes: Size
    max_name_bytes: Size
    max_tensors: int
    max_rank: int
    max_depth: int
    max_files: int


@dataclass(frozen=True, slots=True)
class Progress:
    """How far the work is. A write also names the tensor that comes next, and its file."""

    bytes_done: int
    bytes_total: int
    tensor: str | None = None
    index: int | None = None
    count: int | None = None
    file: str | None = None


ProgressCallback: TypeAlias = Callable[[Progress], object]


def forward_progress(callback: ProgressCallback | None) -> Callable[..., object] | None:
    if callback is None:
        return None
    if not callable(callback):
        raise TypeError(f"progress must be callable, not {type(callback).__name__}")
    return lambda *fields: callback(Progress(*fields))


def encode_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise UsageError("a path cannot contain a NUL byte")
    return encoded


def one_or_many(value: Any) -> list[Any]:
    # A file would give its lines.
    is_one = isinstance(value, str | bytes | os.PathLike) or hasattr(value, "read")
    return [value] if is_one else list(value)


def parse_size(keyword: str, size: Size, *, below: int = 2**64) -> int:
    if isinstance(size, str):
        match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", size.strip().lower())
        if not match:
            raise UsageError(f"{keyword}: {size!r} is not a size such as 5GB, 500MiB or 4096")
        power = " kmgt".index(match[2] or " ")
        number: int = round(float(match[1]) * (1024 if match[3] else 1000) ** power)
    else:
        number = operator.index(size)
    if not 0 <= number < below:
        raise UsageError(f"{keyword}: {number} is out of range")
    return number


def optional_size(keyword: str, size: Size | None) -> int | None:
    return None if size is None else parse_size(keyword, size)


def _exact_global(name: str | bytes) -> str:
    text = os.fsdecode(name)
    if re.search(r"[*?[]", text):
        raise UsageError(
            f"allow_globals: {text!r} has a wildcard; only exact names can be admitted"
        )
    if "." not in text or text.endswith("."):
        raise UsageError(f"allow_globals: expected MODULE.NAME, found {text!r}")
    return text


def _native_option(keyword: str, value: Any) -> Any:
    if keyword == "roots":
        return [encode_path(root) for root in one_or_many(value)]
    if keyword == "allow_globals":
        return [_exact_global(name) for name in one_or_many(value)]
    if keyword == "key":
        return str(value)
    if keyword == "threads":
        return parse_size(keyword, value, below=2**16)
    return parse_size(keyword, value) if keyword.startswith("max_") else bool(value)


def native_options(options: Mapping[str, Any]) -> dict[str, Any]:
    for keyword in options:
        if keyword not in OpenOptions.__annotations__:
            raise TypeError(f"unexpected keyword argument {keyword!r}")
    return {key: _native_option(key, value) for key, value in options.items() if value is not None}
