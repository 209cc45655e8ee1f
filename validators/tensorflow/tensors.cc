// The checks follow Tensor::FromProto() for constants, and BundleReader
// (tensorflow/core/util/tensor_bundle/tensor_bundle.cc) for checkpoints.
#include "validators/tensorflow/tensors.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/protobuf/wire.h"
#include "parsers/tensorflow/crc.h"
#include "tensorgate/text.h"

namespace tensorgate::tensorflow {
namespace {

// The version of the format that we read, which is TensorFlow's too.
constexpr int64_t kBundleVersion = 1;
// A writer can pad each tensor to the alignment that Eigen wants.
constexpr uint64_t kLargestAlignment = 64;

// A variant can hold anything, such as the graph of an iterator's dataset.
absl::StatusOr<uint64_t> LengthOf(int64_t type_code, const Shape& shape) {
  const DType dtype = FindDataType(type_code).dtype;
  if (dtype == DType::kUnknown) {
    return Fault(
        rules::kUnsupportedDType,
        absl::StrCat("its TensorFlow type ", type_code,
                     type_code == 21 ? " (variant)" : "", " is not supported"));
  }
  const std::optional<uint64_t> length =
      (Product(shape) * Info(dtype).block_bytes).ToOptional();
  if (length) return *length;
  return Fault(rules::kShapeOverflow, "its byte length overflows 64 bits");
}

absl::Status WrongLength(uint64_t expected, uint64_t actual) {
  return Fault(rules::kByteLength,
               absl::StrCat("expected ", Count(expected, "data byte"),
                            ", found ", actual));
}

absl::StatusOr<Partition> FindPartition(const BundleIndex& index,
                                        const BundleEntry& whole,
                                        const TensorSlice& slice) {
  const auto fault = [](std::string_view message) {
    return Fault(rules::kTensorFlowIndex, message);
  };
  const Shape& shape = *whole.shape;
  if (slice.size() != shape.size()) return fault("a slice has another rank");
  // TensorFlow would read such a slice from the whole tensor's own entry.
  if (std::ranges::count(slice, Extent::kWhole, &Extent::length) ==
      std::ssize(slice))
    return fault("a slice has no bounds");
  distributed::Box box;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [start, length] = slice[axis];
    box.offsets.push_back(start);
    box.sizes.push_back(length == Extent::kWhole ? shape[axis] : length);
  }
  const std::string key = SliceKey(whole.key, slice);
  RETURN_IF_ERROR(ChargeWork(key.size()));
  const auto entry =
      std::ranges::lower_bound(index.entries, key, {}, &BundleEntry::key);
  if (entry == index.entries.end() || entry->key != key)
    return fault("the index has no entry for one of its slices");
  if (entry->type_code != whole.type_code || entry->shape != box.sizes)
    return fault("the entry of a slice has another type or shape");
  return Partition{&*entry, std::move(box)};
}

class EntryStream final : public ByteStream {
 public:
  EntryStream(const Source& shard, uint64_t offset, uint32_t masked_crc)
      : bytes_(shard, offset), offset_(offset), stored_(masked_crc) {}

  absl::Status Read(MutableByteSpan out) override {
    RETURN_IF_ERROR(bytes_.Read(out));
    crc_.Add(out);
    return absl::OkStatus();
  }
  absl::Status Finish() override {
    return crc_.Check(stored_, "its data", offset_);
  }

 private:
  RangeStream bytes_;
  const uint64_t offset_;
  const uint32_t stored_;
  MaskedCrc crc_;
};

}  // namespace

absl::StatusOr<ConstantData> ValidateConstant(const Field& tensor,
                                              const Shape& shape) {
  const int64_t code = tensor.Integer(TensorProto::kType);
  ASSIGN_OR_RETURN(const uint64_t length, LengthOf(code, shape));
  if (const Field& content = Child(tensor, TensorProto::kContent);
      content.value > 0) {
    if (content.value != length) return WrongLength(length, content.value);
    return ConstantData{content.body_offset(), length};
  }
  const DataType& type = FindDataType(code);
  const uint64_t count = tensor.CountOf(type.field);
  const uint64_t width =
      Info(type.dtype).block_bytes / type.values_per_element();
  // C++ drops the values that are too many, and Python refuses them.
  if (count > length / width || count % type.values_per_element() != 0) {
    return Fault(rules::kByteLength,
                 absl::StrCat("it lists ", Count(count, "value"),
                              " for the shape ", ShapeText(shape)));
  }
  // Floats that are packed in one stretch are the raw bytes already.
  const Field& first = Child(tensor, type.field);
  const bool is_raw = first.head_bytes > 0 && first.value * width == length &&
                      first.spec->wire() != protobuf::WireType::kVarint;
  if (is_raw) return ConstantData{first.body_offset(), length};
  return ConstantData{tensor.offset, length, /*is_listed=*/true};
}

