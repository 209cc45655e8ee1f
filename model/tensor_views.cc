// Tensors that are made from another tensor, or from the caller's bytes.
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/status_macros.h"
#include "model/tensor_record.h"
#include "tensorgate/tensor.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// A record with its own name, and whatever keeps its storage alive.
struct OwnedRecord {
  std::shared_ptr<const void> storage_owner;
  std::string name;
  TensorRecord record;
};

Tensor MakeTensor(std::shared_ptr<const void> storage_owner,
                  TensorRecord record) {
  auto owned = std::make_shared<OwnedRecord>();
  owned->name = record.name;
  owned->storage_owner = std::move(storage_owner);
  owned->record = std::move(record);
  owned->record.name = owned->name;
  // Views of views share the first owner, so that no chain has to be unwound.
  owned->record.owner = &owned->storage_owner;
  return Tensor(std::shared_ptr<const TensorRecord>(owned, &owned->record));
}

Tensor Derive(const std::shared_ptr<const TensorRecord>& parent,
              TensorRecord record) {
  return MakeTensor(parent->owner != nullptr ? *parent->owner : parent,
                    std::move(record));
}

absl::Status BadArgument(std::string_view path, std::string_view tensor,
                         std::string_view cause) {
  return Located(path,
                 At(absl::InvalidArgumentError(cause), {.tensor = tensor}));
}

constexpr std::string_view kMemoryPath = "<memory>";

struct MemoryStorage {
  explicit MemoryStorage(std::shared_ptr<const Source> source)
      : file({.path = std::string(kMemoryPath), .source = std::move(source)},
             1) {}
  ModelFile file;
  Storage storage;
};

}  // namespace

absl::StatusOr<Tensor> Tensor::FromBytes(std::string_view name, DType dtype,
                                         std::span<const uint64_t> shape,
                                         ByteSpan bytes,
                                         std::shared_ptr<const void> owner) {
  const std::optional<uint64_t> elements = Product(shape).ToOptional();
  if (!elements || ByteLength(dtype, *elements) != bytes.size()) {
    return BadArgument(kMemoryPath, name,
                       absl::StrCat(dtype, " ", ShapeText(shape), " is not ",
                                    Count(bytes.size(), "byte")));
  }
  auto memory = std::make_shared<MemoryStorage>(
      std::make_shared<MemorySource>(bytes, std::move(owner)));
  memory->storage.file = &memory->file;
  memory->storage.length = bytes.size();
  return MakeTensor(
      memory,
      {.name = name,
       .layout = {.dtype = dtype, .shape = Shape(shape.begin(), shape.end())},
       .storage = &memory->storage,
       .elements = *elements,
       .bytes = bytes.size()});
}

Tensor Tensor::WithName(std::string_view name) const {
  TensorRecord renamed = *record_;
  renamed.name = name;
  return Derive(record_, std::move(renamed));
}

std::optional<Tensor> Tensor::Transposed() const {
  if (!record_->unreadable.ok() || shape().size() != 2 ||
      IsContiguous(record_->layout))
    return std::nullopt;
  TensorRecord twin = *record_;
  std::swap(twin.layout.shape[0], twin.layout.shape[1]);
  std::swap(twin.layout.strides[0], twin.layout.strides[1]);
  if (!IsContiguous(twin.layout)) return std::nullopt;
  return Derive(record_, std::move(twin));
}

absl::StatusOr<Tensor> Tensor::Slice(size_t axis, uint64_t start,
                                     uint64_t count, uint64_t step) const {
  RETURN_IF_ERROR(readable());
  const CheckedU64 end =
      count == 0 ? CheckedU64(start) : CheckedU64(count - 1) * step + start + 1;
  if (axis >= shape().size() || step == 0 || !end.AtMost(shape()[axis])) {
    return BadArgument(
        path(), name(),
        absl::StrCat("the slice is outside the shape ", ShapeText(shape())));
  }
  TensorRecord slice = *record_;
  Layout& layout = slice.layout;
  if (layout.strides.empty()) layout.strides = RowMajorStrides(layout.shape);
  const uint64_t skipped = start * layout.strides[axis];
  layout.shape[axis] = count;
  if (count > 1) layout.strides[axis] *= step;
  slice.elements = Product(layout.shape).Saturated();
  const uint32_t block = Info(dtype()).block_elements;
  if (slice.elements > 0) {
    if (block > 1 && (skipped % block != 0 || slice.elements % block != 0 ||
                      !IsContiguous(layout))) {
      return BadArgument(path(), name(),
                         absl::StrCat("a slice of ", dtype(),
                                      " must be one run of whole blocks"));
    }
    layout.byte_offset += *ByteLength(dtype(), skipped);
  }
  slice.bytes = *ByteLength(dtype(), slice.elements);
  return Derive(record_, std::move(slice));
}

}  // namespace tensorgate
