// A checkpoint (tensorflow/core/util/tensor_bundle) is several files:
//
//   PREFIX.index                 a sorted table (table.cc) of protobuf messages
//   PREFIX.data-00000-of-00002   the tensors' bytes, in C order, and no more
//
// The empty key has a BundleHeaderProto. Every other key has a
// BundleEntryProto, and is a tensor's name or, if it starts with a zero, a name
// and a slice in TensorFlow's OrderedCode.
#include "parsers/tensorflow/bundle.h"

#include <array>
#include <bit>
#include <utility>

#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "base/status_macros.h"
#include "parsers/protobuf/wire.h"
#include "parsers/tensorflow/schema.h"
#include "parsers/tensorflow/table.h"
#include "parsers/tensorflow/tensor.h"

namespace tensorgate::tensorflow {
namespace {

constexpr std::string_view kMemory = "memory for the index";

absl::Status ParseValue(std::string_view key, std::string_view value,
                        const protobuf::FieldSpec& root, Budget& budget,
                        protobuf::ParsedMessage& out) {
  absl::Status status = protobuf::Parse(AsBytes(value), root, budget, out);
  if (status.ok() || RuleOf(status)->verdict != Verdict::kInvalid)
    return status;
  return Fault(rules::kTensorFlowIndex, "its entry is not valid protobuf",
               {.tensor = key});
}

absl::Status ParseHeader(std::string_view value, Budget& budget,
                         BundleIndex& index) {
  protobuf::ParsedMessage parsed;
  RETURN_IF_ERROR(ParseValue("", value, kBundleHeaderRoot, budget, parsed));
  const Field& header = *parsed.root;
  index.shards = header.Integer(BundleHeaderProto::kShards);
  index.endianness = header.Integer(BundleHeaderProto::kEndianness);
  index.min_consumer = Child(header, BundleHeaderProto::kVersion)
                           .Integer(VersionDef::kMinConsumer);
  return absl::OkStatus();
}

TensorSlice ParseSlice(const Field& proto) {
  TensorSlice slice;
  for (const Field& extent : proto.All(TensorSliceProto::kExtents)) {
    slice.push_back({.start = extent.Integer(TensorSliceProto::kStart)});
    if (extent.Find(TensorSliceProto::kLength) != nullptr)
      slice.back().length = extent.Integer(TensorSliceProto::kLength);
  }
  return slice;
}

// `entry` has its key already.
absl::Status ParseEntry(std::string_view value, Budget& budget,
                        BundleEntry& entry) {
  // Two bytes can make a size, an extent or a slice.
  constexpr uint64_t kBytesPerByte = 24;
  RETURN_IF_ERROR(
      budget.Charge(CheckedU64(value.size()) * kBytesPerByte, kMemory));
  const Budget::Loan loan(budget);
  protobuf::ParsedMessage parsed;
  RETURN_IF_ERROR(
      ParseValue(entry.key, value, kBundleEntryRoot, budget, parsed));
  const Field& proto = *parsed.root;
  entry.type_code = proto.Integer(BundleEntryProto::kType);
  entry.shape = ParseShape(Child(proto, BundleEntryProto::kShape));
  entry.masked_crc =
      static_cast<uint32_t>(proto.Integer(BundleEntryProto::kCrc));
  entry.shard = proto.Integer(BundleEntryProto::kShard);
  entry.offset = proto.Integer(BundleEntryProto::kOffset);
  entry.size = proto.Integer(BundleEntryProto::kSize);
  for (const Field& slice : proto.All(BundleEntryProto::kSlices))
    entry.slices.push_back(ParseSlice(slice));
  return absl::OkStatus();
}

// The count of bytes, and the bytes from the highest on.
void AppendUnsigned(uint64_t number, std::string& out) {
  const int length = static_cast<int>(std::bit_width(number) + 7) / 8;
  out.push_back(static_cast<char>(length));
  for (int i = length - 1; i >= 0; --i)
    out.push_back(static_cast<char>(number >> (8 * i)));
}

// Two's complement from the highest byte on, with one leading bit flipped for
// each byte.
void AppendSigned(int64_t number, std::string& out) {
  const auto magnitude = static_cast<uint64_t>(number < 0 ? ~number : number);
  const int length = static_cast<int>(std::bit_width(magnitude)) / 7 + 1;
  const uint32_t flipped = 0xFFFF0000U >> length;
  for (int i = 0; i < length; ++i) {
    auto byte =
        static_cast<uint8_t>(number >> std::min(8 * (length - 1 - i), 63));
    if (i < 2) byte ^= static_cast<uint8_t>(flipped >> (8 - 8 * i));
    out.push_back(static_cast<char>(byte));
  }
}

}  // namespace

// The value of the empty key is a SavedTensorSlices, which starts with a
// message.
bool IsFirstVersion(const Source& source) {
  std::array<uint8_t, 16> buffer;
  Cursor in(source.ReadUpTo(0, buffer).value_or(ByteSpan()));
  return in.Consume('\0') && in.Consume('\0') &&
         protobuf::ReadVarint(in).ok() && in.Consume('\x0A');
}

absl::StatusOr<BundleIndex> ParseBundleIndex(const Source& source, Arena& arena,
                                             Budget& budget) {
  BundleIndex index;
  bool has_header = false;
  RETURN_IF_ERROR(ParseTable(
      source, budget,
      [&](std::string_view key, std::string_view value) -> absl::Status {
        if (key.empty()) {
          has_header = true;
          return ParseHeader(value, budget, index);
        }
        RETURN_IF_ERROR(budget.Check(&Limits::max_tensors,
                                     index.entries.size() + 1,
                                     "the number of tensors"));
        RETURN_IF_ERROR(budget.MakeRoom(index.entries, kMemory));
        BundleEntry& entry = index.entries.emplace_back();
        ASSIGN_OR_RETURN(entry.key, arena.Copy(key, budget));
        return ParseEntry(value, budget, entry);
      }));
  if (has_header) return index;
  return Fault(rules::kTensorFlowIndex, "the table has no checkpoint's header");
}

std::string SliceKey(std::string_view name, const TensorSlice& slice) {
  std::string key;
  AppendUnsigned(0, key);
  for (const char byte : name) {
    key.push_back(byte);
    if (byte == '\0' || byte == '\xFF') key.push_back(static_cast<char>(~byte));
  }
  key.append("\0\1", 2);
  AppendUnsigned(slice.size(), key);
  for (const Extent& extent : slice) {
    AppendSigned(extent.start, key);
    AppendSigned(extent.length, key);
  }
  return key;
}

}  // namespace tensorgate::tensorflow
