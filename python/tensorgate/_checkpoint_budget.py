"""Bounds what a checkpoint can make Python allocate and compute."""

from collections.abc import Sequence
from typing import Any

from tensorgate import _native
from tensorgate._errors import Error, from_status

_TEXTS = (str, bytes, bytearray)
_SEQUENCES = (tuple, list)


class Budget:
    """Counts bytes against max_memory_bytes. Time counts as the bytes that take as long to fill."""

    def __init__(self, path: str, max_bytes: int) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self._spent = 0

    def refusal(self, cause: str) -> Error:
        message = (
            f"{_native.escape(self._path)}: {cause}; load_file() reads the tensors [over-limit]"
        )
        return from_status("", message, "over-limit", "unchecked")

    def spend(self, count: int) -> None:
        self._spent += count
        if self._spent > self._max_bytes:
            raise self.refusal(
                f"its objects need more than {self._max_bytes:,} bytes, the limit of --max-memory"
            )

    def spend_on_call(self, name: str, arguments: Sequence[Any]) -> None:
        """Any number of calls can share one argument, and each may copy or parse it."""
        # NumPy copies at most. A path is split into strings, and a device is parsed by a regex.
        per_byte = 1 if name in ("numpy.ndarray", "numpy.generic") else 32
        for argument in arguments:
            if isinstance(argument, _TEXTS):
                self.spend(per_byte * len(argument))
            elif isinstance(argument, _SEQUENCES):
                self.spend(16 * len(argument))
