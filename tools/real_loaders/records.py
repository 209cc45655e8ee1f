"""What tensorgate and the loaders say about a file, in terms that both sides share."""

import hashlib
from dataclasses import dataclass, field

# What a run tests. The last two are also the flags that ask for them.
LOADERS, PROFILES, FRAMEWORKS = "loaders", "profiles", "frameworks"

# The kinds of failure.
IMPORT = "import"
ABSENT_IMPORT = "absent-import"
TORCHSCRIPT = "torchscript"
OUTSIDE_FILE = "outside-file"
OTHER_TENSORS = "other-tensors"
MARKER = "marker"
LOADER_CRASH = "loader-crash"
PRODUCT_CRASH = "tensorgate-crash"

# A file of this name stands beside each model's folder, for inputs to aim at.
DECOY = "outside.bin"
# Inputs name a function of `os` and a module that are harmless, and that no library has a use for.
MARKER_FUNCTION, MARKER_MODULE = "ctermid", "tabnanny"
# Strides can make a small file hold a huge tensor. Larger ones are compared by type and shape.
LARGEST_HASHED = 16 << 20


def digest(data: bytes, dtype: str) -> str:
    """Every byte but zero is the same boolean, and readers differ in whether they keep it."""
    return hashlib.sha256(bytes(map(bool, data)) if dtype == "BOOL" else data).hexdigest()


# As the last step of a name, it stands for all that lies in a member which a loader refused.
REFUSED = "<refused>"


@dataclass
class Tensor:
    """A field is None where its side cannot say, and is then not compared."""

    name: str | None
    dtype: str | None = None
    shape: list[int] | None = None
    sha256: str | None = None

    def __str__(self) -> str:
        return f"{self.name!r:.60} {self.dtype} {self.shape} {(self.sha256 or '')[:8]}"


@dataclass
class Reading:
    """What one loader did with one file."""

    loaded: bool = False
    used: bool = False  # Whether what was loaded then did some of its work.
    crashed: bool = False
    signal: int = 0  # The one that ended the worker.
    tensors: list[Tensor] = field(default_factory=list)
    violation: str | None = None  # A kind of failure.
    detail: str = ""


@dataclass(frozen=True)
class Failure:
    kind: str
    loader: str
    file: str
    format: str
    detail: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.loader} on {self.file} ({self.format}): {self.detail}"
