// Hands buffers to array libraries without a copy.
#ifndef TENSORGATE_PYTHON_NATIVE_DLPACK_H_
#define TENSORGATE_PYTHON_NATIVE_DLPACK_H_

#include <cstdint>
#include <span>

#include "nanobind/ndarray.h"
#include "python/native/bridge.h"
#include "tensorgate/buffer.h"

namespace tensorgate::python {

using DlpackType = nb::dlpack::dtype;

// From a pair of DLPack's code and the bits.
DlpackType ToDlpackType(nb::handle pair);

// An object with __dlpack__ that views a Python Buffer and keeps it alive.
nb::ndarray<nb::array_api> ToExporter(nb::handle buffer, const nb::tuple& shape,
                                      nb::handle type);

// A bare capsule that owns `buffer`, which is not empty. It is several times as
// cheap as an exporter, and is freed without the GIL.
nb::object ToCapsule(Buffer buffer, std::span<const uint64_t> shape,
                     DlpackType type);

}  // namespace tensorgate::python

#endif  // TENSORGATE_PYTHON_NATIVE_DLPACK_H_
