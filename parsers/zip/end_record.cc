// Finds a ZIP archive's directory (APPNOTE 4.3.14 to 4.3.16).
//
//   [directory] [ZIP64 end record] [ZIP64 locator] [end record] [comment]
//
// The ZIP64 records are optional. The comment has any length and content, so
// readers search backwards for the end record's signature, as _EndRecData() in
// Python's zipfile does. We take the last record too, and remember an earlier
// one that could also end the file, so that the validators can refuse it.

#include "parsers/zip/end_record.h"

#include <string_view>

#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "parsers/zip/fixed_record.h"

namespace tensorgate {
namespace {

struct [[gnu::packed]] ClassicFields {
  static constexpr std::string_view kSignature = "PK\5\6";
  uint16_t disk, first_disk, entries_on_disk, entries;
  uint32_t size, offset;
  uint16_t comment_length;
};

struct [[gnu::packed]] LocatorFields {
  static constexpr std::string_view kSignature = "PK\6\7";
  uint32_t disk;
  uint64_t offset;
  uint32_t disks;
};

struct [[gnu::packed]] Zip64Fields {
  static constexpr std::string_view kSignature = "PK\6\6";
  uint64_t rest_length;
  uint16_t made_by, needed;
  uint32_t disk, first_disk;
  uint64_t entries_on_disk, entries, size, offset;
};

template <typename Fields>
constexpr uint64_t kRecordBytes = Fields::kSignature.size() + sizeof(Fields);

template <typename Fields>
absl::StatusOr<Fields> ReadAt(Cursor tail, uint64_t offset,
                              std::string_view what) {
  RETURN_IF_ERROR(tail.Skip(offset - tail.offset(), what));
  return ReadZipRecord<Fields>(tail, what);
}

template <typename Fields>
ZipDirectoryClaim ClaimOf(const Fields& fields, uint64_t declared_at) {
  return {
      declared_at,    fields.disk, fields.first_disk, fields.entries_on_disk,
      fields.entries, fields.size, fields.offset};
}

absl::Status ParseZip64(const Cursor& tail, ZipEnd& end) {
  static_assert(kZip64EndBytes ==
                kRecordBytes<Zip64Fields> + kRecordBytes<LocatorFields>);
  const uint64_t classic_at = end.classic.declared_at;
  if (classic_at - tail.offset() < kZip64EndBytes) return absl::OkStatus();
  const auto locator = ReadAt<LocatorFields>(
      tail, classic_at - kRecordBytes<LocatorFields>, "the ZIP64 locator");
  if (!locator.ok()) return absl::OkStatus();
  const uint64_t at = classic_at - kZip64EndBytes;
  ASSIGN_OR_RETURN(const auto record,
                   ReadAt<Zip64Fields>(tail, at, "the ZIP64 end record"));
  if (record.rest_length != sizeof(Zip64Fields) - sizeof(record.rest_length)) {
    return Fault(rules::kZipStructure,
                 "the ZIP64 end record declares a wrong length", {at});
  }
  if (locator->disk != 0 || locator->disks > 1) {
    return Fault(rules::kZipUnsupported, "the archive is one part of several",
                 {at});
  }
  end.zip64 = ClaimOf(record, at);
  end.zip64_located_at = locator->offset;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ZipEnd> ParseZipEnd(Cursor tail) {
  const std::string_view text = AsText(tail.PeekRest());
  const uint64_t file_size = tail.offset() + tail.remaining();
  std::optional<ZipEnd> end;
  std::optional<uint64_t> rival_at;
  // PyTorch searches further back than any comment reaches, and follows a
  // locator there. A record whose locator would lie before `tail` is refused.
  const size_t first = tail.offset() > 0 ? kZip64EndBytes : 0;
  for (size_t i = text.find(ClassicFields::kSignature, first);
       i != std::string_view::npos;
       i = text.find(ClassicFields::kSignature, i + 1)) {
    const uint64_t at = tail.offset() + i;
    const auto record = ReadAt<ClassicFields>(tail, at, "the end record");
    if (!record.ok()) break;
    if (end && end->comment_end == file_size)
      rival_at = end->classic.declared_at;
    end = ZipEnd{.classic = ClaimOf(*record, at),
                 .comment_end =
                     at + kRecordBytes<ClassicFields> + record->comment_length,
                 .rival_at = rival_at};
  }
  if (!end) {
    return Fault(rules::kTruncated,
                 "truncated: the ZIP archive stops before its end record",
                 {file_size});
  }
  RETURN_IF_ERROR(ParseZip64(tail, *end));
  return *end;
}

}  // namespace tensorgate
