"""Loads a GGUF file with ggml's own reader, through its C interface."""

import ctypes
import sys
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any, ClassVar

from real_loaders.records import Tensor, digest

LIBRARY = ctypes.CDLL(f"{sys.prefix}/lib/libggml-base.so")


class InitParams(ctypes.Structure):
    _fields_: ClassVar = [("no_alloc", c_bool), ("context", ctypes.POINTER(c_void_p))]


class TensorStart(ctypes.Structure):
    """The first members of `struct ggml_tensor`."""

    _fields_: ClassVar = [("type", c_int), ("buffer", c_void_p), ("extents", c_int64 * 4)]


def declare(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, LIBRARY))


init_from_file = declare("gguf_init_from_file", c_void_p, c_char_p, InitParams)
tensor_count = declare("gguf_get_n_tensors", c_int64, c_void_p)
tensor_name = declare("gguf_get_tensor_name", c_char_p, c_void_p, c_int64)
first_tensor = declare("ggml_get_first_tensor", c_void_p, c_void_p)
next_tensor = declare("ggml_get_next_tensor", c_void_p, c_void_p, c_void_p)
data_of = declare("ggml_get_data", c_void_p, c_void_p)
size_of = declare("ggml_nbytes", c_size_t, c_void_p)
type_name = declare("ggml_type_name", c_char_p, c_int)
free_file = declare("gguf_free", None, c_void_p)
free_context = declare("ggml_free", None, c_void_p)


def load(path: str) -> list[Tensor]:
    context = c_void_p()
    file = init_from_file(path.encode(), InitParams(False, ctypes.pointer(context)))
    if not file:
        raise ValueError("ggml refuses the file")
    try:
        found = []
        tensor = first_tensor(context)  # The first one holds the whole data section.
        for index in range(tensor_count(file)):
            tensor = next_tensor(context, tensor)
            start = TensorStart.from_address(tensor)
            dtype = type_name(start.type).decode().upper()
            found.append(
                Tensor(
                    tensor_name(file, index).decode(errors="replace"),
                    dtype,
                    list(start.extents)[::-1],
                    digest(ctypes.string_at(data_of(tensor), size_of(tensor)), dtype),
                )
            )
        return found
    finally:
        free_file(file)
        free_context(context)