absl::Status ValidateIndex(const BundleIndex& index, const Budget& budget) {
  if (index.min_consumer > kBundleVersion) {
    return Fault(rules::kUnsupportedVersion,
                 absl::StrCat("the checkpoint needs a reader of version ",
                              index.min_consumer));
  }
  if (index.endianness != 0 && index.endianness != 1)
    return Fault(rules::kTensorFlowIndex, "the header has no known byte order");
  RETURN_IF_ERROR(
      budget.Check(&Limits::max_files, index.shards, "the number of shards"));
  for (const BundleEntry& entry : index.entries) {
    std::string_view fault;
    if (entry.shard >= index.shards)
      fault = "it is in no shard of the header's";
    if (!entry.shape) fault = "its shape is not fully known";
    if (entry.is_slice() && !entry.slices.empty()) fault = "a slice has slices";
    if (!fault.empty())
      return Fault(rules::kTensorFlowIndex, fault, {.tensor = entry.key});
  }
  return absl::OkStatus();
}

absl::Status ValidateEntrySize(const BundleEntry& entry) {
  ASSIGN_OR_RETURN(const uint64_t length,
                   LengthOf(entry.type_code, *entry.shape));
  return length == entry.size ? absl::OkStatus()
                              : WrongLength(length, entry.size);
}

absl::Status ValidateShard(std::span<const BundleEntry*> entries, uint64_t size,
                           Findings& findings) {
  std::ranges::sort(entries, {}, [](const BundleEntry* entry) {
    return std::tuple(entry->offset, entry->size, entry->key);
  });
  uint64_t covered = 0;
  const auto note_gap = [&](uint64_t next) {
    if (next < covered || next - covered < kLargestAlignment) return;
    findings.Add(rules::kUnaccountedBytes,
                 Count(next - covered, "byte") + " belong to no tensor",
                 {covered});
  };
  for (const BundleEntry* entry : entries) {
    const uint64_t end = (CheckedU64(entry->offset) + entry->size).Saturated();
    if (end > size)
      return Truncated("its data", end - size, {.tensor = entry->key});
    // Overlaps would also make verifying a small file take a long time.
    if (entry->size > 0 && entry->offset < covered) {
      return Fault(rules::kOverlap, "its data overlaps another tensor's",
                   {entry->offset, entry->key});
    }
    note_gap(entry->offset);
    covered = std::max(covered, end);
  }
  note_gap(size);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Partition>> FindPartitions(const BundleIndex& index,
                                                      const BundleEntry& whole,
                                                      Budget& budget) {
  RETURN_IF_ERROR(
      budget.Check(&Limits::max_rank, whole.shape->size(), "its rank"));
  RETURN_IF_ERROR(budget.Charge(
      CheckedU64(whole.slices.size()) * 6 *
          (sizeof(Partition) + 2 * sizeof(uint64_t) * whole.shape->size()),
      "memory for slices"));
  std::vector<Partition> partitions;
  std::vector<distributed::Box> boxes;
  for (const TensorSlice& slice : whole.slices) {
    ASSIGN_OR_RETURN(partitions.emplace_back(),
                     FindPartition(index, whole, slice));
    boxes.push_back(partitions.back().box);
  }
  RETURN_IF_ERROR(distributed::ValidateTiling(
      *whole.shape, boxes, distributed::Ranks::kAll, budget));
  return partitions;
}

std::unique_ptr<ByteStream> StreamEntry(const Source& shard, uint64_t offset,
                                        uint32_t masked_crc) {
  return std::make_unique<EntryStream>(shard, offset, masked_crc);
}

// Layout: a varint for each length, their masked CRC, and the strings. Both
// CRCs take a length as a u32, or as a u64 if it needs one.
absl::Status VerifyStrings(const Source& shard, const BundleEntry& entry,
                           Budget& budget) {
  const uint64_t count = Product(*entry.shape).Saturated();
  if (count == 0 && entry.size == 0) return absl::OkStatus();
  absl::Status misfit = Fault(
      rules::kByteLength, "its strings do not fill its bytes", {entry.offset});
  RecordReader in(shard, entry.offset, entry.offset + entry.size, budget);
  MaskedCrc crc;
  CheckedU64 total;
  for (uint64_t i = 0; i < count; ++i) {
    const absl::StatusOr<uint64_t> length = in.Next(protobuf::ReadVarint);
    if (!length.ok()) return misfit;
    const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(*length);
    crc.Add(Prefix(bytes, *length <= UINT32_MAX ? 4 : 8));
    total += *length;
  }
  if ((total + 4).Saturated() != in.remaining()) return misfit;
  ASSIGN_OR_RETURN(const uint32_t of_lengths, in.Next([](Cursor& cursor) {
    return cursor.Read<uint32_t>("a CRC");
  }));
  RETURN_IF_ERROR(
      crc.Check(of_lengths, "the list of its lengths", entry.offset));
  const auto stored = std::bit_cast<std::array<uint8_t, 4>>(of_lengths);
  crc.Add(stored);
  while (in.remaining() > 0) {
    const uint64_t size = std::min<uint64_t>(in.remaining(), 64 << 10);
    ASSIGN_OR_RETURN(const ByteSpan chunk, in.Next([size](Cursor& cursor) {
      return cursor.ReadBytes(size, "strings");
    }));
    crc.Add(chunk);
  }
  return crc.Check(entry.masked_crc, "its data", entry.offset);
}

}  // namespace tensorgate::tensorflow
