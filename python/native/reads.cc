// Reads many tensors at once: into fresh memory, the caller's, or a ring.
#include <array>
#include <vector>

#include "python/native/bridge.h"
#include "python/native/dlpack.h"
#include "python/native/job.h"
#include "tensorgate/read_all.h"
#include "tensorgate/tensor.h"

namespace tensorgate::python {
namespace {

// From a TensorList or a list.
std::vector<Tensor> ToTensors(nb::handle listed) {
  if (nb::isinstance<TensorList>(listed))
    return nb::cast<const TensorList&>(listed).tensors;
  std::vector<Tensor> tensors;
  for (const nb::handle tensor : listed)
    tensors.push_back(nb::cast<const Tensor&>(tensor));
  return tensors;
}

struct Request {
  Request(nb::handle listed, const nb::list& dtype_names)
      : tensors(ToTensors(listed)) {
    // Long runs of tensors share one name object.
    nb::handle previous;
    for (const nb::handle name : dtype_names) {
      dtypes.push_back(name.is(previous) ? dtypes.back() : ToDType(name));
      previous = name;
    }
  }

  // Whether the read takes about as long as starting a thread, times a few.
  bool is_brief() const {
    constexpr uint64_t kBriefBytes = 4 << 20;
    // An encoded tensor may lie at the end of a long stream.
    return tensors.size() == 1 && tensors[0].byte_length() <= kBriefBytes &&
           tensors[0].file_offset().has_value();
  }

  std::vector<Tensor> tensors;
  std::vector<DType> dtypes;
};

nb::list DTypesOf(nb::handle tensors) {
  std::array<nb::object, 256> names;
  return ToList(ToTensors(tensors), [&](const Tensor& tensor) {
    const DType dtype = tensor.dtype();
    nb::object& name = names.at(static_cast<size_t>(dtype));
    if (!name.is_valid()) name = ToStr(Name(dtype));
    return name;
  });
}

std::vector<Buffer> ReadBuffers(Request request, bool map) {
  absl::StatusOr<std::vector<Buffer>> buffers;
  if (request.is_brief()) {
    WithoutGil(
        [&] { buffers = ReadAll(request.tensors, {request.dtypes, map}); });
  } else {
    buffers = Job::Run(Job::OnInterrupt::kLeave,
                       [request = std::move(request), map](Job&) {
                         return ReadAll(request.tensors, {request.dtypes, map});
                       });
  }
  return ValueOrRaise(std::move(buffers));
}

nb::list Read(nb::handle tensors, const nb::list& dtypes, bool map) {
  nb::list result;
  for (Buffer& buffer : ReadBuffers({tensors, dtypes}, map))
    result.append(std::move(buffer));
  return result;
}

// A DLPack capsule for each tensor, or None if it is empty. `types` has the
// DLPack type for each dtype's name. A block of elements counts as one.
nb::list ReadCapsules(nb::handle tensors, const nb::list& dtypes, bool map,
                      const nb::dict& types) {
  const Request request(tensors, dtypes);
  nb::list result;
  std::vector<uint64_t> shape;
  DlpackType type = {};
  for (size_t index = 0; Buffer& buffer : ReadBuffers(request, map)) {
    const DType dtype = request.dtypes[index];
    if (index == 0 || dtype != request.dtypes[index - 1])
      type = ToDlpackType(types[dtypes[index]]);
    const std::span<const uint64_t> extents = request.tensors[index++].shape();
    shape.assign(extents.begin(), extents.end());
    if (!shape.empty()) shape.back() /= Info(dtype).block_elements;
    result.append(buffer.size() == 0
                      ? nb::none()
                      : ToCapsule(std::move(buffer), shape, type));
  }
  return result;
}

// Pairs of an address and a length. The caller keeps that memory alive, so a
// job that writes to it is awaited even after Ctrl-C.
std::vector<MutableByteSpan> ToSpans(const nb::list& places) {
  std::vector<MutableByteSpan> spans;
  for (const nb::handle place : places) {
    void* const address = PyLong_AsVoidPtr(nb::object(place[0]).ptr());
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    spans.emplace_back(static_cast<uint8_t*>(address),
                       nb::cast<size_t>(place[1]));
  }
  return spans;
}

void ReadInto(nb::handle tensors, const nb::list& dtypes,
              const nb::list& places) {
  const Request request(tensors, dtypes);
  const std::vector<MutableByteSpan> destinations = ToSpans(places);
  RaiseIfError(Job::Run(Job::OnInterrupt::kWait, [&](Job&) {
    return ReadAllInto(request.tensors, destinations, {request.dtypes});
  }));
}

// Calls take(buffer, pieces). A piece is a tensor's index, an offset in the
// tensor, an offset in the buffer, and a length.
void Stream(nb::handle tensors, const nb::list& dtypes, const nb::list& places,
            size_t held_chunks, nb::handle take) {
  const Request request(tensors, dtypes);
  const std::vector<MutableByteSpan> ring = ToSpans(places);
  const auto call = [&](const Chunk& chunk) {
    const nb::list pieces = ToList(chunk.pieces, [&](const Piece& piece) {
      return nb::make_tuple(piece.tensor, piece.offset,
                            piece.bytes.data() - ring[chunk.buffer].data(),
                            piece.bytes.size());
    });
    CallPython(take, nb::make_tuple(chunk.buffer, pieces));
  };
  RaiseIfError(Job::Run(Job::OnInterrupt::kWait, [&](Job& job) {
    return StreamAll(request.tensors, ring,
                     [&](const Chunk& chunk) {
                       return job.Call([&] { call(chunk); })
                                  ? absl::OkStatus()
                                  : absl::CancelledError("cancelled");
                     },
                     {request.dtypes, held_chunks});
  }));
}

}  // namespace

void DefineReads(nb::module_& module) {
  module.def("dtypes_of", DTypesOf);
  module.def("read", Read);
  module.def("read_capsules", ReadCapsules);
  module.def("read_into", ReadInto);
  module.def("stream", Stream);
  module.def("to_dlpack", ToExporter);
}

}  // namespace tensorgate::python
