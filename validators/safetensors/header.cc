// Checks a safetensors header, as the reference Rust library does: each range
// must have exactly the size of its shape, and the ranges must cover the rest
// of the file without gaps or overlaps. Then no loader can read outside a
// tensor, and no other content can hide among them.
#include "validators/safetensors/header.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/rules/common.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "tensorgate/text.h"
#include "validators/layout.h"
#include "validators/tiling.h"

namespace tensorgate::safetensors {

absl::Status ValidateHeaderLength(uint64_t length, uint64_t file_size,
                                  const Budget& budget) {
  const CheckedU64 end = CheckedU64(kHeaderOffset) + length;
  const auto header = [&] {
    return absl::StrCat("the header of ", Count(length, "byte"));
  };
  if (!end.AtMost(file_size))
    return Truncated(header(), end.Saturated() - file_size, {0});
  return budget.Check(&Limits::max_header_bytes, length, header(), {0});
}

// The reference reader refuses a header that is not UTF-8. A reader that
// replaced the bad bytes would see other names than we do.
absl::Status ValidateUtf8(ByteSpan text, uint64_t offset) {
  const size_t valid = ValidUtf8Prefix(AsText(text));
  if (valid == text.size()) return absl::OkStatus();
  return Fault(rules::kInvalidUtf8,
               absl::StrCat("the JSON is not UTF-8 at ",
                            Quote(AsText(DropPrefix(text, valid)), 8)),
               {offset + valid});
}

absl::StatusOr<DType> ValidateEntry(const Entry& entry) {
  if (entry.end < entry.begin) {
    return Fault(rules::kByteLength,
                 absl::StrCat("data_offsets run backwards, from ", entry.begin,
                              " to ", entry.end));
  }
  const std::optional<DType> dtype = ParseDType(entry.dtype);
  if (!dtype || !IsSafetensorsDType(*dtype)) {
    return Fault(
        rules::kUnsupportedDType,
        absl::StrCat("unknown safetensors dtype ", Quote(entry.dtype)));
  }
  RETURN_IF_ERROR(
      ValidateByteLength(*dtype, entry.shape, entry.end - entry.begin));
  // The reference reader refuses a 4-bit or 6-bit tensor that ends inside a
  // byte.
  if (const uint32_t block = Info(*dtype).block_elements;
      block > 1 && Product(entry.shape).Saturated() % block != 0) {
    return Fault(rules::kByteLength,
                 absl::StrCat(*dtype, " ", ShapeText(entry.shape),
                              " does not end on a whole byte"));
  }
  return *dtype;
}

void ValidatePayload(const Header& header, uint64_t payload_offset,
                     uint64_t payload_length, Findings& findings) {
  // Most writers lay tensors out in the header's order, which can be confirmed
  // without building and sorting a list.
  uint64_t covered = 0;
  const auto follows = [&covered](const Entry& entry) {
    return std::exchange(covered, entry.end) == entry.begin &&
           entry.begin <= entry.end;
  };
  if (std::ranges::all_of(header.entries, follows) && covered == payload_length)
    return;
  std::vector<Tile> tiles;
  tiles.reserve(header.entries.size());
  for (const Entry& entry : header.entries) {
    if (entry.begin <= entry.end)
      tiles.push_back({entry.begin, entry.end, entry.name});
  }
  ValidateTiling(tiles, payload_offset, payload_length, findings);
}

void ReportUnknownFields(const Header& header, Findings& findings) {
  for (const Field& field : header.unknown_fields) {
    findings.Add(rules::kUnknownField,
                 absl::StrCat("the field ", Quote(field.key), " is ignored"),
                 {field.declared_at, field.value});
  }
}

// The reference reader accepts a repeated metadata key, so this is only a
// warning.
std::vector<Field> DistinctMetadata(std::span<const Field> metadata,
                                    Findings& findings) {
  std::vector<Field> distinct;
  absl::flat_hash_map<std::string_view, size_t> index_of;
  for (const Field& field : metadata) {
    const auto [entry, fresh] =
        index_of.try_emplace(field.key, distinct.size());
    if (fresh) {
      distinct.push_back(field);
      continue;
    }
    distinct[entry->second] = field;
    findings.Add(rules::kDuplicateMetadata,
                 absl::StrCat("duplicate metadata key ", Quote(field.key)),
                 {field.declared_at});
  }
  return distinct;
}

}  // namespace tensorgate::safetensors
