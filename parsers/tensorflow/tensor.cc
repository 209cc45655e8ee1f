// A TensorProto (tensorflow/core/framework/tensor.proto) has its elements as
// raw bytes or, if those are empty, in a list for its type. Narrow integers are
// listed as int32, and 16-bit floats as their bits. Writers drop the repeats at
// the end of a list, so a tensor of ones lists a single value.
#include "parsers/tensorflow/tensor.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/protobuf/number_reader.h"
#include "parsers/tensorflow/schema.h"

namespace tensorgate::tensorflow {
namespace {

using enum DType;

// The quantized types, 11 to 13, 15 and 16, are plain integers. TensorFlow
// gives each element of fewer than eight bits a byte, which no DType describes.
constexpr DataType kTypes[] = {
    {1, kF32, TensorProto::kFloats},
    {2, kF64, TensorProto::kDoubles},
    {3, kI32, TensorProto::kInts},
    {4, kU8, TensorProto::kInts},
    {5, kI16, TensorProto::kInts},
    {6, kI8, TensorProto::kInts},
    {kStringCode, kString, TensorProto::kStrings},
    {8, kC64, TensorProto::kComplex64s},
    {9, kI64, TensorProto::kInt64s},
    {10, kBool, TensorProto::kBools},
    {11, kI8, TensorProto::kInts},
    {12, kU8, TensorProto::kInts},
    {13, kI32, TensorProto::kInts},
    {14, kBF16, TensorProto::kHalves},
    {15, kI16, TensorProto::kInts},
    {16, kU16, TensorProto::kInts},
    {17, kU16, TensorProto::kInts},
    {18, kC128, TensorProto::kComplex128s},
    {19, kF16, TensorProto::kHalves},
    {22, kU32, TensorProto::kUint32s},
    {23, kU64, TensorProto::kUint64s},
    {24, kF8E5M2, TensorProto::kFloat8s},
    {25, kF8E4M3, TensorProto::kFloat8s},
    {26, kF8E4M3Fnuz, TensorProto::kFloat8s},
    {28, kF8E5M2Fnuz, TensorProto::kFloat8s},
};

class ListedStream final : public ByteStream {
 public:
  ListedStream(const Source& source, const Field& tensor, const DataType& type)
      : source_(source),
        first_(tensor.Find(type.field)),
        numbers_(source, first_),
        type_(type),
        element_bytes_(Info(type.dtype).block_bytes),
        unread_(tensor.CountOf(type.field)) {}

  absl::Status Read(MutableByteSpan out) override {
    RETURN_IF_ERROR(ChargeWork(out.size()));
    while (!out.empty()) {
      if (pending_.empty()) RETURN_IF_ERROR(Refill());
      const ByteSpan piece = Prefix(pending_, out.size());
      std::ranges::copy(piece, out.begin());
      pending_ = DropPrefix(pending_, piece.size());
      out = DropPrefix(out, piece.size());
    }
    return absl::OkStatus();
  }

 private:
  // Even, so that a batch holds whole complex elements.
  static constexpr size_t kBatch = 512;

  absl::Status Refill() {
    if (unread_ > 0) {
      ASSIGN_OR_RETURN(pending_, type_.field == TensorProto::kFloat8s
                                     ? NextBytes()
                                     : NextNumbers());
      std::ranges::copy(Suffix(pending_, element_bytes_), last_.begin());
      return absl::OkStatus();
    }
    if (!is_repeating_) {
      for (size_t i = 0; i < batch_.size(); ++i)
        batch_[i] = last_[i % element_bytes_];
      is_repeating_ = true;
    }
    pending_ = batch_;
    return absl::OkStatus();
  }

  absl::StatusOr<ByteSpan> NextBytes() {
    const MutableByteSpan bytes = Prefix(batch_, unread_);
    RETURN_IF_ERROR(source_.ReadAt(first_->end - unread_, bytes));
    unread_ -= bytes.size();
    return bytes;
  }

  absl::StatusOr<ByteSpan> NextNumbers() {
    std::array<uint64_t, kBatch> numbers;
    const std::span<uint64_t> values = Prefix(numbers, unread_);
    RETURN_IF_ERROR(numbers_.Read(values));
    unread_ -= values.size();
    const size_t width = element_bytes_ / type_.values_per_element();
    size_t size = 0;
    for (uint64_t value : values) {
      if (type_.dtype == kBool) value = value != 0;
      std::memcpy(&batch_[size], &value, width);
      size += width;
    }
    return Prefix(batch_, size);
  }

  const Source& source_;
  const Field* first_;
  protobuf::NumberReader numbers_;
  const DataType& type_;
  const size_t element_bytes_;
  uint64_t unread_;
  bool is_repeating_ = false;
  std::array<uint8_t, 16> last_ = {};
  std::array<uint8_t, kBatch * sizeof(uint64_t)> batch_;
  ByteSpan pending_;
};

}  // namespace

const DataType& FindDataType(int64_t code) {
  static constexpr DataType kOther = {0, kUnknown, 0};
  const DataType* type = std::ranges::find(kTypes, code, &DataType::code);
  return type != std::end(kTypes) ? *type : kOther;
}

std::optional<Shape> ParseShape(const Field& shape) {
  if (shape.Integer(TensorShapeProto::kUnknownRank) != 0) return std::nullopt;
  Shape sizes;
  for (const Field& dimension : shape.All(TensorShapeProto::kDimensions)) {
    const int64_t size = dimension.Integer(TensorShapeProto::kSize);
    if (size < 0) return std::nullopt;
    sizes.push_back(size);
  }
  return sizes;
}

std::unique_ptr<ByteStream> StreamListedValues(const Source& source,
                                               const Field& tensor,
                                               const DataType& type) {
  return std::make_unique<ListedStream>(source, tensor, type);
}

}  // namespace tensorgate::tensorflow
