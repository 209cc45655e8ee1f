#include "python/native/dlpack.h"

#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace tensorgate::python {
namespace {

// A consumer renames the capsule when it takes the tensor over.
constexpr char kUnconsumed[] = "dltensor";

// DLManagedTensor of the DLPack standard.
struct ManagedTensor {
  nb::dlpack::dltensor tensor;
  void* context;
  void (*deleter)(ManagedTensor* self);
};

struct Exported {
  ManagedTensor managed;
  Buffer buffer;
  // The shape, and then the strides.
  absl::InlinedVector<int64_t, 4> numbers;
};

void Delete(ManagedTensor* managed) {
  delete static_cast<Exported*>(managed->context);
}

void DeleteIfUnconsumed(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kUnconsumed) != 0) {
    Delete(static_cast<ManagedTensor*>(
        PyCapsule_GetPointer(capsule, kUnconsumed)));
  }
}

}  // namespace

DlpackType ToDlpackType(nb::handle pair) {
  return {nb::cast<uint8_t>(pair[0]), nb::cast<uint8_t>(pair[1]), /*lanes=*/1};
}

nb::ndarray<nb::array_api> ToExporter(nb::handle buffer, const nb::tuple& shape,
                                      nb::handle type) {
  std::vector<size_t> extents;
  for (const nb::handle extent : shape)
    extents.push_back(nb::cast<size_t>(extent));
  return {nb::cast<Buffer&>(buffer).data(),
          extents.size(),
          extents.data(),
          buffer,
          /*strides=*/nullptr,
          ToDlpackType(type),
          nb::device::cpu::value};
}

nb::object ToCapsule(Buffer buffer, std::span<const uint64_t> shape,
                     DlpackType type) {
  auto exported = std::make_unique<Exported>();
  const size_t rank = shape.size();
  auto& numbers = exported->numbers;
  numbers.resize(2 * rank);
  int64_t stride = 1;
  for (size_t axis = rank; axis-- > 0; stride *= numbers[axis]) {
    numbers[axis] = static_cast<int64_t>(shape[axis]);
    numbers[rank + axis] = stride;
  }
  exported->managed = {.tensor = {.data = buffer.data(),
                                  .device = {nb::device::cpu::value, 0},
                                  .ndim = static_cast<int32_t>(rank),
                                  .dtype = type,
                                  .shape = numbers.data(),
                                  .strides = numbers.data() + rank},
                       .context = exported.get(),
                       .deleter = Delete};
  exported->buffer = std::move(buffer);
  nb::object capsule = Checked(
      PyCapsule_New(&exported->managed, kUnconsumed, DeleteIfUnconsumed));
  std::ignore = exported.release();
  return capsule;
}

}  // namespace tensorgate::python
