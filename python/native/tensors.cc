// Tensors, and the buffers that they are read into.
#include <vector>

#include "python/native/bridge.h"
#include "tensorgate/tensor.h"

namespace tensorgate::python {
namespace {

int GetBuffer(PyObject* self, Py_buffer* view, int flags) {
  Buffer& buffer = *nb::inst_ptr<Buffer>(self);
  return PyBuffer_FillInfo(view, self, buffer.data(), std::ssize(buffer),
                           /*readonly=*/0, flags);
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

void DefineBuffer(nb::module_& module) {
  static PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void*>(GetBuffer)}, {0, nullptr}};
  nb::class_<Buffer>(module, "Buffer", nb::type_slots(slots), nb::is_final(),
                     "Writable bytes that outlive the model they came from.")
      .def("__len__", &Buffer::size)
      .def_prop_ro("mapped", &Buffer::mapped,
                   "True for a copy-on-write view of a file.");
}

// The base of tensorgate.Tensor, so what has no underscore is public.
void DefineTensor(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def(nb::init<const Tensor&>())
      .def_prop_ro("name", [](const Tensor& t) { return ToStr(t.name()); })
      .def_prop_ro(
          "dtype", [](const Tensor& t) { return ToStr(Name(t.dtype())); },
          R"(As safetensors and ggml spell it: "F32", "BF16", "Q4_K".)")
      .def_prop_ro("shape", [](const Tensor& t) { return ToTuple(t.shape()); })
      .def_prop_ro("size", &Tensor::num_elements, "The number of elements.")
      .def_prop_ro("nbytes", &Tensor::byte_length)
      .def_prop_ro(
          "path", [](const Tensor& t) { return ToPath(t.path()); },
          "The file that holds the tensor: the shard, in a sharded model.")
      .def_prop_ro("_offset",
                   [](const Tensor& t) { return OrNone(t.file_offset()); })
      .def("_fault",
           [](const Tensor& t) {
             const absl::Status status = t.readable();
             return status.ok() ? nb::none() : ToException(status);
           })
      .def("_renamed",
           [](const Tensor& t, nb::handle name) {
             return t.WithName(ToString(name));
           })
      .def("_slice", [](const Tensor& t, size_t axis, uint64_t start,
                        uint64_t count, uint64_t step) {
        return ValueOrRaise(t.Slice(axis, start, count, step));
      });
}

void DefineTensorList(nb::module_& module) {
  nb::class_<TensorList>(module, "TensorList")
      .def("__len__", [](const TensorList& l) { return l.tensors.size(); })
      // Python would otherwise index until that throws, which is slow.
      .def("__iter__",
           [](const TensorList& l) {
             return nb::iter(ToList(l.tensors, CopyOf));
           })
      .def("__getitem__", [](const TensorList& l, size_t index) {
        return l.tensors.at(index);
      });
}

}  // namespace

void DefineTensors(nb::module_& module) {
  DefineBuffer(module);
  DefineTensor(module);
  DefineTensorList(module);
  module.def("from_bytes", FromBytes);
}

}  // namespace tensorgate::python
