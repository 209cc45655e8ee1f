// Entries may come in any order and may repeat. So we build the dense tensor a
// band at a time, and for each band go through all the entries and add those
// that fall in it. Like torch, we add them to zero in the file's order.
//
// The file may have changed since it was opened, so each index is checked
// again.
#include "objects/sparse_stream.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "base/checked.h"
#include "base/memory_lease.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "kernels/minifloat.h"
#include "model/model_reads.h"
#include "objects/derived_stream.h"

namespace tensorgate::objects {
namespace {

template <typename T, typename Add>
void AddEach(ByteSpan values, MutableByteSpan sums, Add add) {
  for (size_t at = 0; at < values.size(); at += sizeof(T)) {
    T value;
    T sum;
    std::memcpy(&value, &values[at], sizeof(T));
    std::memcpy(&sum, &sums[at], sizeof(T));
    sum = static_cast<T>(add(sum, value));
    std::memcpy(&sums[at], &sum, sizeof(T));
  }
}

void AddElements(DType dtype, ByteSpan values, MutableByteSpan sums) {
  const auto plus = [](auto a, auto b) { return a + b; };
  const auto narrow_plus = [dtype](uint32_t a, uint32_t b) {
    return EncodeMinifloat(
        dtype, DecodeMinifloat(dtype, a) + DecodeMinifloat(dtype, b));
  };
  switch (dtype) {
    case DType::kBool:
      return AddEach<uint8_t>(
          values, sums, [](uint8_t a, uint8_t b) { return (a | b) != 0; });
    case DType::kI8:
    case DType::kU8:
      return AddEach<uint8_t>(values, sums, plus);
    case DType::kI16:
    case DType::kU16:
      return AddEach<uint16_t>(values, sums, plus);
    case DType::kI32:
    case DType::kU32:
      return AddEach<uint32_t>(values, sums, plus);
    case DType::kI64:
    case DType::kU64:
      return AddEach<uint64_t>(values, sums, plus);
    case DType::kF32:
    case DType::kC64:
      return AddEach<float>(values, sums, plus);
    case DType::kF64:
    case DType::kC128:
      return AddEach<double>(values, sums, plus);
    case DType::kF16:
    case DType::kBF16:
      return AddEach<uint16_t>(values, sums, narrow_plus);
    default:
      return AddEach<uint8_t>(values, sums, narrow_plus);
  }
}

// For the axes of a tensor that is not empty.
uint64_t Elements(std::span<const uint64_t> axes) {
  return Product(axes).Saturated();
}

// The indices along `axis` of `count` entries, from `first` on.
TensorRecord IndicesOf(const TensorRecord& table, uint64_t axis, uint64_t first,
                       uint64_t count) {
  const Shape& strides = table.layout.strides;
  const uint64_t width = Info(table.layout.dtype).block_bytes;
  TensorRecord row = table;
  row.layout.byte_offset += (axis * strides[0] + first * strides[1]) * width;
  row.layout.shape = {count};
  row.layout.strides = {strides[1]};
  row.elements = count;
  row.bytes = count * width;
  return row;
}

class SparseStream final : public DerivedStream {
 public:
  explicit SparseStream(const SparseForm& form)
      : DerivedStream(form.parts),
        form_(form),
        values_(*form.parts.back()),
        dtype_(values_.layout.dtype),
        width_(Info(dtype_).block_bytes) {}

 private:
  // Each band passes over all the entries, so they are few.
  uint64_t BandElements() const {
    const uint64_t all = Elements(form_.shape);
    const uint64_t most =
        values_.storage->file->reads().limits().max_memory_bytes / 4;
    return std::min({all, most / width_ + 1,
                     std::max(all / 32 + 1, (uint64_t{16} << 20) / width_)});
  }

  absl::StatusOr<ByteSpan> NextBlock() override {
    if (band_.size() == 0) {
      TakeMemory(BandElements() * width_);
      ASSIGN_OR_RETURN(band_, Buffer::Allocate(BandElements() * width_));
    }
    begin_ = end_;
    end_ += std::min(BandElements(), Elements(form_.shape) - begin_);
    const MutableByteSpan band =
        Prefix(band_.bytes(), (end_ - begin_) * width_);
    // Reading a part earns work, which it must not do again for every band.
    CheckedU64 work(band.size());
    for (const TensorRecord* record : form_.parts)
      work +=
          CheckedU64(record->bytes) * (begin_ > 0 ? kWorkPerDecodedByte : 0);
    RETURN_IF_ERROR(ChargeWork(work.Saturated()));
    std::ranges::fill(band, uint8_t{0});
    PartReader values(values_, dtype_);
    RETURN_IF_ERROR(form_.compression ? AddCompressed(values) : AddCoo(values));
    return band;
  }

  // Takes the next `count` values, which belong at `offset` and after it.
  absl::Status AddRun(PartReader& values, uint64_t offset, uint64_t count) {
    while (count > 0) {
      ASSIGN_OR_RETURN(const ByteSpan run, values.Next(count));
      const uint64_t length = run.size() / width_;
      const uint64_t first = std::max(offset, begin_);
      const uint64_t last = std::min(offset + length, end_);
      if (first < last) {
        AddElements(dtype_,
                    Prefix(DropPrefix(run, (first - offset) * width_),
                           (last - first) * width_),
                    DropPrefix(band_.bytes(), (first - begin_) * width_));
      }
      offset += length;
      count -= length;
    }
    return absl::OkStatus();
  }

