// Parses an ML program's weight file (MILBlob/Blob/StorageFormat.hpp in
// coremltools).
//
//   [header] [record] [data] [record] [data] ...
//
//   header   u32 count, u32 version (2)
//   record   u32 0xDEADBEEF, u32 type, u64 size, u64 data offset, u64 padding
//
// The file has no names and no shapes. The model gives those, with the offset
// of each record, and loaders go straight there.
#include "parsers/coreml/blob_file.h"

#include <array>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/coreml.h"
#include "base/slice.h"
#include "base/status_macros.h"

namespace tensorgate::coreml {
namespace {

constexpr uint32_t kVersion = 2;
constexpr std::string_view kSentinel = "\xEF\xBE\xAD\xDE";

}  // namespace

bool LooksLikeBlobFile(ByteSpan head) {
  const absl::StatusOr<uint32_t> count = ParseBlobHeader(head);
  if (!count.ok()) return false;
  const ByteSpan rest = DropPrefix(head, kBlobBlockBytes);
  return *count == 0 ? rest.empty() : AsText(rest).starts_with(kSentinel);
}

absl::StatusOr<uint32_t> ParseBlobHeader(ByteSpan head) {
  ASSIGN_OR_RETURN(Cursor in,
                   Cursor(head).ReadCursor(kBlobBlockBytes, "the header"));
  const uint32_t count = in.Read<uint32_t>("the count").value_or(0);
  const uint32_t version = in.Read<uint32_t>("the version").value_or(0);
  if (version == kVersion) return count;
  return Fault(rules::kCoreMlBlob,
               absl::StrCat("expected a weight file of version ", kVersion,
                            ", found version ", version),
               {4});
}

absl::StatusOr<BlobRecord> ReadBlobRecord(const Source& file, uint64_t offset) {
  if (const CheckedU64 end = CheckedU64(offset) + kBlobBlockBytes;
      !end.AtMost(file.size()))
    return Truncated("its record", end.Saturated() - file.size(), {offset});
  std::array<uint8_t, kBlobBlockBytes> bytes;
  RETURN_IF_ERROR(file.ReadAt(offset, bytes));
  Cursor in(bytes, offset);
  if (!in.Consume(kSentinel))
    return Fault(rules::kCoreMlBlob, "no record starts here", {offset});
  // The block has room for every field, so no read fails.
  return BlobRecord{
      .type = in.Read<uint32_t>("the type").value_or(0),
      .size = in.Read<uint64_t>("the size").value_or(0),
      .data_offset = in.Read<uint64_t>("the offset").value_or(0),
      .padding_bits = in.Read<uint64_t>("the padding").value_or(0)};
}

}  // namespace tensorgate::coreml
