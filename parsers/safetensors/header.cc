// Parses the JSON header of a safetensors file, which is laid out as follows:
//
//   u64 little-endian length, that many bytes of JSON, the tensors' bytes
//
//   {"__metadata__": {"key": "value"},
//    "name": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}
//
// The offsets count from the end of the header. The reference reader is the
// safetensors Rust library, and docs/formats/safetensors.md lists where we
// differ from it.
#include "parsers/safetensors/header.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "parsers/json/json_reader.h"
#include "parsers/safetensors/compact_entry.h"
#include "tensorgate/text.h"

namespace tensorgate::safetensors {
namespace {

constexpr std::string_view kMemory = "memory for the header";

absl::Status Repeated(std::string_view key, uint64_t offset) {
  return Fault(rules::kJsonSchema, absl::StrCat("duplicate field ", Quote(key)),
               {offset});
}

absl::Status ParseShape(JsonReader& json, Budget& budget, Shape& shape) {
  RETURN_IF_ERROR(json.ReadArray("the shape", [&]() -> absl::Status {
    RETURN_IF_ERROR(
        budget.Check(&Limits::max_rank, shape.size() + 1, "its rank"));
    ASSIGN_OR_RETURN(shape.emplace_back(), json.ReadUnsigned("a dimension"));
    return absl::OkStatus();
  }));
  return budget.Charge(
      shape.size() > kInlineRank ? shape.capacity() * sizeof(uint64_t) : 0,
      kMemory);
}

absl::Status ParseOffsets(JsonReader& json, Entry& entry) {
  const uint64_t start = json.offset();
  uint64_t count = 0;
  RETURN_IF_ERROR(json.ReadArray("data_offsets", [&]() -> absl::Status {
    uint64_t& offset = count == 0 ? entry.begin : entry.end;
    ++count;
    ASSIGN_OR_RETURN(offset, json.ReadUnsigned("an offset"));
    return absl::OkStatus();
  }));
  if (count == 2) return absl::OkStatus();
  return Fault(rules::kJsonSchema,
               absl::StrCat("data_offsets must hold 2 numbers, found ", count),
               {start});
}

absl::Status ParseEntry(JsonReader& json, Budget& budget, Entry& entry,
                        Header& header) {
  enum : size_t { kDType, kShape, kOffsets };
  static constexpr std::array<std::string_view, 3> kFields = {"dtype", "shape",
                                                              "data_offsets"};
  std::array<bool, kFields.size()> seen = {};
  RETURN_IF_ERROR(json.ReadObject(
      "a tensor's entry",
      [&](std::string_view key, uint64_t offset) -> absl::Status {
        const auto field = static_cast<size_t>(std::ranges::find(kFields, key) -
                                               kFields.begin());
        if (field == kFields.size()) {
          RETURN_IF_ERROR(json.SkipValue().status());
          return budget.Append(header.unknown_fields,
                               Field{key, entry.name, offset}, kMemory);
        }
        // The reference reader refuses a repeated field too.
        if (std::exchange(seen[field], true)) return Repeated(key, offset);
        if (field == kShape) return ParseShape(json, budget, entry.shape);
        if (field == kOffsets) return ParseOffsets(json, entry);
        ASSIGN_OR_RETURN(entry.dtype, json.ReadString("the dtype"));
        return absl::OkStatus();
      }));
  for (size_t field = 0; field < kFields.size(); ++field) {
    if (!seen[field])
      return Fault(
          rules::kJsonSchema,
          absl::StrCat("the field ", Quote(kFields[field]), " is missing"));
  }
  return absl::OkStatus();
}

absl::Status ParseMetadata(JsonReader& json, Budget& budget, Header& header) {
  if (json.ConsumeNull()) return absl::OkStatus();
  return json.ReadObject(
      kMetadataKey, [&](std::string_view key, uint64_t offset) -> absl::Status {
        const absl::StatusOr<std::string_view> value =
            json.ReadString("its value");
        if (!value.ok())
          return Within(absl::StrCat("metadata key ", Quote(key)),
                        value.status());
        return budget.Append(header.metadata, Field{key, *value, offset},
                             kMemory);
      });
}

}  // namespace

absl::StatusOr<Header> ParseHeader(Cursor in, Arena& arena, Budget& budget) {
  // A typical entry takes more, so the list of entries seldom has to move.
  constexpr uint64_t kBytesPerEntry = 80;
  Header header;
  RETURN_IF_ERROR(
      budget.Charge(in.remaining() / kBytesPerEntry * sizeof(Entry), kMemory));
  header.entries.reserve(in.remaining() / kBytesPerEntry);
  JsonReader json(in, arena, budget);
  bool seen_metadata = false;
  RETURN_IF_ERROR(json.ReadObject(
      "the header", [&](std::string_view key, uint64_t offset) -> absl::Status {
        if (key == kMetadataKey) {
          return std::exchange(seen_metadata, true)
                     ? Repeated(key, offset)
                     : ParseMetadata(json, budget, header);
        }
        RETURN_IF_ERROR(budget.Check(&Limits::max_tensors,
                                     header.entries.size() + 1,
                                     "the number of tensors"));
        RETURN_IF_ERROR(budget.MakeRoom(header.entries, kMemory));
        Entry& entry = header.entries.emplace_back(key, offset);
        if (ReadCompactEntry(json.cursor(), budget.limits().max_rank, entry))
          return absl::OkStatus();
        absl::Status parsed = ParseEntry(json, budget, entry, header);
        return parsed.ok() ? parsed : At(std::move(parsed), {offset, key});
      }));
  RETURN_IF_ERROR(json.ExpectEnd());
  return header;
}

}  // namespace tensorgate::safetensors
