// Tensors, and the buffers that they are read into.
#include <algorithm>
#include <vector>

#include "nanobind/ndarray.h"
#include "python/native/bridge.h"
#include "python/native/job.h"
#include "tensorgate/read_all.h"
#include "tensorgate/tensor.h"

namespace tensorgate::python {
namespace {

int GetBuffer(PyObject* self, Py_buffer* view, int flags) {
  Buffer& buffer = *nb::inst_ptr<Buffer>(self);
  return PyBuffer_FillInfo(view, self, buffer.data(), std::ssize(buffer),
                           /*readonly=*/0, flags);
}

// An object with __dlpack__ that views `buffer` and keeps it alive.
nb::ndarray<nb::array_api> ToDlpack(nb::handle buffer, const nb::tuple& shape,
                                    uint8_t code, uint8_t bits) {
  std::vector<size_t> extents;
  for (const nb::handle extent : shape)
    extents.push_back(nb::cast<size_t>(extent));
  return {nb::cast<Buffer&>(buffer).data(),
          extents.size(),
          extents.data(),
          buffer,
          /*strides=*/nullptr,
          nb::dlpack::dtype{code, bits, /*lanes=*/1},
          nb::device::cpu::value};
}

Tensor FromBytes(nb::handle name, nb::handle dtype, const nb::tuple& shape,
                 nb::handle data) {
  std::vector<uint64_t> extents;
  for (const nb::handle extent : shape)
    extents.push_back(nb::cast<uint64_t>(extent));
  Borrowed borrowed = Borrow(data);
  return ValueOrRaise(Tensor::FromBytes(ToString(name), ToDType(dtype), extents,
                                        borrowed.bytes,
                                        std::move(borrowed.owner)));
}

// Whether the read takes about as long as starting a thread, times a few.
bool IsBrief(std::span<const Tensor> tensors) {
  constexpr uint64_t kBriefBytes = 4 << 20;
  // An encoded tensor may lie at the end of a long stream.
  return tensors.size() == 1 && tensors[0].byte_length() <= kBriefBytes &&
         tensors[0].file_offset().has_value();
}

nb::list Read(const nb::list& listed, const nb::list& dtype_names, bool map) {
  std::vector<Tensor> tensors;
  for (const nb::handle tensor : listed)
    tensors.push_back(nb::cast<const Tensor&>(tensor));
  std::vector<DType> dtypes;
  for (const nb::handle name : dtype_names) dtypes.push_back(ToDType(name));

  absl::StatusOr<std::vector<Buffer>> buffers;
  if (IsBrief(tensors)) {
    WithoutGil([&] { buffers = ReadAll(tensors, {dtypes, map}); });
  } else {
    buffers =
        Job::Run(Job::OnInterrupt::kLeave,
                 [tensors = std::move(tensors), dtypes = std::move(dtypes),
                  map](Job&) { return ReadAll(tensors, {dtypes, map}); });
  }
  nb::list result;
  for (Buffer& buffer : ValueOrRaise(std::move(buffers)))
    result.append(std::move(buffer));
  return result;
}

void DefineBuffer(nb::module_& module) {
  static PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void*>(GetBuffer)}, {0, nullptr}};
  nb::class_<Buffer>(module, "Buffer", nb::type_slots(slots), nb::is_final(),
                     "Writable bytes that outlive the model they came from.")
      .def("__len__", &Buffer::size)
      .def_prop_ro("mapped", &Buffer::mapped,
                   "True for a copy-on-write view of a file.");
}

void DefineTensor(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("name", [](const Tensor& t) { return ToStr(t.name()); })
      .def_prop_ro("dtype",
                   [](const Tensor& t) { return ToStr(Name(t.dtype())); })
      .def_prop_ro("shape", [](const Tensor& t) { return ToTuple(t.shape()); })
      .def_prop_ro("size", &Tensor::num_elements)
      .def_prop_ro("nbytes", &Tensor::byte_length)
      .def_prop_ro("path", [](const Tensor& t) { return ToPath(t.path()); })
      .def_prop_ro("offset",
                   [](const Tensor& t) { return OrNone(t.file_offset()); })
      .def("fault",
           [](const Tensor& t) {
             const absl::Status status = t.readable();
             return status.ok() ? nb::none() : ToException(status);
           })
      .def("renamed",
           [](const Tensor& t, nb::handle name) {
             return t.WithName(ToString(name));
           })
      .def("slice", [](const Tensor& t, size_t axis, uint64_t start,
                       uint64_t count, uint64_t step) {
        return ValueOrRaise(t.Slice(axis, start, count, step));
      });
}

}  // namespace

void DefineTensors(nb::module_& module) {
  DefineBuffer(module);
  DefineTensor(module);
  module.def("from_bytes", FromBytes);
  module.def("read", Read);
  module.def("to_dlpack", ToDlpack);
}

}  // namespace tensorgate::python
