"""Says which loaders and unpackers a user would hand a file to, going by its name."""

import functools
import re
import shutil
from pathlib import Path

# These have no extension of their own, so they get every file that has a verdict.
UNPICKLERS = (
    "pickle.load",
    "pickle.load(python)",
    "torch.load",
    "torch.load(mmap)",
    "torch.load(weights_only)",
    "torch.load(weights_only,mmap)",
    "joblib.load",
)
BY_EXTENSION = {
    "np.load": (".npy", ".npz"),
    "safetensors": (".safetensors",),
    "onnx": (".onnx",),
    "onnxruntime": (".onnx", ".ort"),
    "ggml": (".gguf",),
}
# The names in torch.hub's row of loaders/readings.cc.
HUB_NAMES = (".pt", ".pth", ".ckpt", ".bin", ".pkl", ".pth.tar", ".pt.tar")
# Raw weights, and the archives whose own loaders only `--profiles` runs.
OTHER_MODEL_NAMES = (".bin", ".skops", ".pt2", ".ot", ".distcp")
LOADERS = (*UNPICKLERS, "torch.hub", *BY_EXTENSION)

# Any other `.bin` is as likely to be an ONNX model's raw numbers, which nobody unpickles.
PICKLE_NAME = re.compile(
    r"(.*pytorch_model.*|adapter_model|training_args|optimizer|scheduler)\.bin"
    r"|.*\.(pt|pth|ckpt|pkl|pickle|joblib|sav)(\.(z|gz|bz2|xz|lzma|lz4|tar))?",
    re.IGNORECASE | re.DOTALL,
)

# The names that each unpacker is handed, and the first bytes of what it unpacks.
ZIP = (r"zip|mar", rb"PK\x03\x04")
TAR = (r"tar(\.\w+)?|tgz|tbz2|txz|nemo", rb".{257}ustar")
UNPACKERS = {
    "zipfile": ZIP,
    "unzip": ZIP,
    "tarfile": TAR,
    "tar": TAR,
    "gzip": (r"gz|tgz", rb"\x1f\x8b"),
    "bz2": (r"bz2|tbz2", rb"BZh"),
    "lzma": (r"xz|lzma|txz", rb"\xfd7zXZ|\x5d\0"),
    "lz4": (r"lz4", rb"\x04\x22\x4d\x18"),
}
STREAM_SUFFIXES = (".gz", ".bz2", ".xz", ".lzma", ".lz4")


def loaders_for(name: str, has_verdict: bool) -> list[str]:
    named = [loader for loader, ends in BY_EXTENSION.items() if name.lower().endswith(ends)]
    if not (has_verdict or PICKLE_NAME.fullmatch(name)):
        return named
    return [*UNPICKLERS, *(["torch.hub"] if name.lower().endswith(HUB_NAMES) else []), *named]


def is_named_like_a_model(name: str) -> bool:
    return bool(loaders_for(name, has_verdict=False)) or name.lower().endswith(OTHER_MODEL_NAMES)


@functools.cache
def absent_programs() -> list[str]:
    return [program for program in ("tar", "unzip") if not shutil.which(program)]


def unpackers() -> list[str]:
    return [unpacker for unpacker in UNPACKERS if unpacker not in absent_programs()]


def unpackers_for(path: Path) -> list[str]:
    """A checkpoint is an archive too, so first bytes count only under a name that is no model's."""
    with path.open("rb") as file:
        head = b"" if is_named_like_a_model(path.name) else file.read(512)
    return [
        unpacker
        for unpacker in unpackers()
        if re.search(rf"\.({UNPACKERS[unpacker][0]})\Z", path.name, re.IGNORECASE)
        or re.match(UNPACKERS[unpacker][1], head, re.DOTALL)
    ]
