// A .distcp file is a run of ZIP archives, and people do hand one to
// torch.load. Its reader finds the last archive's end records, and their
// offsets may then count from either of two places:
//
// - From the start of that archive. It has been checked.
// - From the start of the file. They then lead anywhere, even into a tensor's
//   data, where a file can keep the directory of quite another archive.
//
// In ordinary files the second way leads to nothing, or to the directory of an
// earlier save. The only pickle of that is the file's first member.

#include "validators/distributed/whole_file.h"

#include <array>
#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "parsers/zip/directory.h"
#include "parsers/zip/end_record.h"
#include "parsers/zip/headers.h"

namespace tensorgate::distributed {
namespace {

// Several times the directory of a saved tensor.
using Window = std::array<uint8_t, 16 << 10>;

absl::Status ReadsOtherwise() {
  return Fault(rules::kOtherReading,
               "torch.load would read the whole file as one archive, and may "
               "find a pickle in it that was not checked");
}

bool IsStoredPickle(const ZipHeader& header) {
  return header.method == kZipStored && header.name.ends_with("/data.pkl");
}

absl::Status ValidateDirectoryAt(const Source& file, uint64_t offset) {
  if (offset >= file.size()) return absl::OkStatus();
  Window window;
  ASSIGN_OR_RETURN(const ByteSpan bytes, file.ReadUpTo(offset, window));
  Cursor in(bytes);
  while (AsText(in.PeekRest()).starts_with("PK\1\2")) {
    const absl::StatusOr<ZipCentralHeader> header = ParseZipCentralHeader(in);
    if (!header.ok() || in.offset() > window.size() / 2 ||
        (absl::EndsWithIgnoreCase(header->name, ".pkl") &&
         (header->header_offset != 0 || !IsStoredPickle(*header))))
      return ReadsOtherwise();
  }
  if (in.offset() == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const ByteSpan head, file.ReadUpTo(0, window));
  Cursor start(head);
  const absl::StatusOr<ZipHeader> first = ParseZipLocalHeader(start);
  return first.ok() && IsStoredPickle(*first) ? absl::OkStatus()
                                              : ReadsOtherwise();
}

// Follows a locator to a ZIP64 end record, which ends in the directory's
// offset.
absl::Status ValidateRecordAt(const Source& file, uint64_t offset) {
  if (offset >= file.size()) return absl::OkStatus();
  std::array<uint8_t, 56> buffer;
  ASSIGN_OR_RETURN(const ByteSpan bytes, file.ReadUpTo(offset, buffer));
  if (!AsText(bytes).starts_with("PK\6\6")) return absl::OkStatus();
  Cursor in(bytes);
  RETURN_IF_ERROR(in.Skip(buffer.size() - sizeof(uint64_t), "an end record"));
  ASSIGN_OR_RETURN(const auto directory, in.Read<uint64_t>("an end record"));
  return ValidateDirectoryAt(file, directory);
}

}  // namespace

absl::Status ValidateAsOneArchive(const Source& file, bool is_plain) {
  if (!is_plain) return MayEndInZip(file) ? ReadsOtherwise() : absl::OkStatus();
  ASSIGN_OR_RETURN(const ZipEnd end, ReadZipEnd(file));
  RETURN_IF_ERROR(ValidateDirectoryAt(file, end.classic.offset));
  if (!end.zip64) return absl::OkStatus();
  RETURN_IF_ERROR(ValidateDirectoryAt(file, end.zip64->offset));
  return ValidateRecordAt(file, end.zip64_located_at);
}

}  // namespace tensorgate::distributed