  absl::Status AddCoo(PartReader& values) {
    constexpr uint64_t kBatch = kChunkBytes / sizeof(int64_t);
    const TensorRecord& table = part(0);
    const uint64_t sparse_rank = table.layout.shape[0];
    const uint64_t entries = table.layout.shape[1];
    const uint64_t run = Elements(DropPrefix(form_.shape, sparse_rank));
    std::vector<int64_t> indices;
    std::vector<uint64_t> places;
    for (uint64_t first = 0; first < entries; first += kBatch) {
      indices.resize(std::min(kBatch, entries - first));
      places.assign(indices.size(), 0);
      for (uint64_t axis = 0; axis < sparse_rank; ++axis) {
        RETURN_IF_ERROR(ReadPart(IndicesOf(table, axis, first, indices.size()),
                                 DType::kI64, BytesOf(indices)));
        const uint64_t extent = form_.shape[axis];
        for (size_t i = 0; i < indices.size(); ++i) {
          RETURN_IF_ERROR(torch::CheckIndex(indices[i], extent));
          places[i] = places[i] * extent + indices[i];
        }
      }
      for (const uint64_t place : places)
        RETURN_IF_ERROR(AddRun(values, place * run, run));
    }
    return absl::OkStatus();
  }

  // Where the blocks of one batch lie. Without blocks, they are one by one.
  struct Grid {
    uint64_t block_rows;
    // In elements of the dense tensor.
    uint64_t block_width;
    uint64_t row_width;
    // The blocks along the compressed axis and along the other one, and the
    // elements from each block to the next.
    uint64_t lines;
    uint64_t line_step;
    uint64_t places;
    uint64_t place_step;
  };

  Grid GridOf(size_t batch_rank) const {
    const bool blocked = form_.compression->blocked;
    const Shape& values = values_.layout.shape;
    const uint64_t block_rows = blocked ? values[batch_rank + 1] : 1;
    const uint64_t block_columns = blocked ? values[batch_rank + 2] : 1;
    const uint64_t cell = Elements(DropPrefix(form_.shape, batch_rank + 2));
    const uint64_t columns = form_.shape[batch_rank + 1];
    Grid grid = {.block_rows = block_rows,
                 .block_width = block_columns * cell,
                 .row_width = columns * cell,
                 .lines = form_.shape[batch_rank] / block_rows,
                 .line_step = block_rows * columns * cell,
                 .places = columns / block_columns,
                 .place_step = block_columns * cell};
    if (form_.compression->by_column) {
      std::swap(grid.lines, grid.places);
      std::swap(grid.line_step, grid.place_step);
    }
    return grid;
  }

  absl::Status AddLine(const Grid& grid, uint64_t offset, uint64_t entries,
                       PartReader& indices, PartReader& values) {
    for (; entries > 0; --entries) {
      ASSIGN_OR_RETURN(const int64_t index, indices.NextInteger());
      RETURN_IF_ERROR(torch::CheckIndex(index, grid.places));
      const uint64_t block = offset + index * grid.place_step;
      for (uint64_t row = 0; row < grid.block_rows; ++row) {
        RETURN_IF_ERROR(
            AddRun(values, block + row * grid.row_width, grid.block_width));
      }
    }
    return absl::OkStatus();
  }

  absl::Status AddCompressed(PartReader& values) {
    const Shape& table = part(1).layout.shape;
    const size_t batch_rank = table.size() - 1;
    const Grid grid = GridOf(batch_rank);
    const uint64_t batch_step = Elements(DropPrefix(form_.shape, batch_rank));
    PartReader pointers(part(0), DType::kI64);
    PartReader indices(part(1), DType::kI64);
    torch::PointerChecker checker(grid.lines + 1, table.back());
    int64_t previous = 0;
    for (uint64_t i = 0; i < part(0).elements; ++i) {
      ASSIGN_OR_RETURN(const int64_t pointer, pointers.NextInteger());
      RETURN_IF_ERROR(checker.Take(pointer));
      // Each pointer but a batch's first ends a line.
      if (const uint64_t ended = i % (grid.lines + 1); ended > 0) {
        const uint64_t offset =
            i / (grid.lines + 1) * batch_step + (ended - 1) * grid.line_step;
        RETURN_IF_ERROR(
            AddLine(grid, offset, pointer - previous, indices, values));
      }
      previous = pointer;
    }
    return absl::OkStatus();
  }

  const SparseForm& form_;
  const TensorRecord& values_;
  const DType dtype_;
  const uint64_t width_;
  Buffer band_;
  // The elements that the band holds.
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
};

}  // namespace

bool CanBeDense(DType dtype) {
  return Info(dtype).block_elements == 1 && dtype != DType::kF8E8M0;
}

Decoder SparseDecoder(SparseForm form) {
  return [form = std::move(form)](
             const Source&) -> absl::StatusOr<std::unique_ptr<ByteStream>> {
    return std::make_unique<SparseStream>(form);
  };
}

}  // namespace tensorgate::objects
