import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tensorgate


@pytest.fixture(scope="session")
def corpus():
    return Path("corpus").absolute()


@pytest.fixture
def arrays():
    return {
        "weight": np.arange(120, dtype=np.float32).reshape(4, 5, 6),
        "bias": np.array([-1, 2], np.int64),
        "flag": np.array(True),
        "empty": np.zeros((0, 3), np.float16),
    }


@pytest.fixture
def path(tmp_path, arrays):
    path = tmp_path / "model.safetensors"
    tensorgate.save_safetensors(arrays, path, {"format": "pt"}, sync=False)
    return path


@pytest.fixture
def raw_file(tmp_path):
    """Writes a safetensors file without tensorgate, from names to (dtype, shape, bytes)."""

    def write(tensors):
        header, payload = {}, bytearray()
        for name, (dtype, shape, data) in tensors.items():
            offsets = [len(payload), len(payload) + len(data)]
            header[name] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}
            payload += data
        text = json.dumps(header).encode()
        text += b" " * (-len(text) % 8)
        path = tmp_path / "raw.safetensors"
        path.write_bytes(struct.pack("<Q", len(text)) + text + payload)
        return path

    return write
