"""Tests the formats of Flax, HDF5, Keras, TensorFlow, TFLite, OpenVINO and Core ML.

`writers` and `samples` save files with the frameworks. `changes` alters them, with `keras_json`,
`protobuf` and `bundles` for the layouts that need it. `stream` gives the results to the harness,
and `trial` hands them to the readers in `worker/frameworks`.
"""

import os
import sys

# Each is also the name of its folder in corpus/.
SOURCES = ("flax", "hdf5", "keras", "tensorflow", "tflite", "openvino", "coreml")


def before_importing(source: str = "") -> None:
    """Keeps the frameworks quiet. A `source` says that this process needs no other."""
    os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", JAX_PLATFORMS="cpu", TQDM_DISABLE="1")
    # OpenVINO takes a stub in place of its telemetry if that import fails. coremltools would spend
    # seconds on importing TensorFlow.
    absent = ["openvino_telemetry", *(["tensorflow"] if source == "coreml" else [])]
    for name in absent:
        sys.modules[name] = None  # type: ignore[assignment]
