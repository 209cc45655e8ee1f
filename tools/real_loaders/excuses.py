"""The only disagreements that are by design. docs/real-loaders.md has the same table."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from real_loaders import allow_list, compare, handing, records

# A warning by which tensorgate itself says that a loader returns other tensors, and those loaders.
WARNED_OF: dict[str, Callable[[str], bool]] = {
    "deflated-storage": lambda loader: "mmap" in loader,
    "shared-empty-storage": lambda loader: "mmap" in loader,
    "byte-order-differs": lambda loader: loader.startswith("torch."),
    # A nested save brings such a tensor to every unpickler.
    "stored-dtype": lambda loader: True,
}


def is_plain_text(path: Path) -> bool:
    """Label files come in Latin-1 and other old encodings too."""
    return "".join(path.read_text("utf-8", errors="replace").split()).isprintable()


def has_inline_arrays(path: Path) -> bool:
    return b"NumpyArrayWrapper" in path.read_bytes()


def is_confused_by_joblib(failure: records.Failure, path: Path) -> bool:
    """joblib gives an array of objects a pickle of its own, which others read with the outer memo.

    They then take the name of a class for that of NumPy, and find no such module.
    """
    wanted = re.fullmatch(r"imports '(\w+)' 'dtype'", failure.detail)
    return (
        wanted is not None
        and failure.loader != "joblib.load"
        and any(wanted[1] == name for _, name in allow_list.listed_names())
        and has_inline_arrays(path)
    )


def to_be_listed(
    theirs: Sequence[records.Tensor],
    ours: Sequence[records.Tensor],
    rules: Collection[str],
    left_out: Sequence[str],
) -> Sequence[records.Tensor]:
    """`unnamed-array` owns up to tensors that it names, their twins, and those with no name."""
    if "unnamed-array" not in rules:
        return theirs
    named = tuple(f"{name}." for name in left_out)
    owned = [each for each in theirs if each.name is None or f"{each.name}.".startswith(named)]
    contents = {(each.dtype, str(each.shape), each.sha256) for each in owned}
    return [
        tensor
        for tensor in theirs
        if (tensor.dtype, str(tensor.shape), tensor.sha256) not in contents
        or any(compare.agree(tensor, our) for our in ours)
    ]


def excuse(
    failure: records.Failure, path: Path, rules: Collection[str], is_unlisted_member: bool
) -> str | None:
    if failure.kind == records.OTHER_TENSORS:
        if is_unlisted_member:
            return "unlisted-member"
        for rule, covers in WARNED_OF.items():
            if rule in rules and covers(failure.loader):
                return rule
    # To an unpickler the labels "car\ntruck\n" import `ar`. It stops there, having called nothing.
    if (
        failure.kind == records.ABSENT_IMPORT
        and not handing.is_named_like_a_model(path.name)
        and is_plain_text(path)
    ):
        return "plain-text"
    if failure.kind == records.ABSENT_IMPORT and is_confused_by_joblib(failure, path):
        return "joblib-memo"
    return None
