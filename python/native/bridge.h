// What the parts of tensorgate._native share. Results cross as plain tuples and
// dicts, which the Python sources turn into the documented classes.
#ifndef TENSORGATE_PYTHON_NATIVE_BRIDGE_H_
#define TENSORGATE_PYTHON_NATIVE_BRIDGE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "nanobind/nanobind.h"
#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"
#include "tensorgate/options.h"
#include "tensorgate/report.h"
#include "tensorgate/tensor.h"

namespace tensorgate::python {
namespace nb = nanobind;

// Many tensors as one Python object, since 50,000 objects would cost more than
// reading them.
struct TensorList {
  std::vector<Tensor> tensors;
};

void DefineTensors(nb::module_& module);
void DefineReads(nb::module_& module);
void DefineModels(nb::module_& module);
void DefineOperations(nb::module_& module);
void DefineTorchGraph(nb::module_& module);

// Takes over the result of a function of Python's, which is null if it raised.
nb::object Checked(PyObject* result);

// The tensorgate.Error for a failed status.
nb::object ToException(const absl::Status& status);
void RaiseIfError(const absl::Status& status);

template <typename T>
T ValueOrRaise(absl::StatusOr<T> result) {
  RaiseIfError(result.status());
  return *std::move(result);
}

// Bytes that are not UTF-8 become lone surrogates, so that they survive the way
// back through ToString().
nb::str ToStr(std::string_view text);
// The same in the file system's encoding.
nb::str ToPath(std::string_view path);
// Takes str or bytes.
std::string ToString(nb::handle text);

nb::object ToTuple(std::span<const uint64_t> numbers);
nb::object ToTuple(const FileReport& report);

inline nb::object CopyOf(const Tensor& tensor) {
  return nb::cast(Tensor(tensor));
}

DType ToDType(nb::handle name);
// `options` is what _options.py has validated.
OpenOptions ToOpenOptions(const nb::dict& options);

// The bytes of a flat buffer or DLPack tensor, and a hold on them.
struct Borrowed {
  ByteSpan bytes;
  std::shared_ptr<const void> owner;
};
Borrowed Borrow(nb::handle data);

template <typename Range, typename Function>
nb::list ToList(const Range& range, Function function) {
  nb::list list;
  for (const auto& item : range) list.append(function(item));
  return list;
}

template <typename T, typename Function>
nb::object OrNone(const std::optional<T>& value, Function function) {
  return value ? nb::object(function(*value)) : nb::none();
}

template <typename T>
nb::object OrNone(const std::optional<T>& value) {
  return value ? nb::cast(*value) : nb::none();
}

}  // namespace tensorgate::python

#endif  // TENSORGATE_PYTHON_NATIVE_BRIDGE_H_
