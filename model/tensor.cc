#include "tensorgate/tensor.h"

#include <algorithm>
#include <atomic>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/read.h"
#include "model/tensor_record.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

std::atomic<uint64_t> mapped_count = 0;
std::atomic<uint64_t> copied_count = 0;

absl::Status Named(const Tensor& tensor, const absl::Status& status) {
  if (status.ok()) return status;
  return Located(tensor.path(), At(status, {.tensor = tensor.name()}));
}

template <typename T>
absl::StatusOr<T> Named(const Tensor& tensor, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Named(tensor, result.status());
}

absl::StatusOr<TypedBuffer<float>> AsF32(
    const Tensor& tensor, absl::StatusOr<Buffer> (Tensor::*read)() const) {
  if (tensor.dtype() != DType::kF32) {
    return Named(tensor,
                 absl::InvalidArgumentError(absl::StrCat(
                     "is ", tensor.dtype(), ", not F32; ReadAs converts")));
  }
  ASSIGN_OR_RETURN(Buffer buffer, (tensor.*read)());
  return TypedBuffer<float>(std::move(buffer));
}

absl::Status ReadMetered(const Tensor& tensor, DType dtype, MutableByteSpan out,
                         Memory memory) {
  return ReadFailure(tensor, Metered([&] {
                       return ReadRecord(tensor.record(), dtype, out, memory);
                     }));
}

absl::Status Stream(const Tensor& tensor, Sink& sink, DType dtype) {
  ASSIGN_OR_RETURN(uint64_t left,
                   Named(tensor, LengthAs(tensor.record(), dtype)));
  const absl::StatusOr<std::unique_ptr<ByteStream>> stream =
      StreamRecord(tensor.record(), dtype);
  RETURN_IF_ERROR(ReadFailure(tensor, stream.status()));
  const uint64_t chunk_bytes =
      *ByteLength(dtype, ChunkElements(tensor.dtype(), dtype));
  ASSIGN_OR_RETURN(
      Buffer buffer,
      Named(tensor, Buffer::Allocate(std::min(left, chunk_bytes))));
  while (left > 0) {
    const MutableByteSpan chunk =
        buffer.bytes().first(std::min(left, chunk_bytes));
    RETURN_IF_ERROR(ReadFailure(tensor, (*stream)->Read(chunk)));
    RETURN_IF_ERROR(sink.Write(chunk));
    left -= chunk.size();
  }
  return ReadFailure(tensor, (*stream)->Finish());
}

}  // namespace

void CountMapped(uint64_t tensors) { mapped_count += tensors; }

absl::Status CheckRoom(const Tensor& tensor, uint64_t length,
                       MutableByteSpan out) {
  if (out.size() == length) return absl::OkStatus();
  return Named(tensor,
               absl::InvalidArgumentError(absl::StrCat(
                   "needs a buffer of ", length, " bytes, not ", out.size())));
}

absl::Status ReadFailure(const Tensor& tensor, const absl::Status& status) {
  if (status.ok()) return status;
  return Named(tensor, InStorage(*tensor.record().storage, status));
}

std::string_view Tensor::name() const { return record_->name; }
DType Tensor::dtype() const { return record_->layout.dtype; }
std::span<const uint64_t> Tensor::shape() const {
  return record_->layout.shape;
}
uint64_t Tensor::num_elements() const { return record_->elements; }
uint64_t Tensor::byte_length() const { return record_->bytes; }
std::string_view Tensor::path() const { return record_->storage->file->path(); }
uint64_t Tensor::storage_offset() const { return record_->layout.byte_offset; }

std::optional<uint64_t> Tensor::file_offset() const {
  const Storage& storage = *record_->storage;
  if (storage.decoder || storage.in_memory != nullptr ||
      !storage.file->offset() || !readable().ok())
    return std::nullopt;
  return *storage.file->offset() + storage.offset + storage_offset();
}

absl::Status Tensor::readable() const {
  RETURN_IF_ERROR(Named(*this, record_->unreadable));
  return ReadFailure(*this, record_->storage->fault);
}

absl::StatusOr<Buffer> Tensor::Read() const { return ReadAs(dtype()); }

absl::Status Tensor::ReadInto(MutableByteSpan out) const {
  return ReadAsInto(dtype(), out);
}

absl::StatusOr<Buffer> Tensor::ReadAs(DType dtype) const {
  RETURN_IF_ERROR(readable());
  ASSIGN_OR_RETURN(const uint64_t length,
                   Named(*this, LengthAs(*record_, dtype)));
  ASSIGN_OR_RETURN(Buffer buffer, Named(*this, Buffer::Allocate(length)));
  RETURN_IF_ERROR(ReadMetered(*this, dtype, buffer.bytes(), Memory::kFresh));
  return buffer;
}

absl::Status Tensor::ReadAsInto(DType dtype, MutableByteSpan out) const {
  ASSIGN_OR_RETURN(const uint64_t length,
                   Named(*this, LengthAs(*record_, dtype)));
  RETURN_IF_ERROR(CheckRoom(*this, length, out));
  return ReadMetered(*this, dtype, out, Memory::kCallers);
}

absl::Status Tensor::WriteTo(Sink& sink, DType dtype) const {
  // The sink's own errors are passed on as they are.
  absl::Status status;
  const absl::Status metered = Metered([&] {
    status = Stream(*this, sink, dtype);
    return absl::OkStatus();
  });
  return status.ok() ? Named(*this, metered) : status;
}

absl::Status Tensor::VerifyStorage() const {
  return Named(*this, Verify(*record_->storage));
}

absl::StatusOr<Buffer> Tensor::Map() const {
  absl::StatusOr<std::optional<Buffer>> view = MapRecord(*record_);
  RETURN_IF_ERROR(ReadFailure(*this, view.status()));
  if (view->has_value()) {
    CountMapped(1);
    return **std::move(view);
  }
  ASSIGN_OR_RETURN(Buffer copy, Read());
  ++copied_count;
  return copy;
}

absl::StatusOr<TypedBuffer<float>> Tensor::ReadF32() const {
  return AsF32(*this, &Tensor::Read);
}
absl::StatusOr<TypedBuffer<float>> Tensor::MapF32() const {
  return AsF32(*this, &Tensor::Map);
}

TensorReader Tensor::reader() const { return TensorReader(*this); }

std::string Tensor::ToString() const {
  return absl::StrCat(Quote(name()), " ", dtype(), " ", ShapeText(shape()));
}

MapCounts GetMapCounts() {
  return {.mapped = mapped_count, .copied = copied_count};
}

}  // namespace tensorgate
