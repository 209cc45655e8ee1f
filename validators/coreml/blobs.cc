// Checks a weight file against the model that names it. The model gives an
// array's type and shape, and the record its type and size. Apple's reader maps
// the file and hands out the bytes that the record names, so the two must
// agree.
#include "validators/coreml/blobs.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/coreml.h"
#include "base/status_macros.h"
#include "parsers/coreml/blob_file.h"
#include "tensorgate/text.h"
#include "validators/download.h"

namespace tensorgate::coreml {
namespace {

absl::Status CheckRecord(const BlobRecord& record, const Array& array,
                         uint64_t file_size) {
  if (record.type != array.blob_type) {
    return Fault(rules::kCoreMlBlob,
                 absl::StrCat("expected a record of type ", array.blob_type,
                              ", found type ", record.type));
  }
  RETURN_IF_ERROR(array.CheckStoredLength(record.size));
  if (const CheckedU64 end = CheckedU64(record.data_offset) + record.size;
      !end.AtMost(file_size))
    return Truncated("its data", end.Saturated() - file_size);
  if (array.packing.bits == 0) return absl::OkStatus();
  // Apple's reader counts packed elements by the size less the padding.
  const uint64_t padding =
      record.size * 8 - Product(array.shape).Saturated() * array.packing.bits;
  if (record.padding_bits == padding) return absl::OkStatus();
  return Fault(rules::kCoreMlBlob,
               absl::StrCat("expected ", Count(padding, "bit"),
                            " of padding, found ", record.padding_bits));
}

// Adds up the bytes that no array accounts for, given the ranges of those that
// do in the order of the file. What only aligns the next range does not count.
class UnusedBytes {
 public:
  void Use(uint64_t begin, uint64_t length) {
    if (begin >= end_ + kBlobBlockBytes) {
      if (total_ == 0) first_ = end_;
      total_ += begin - end_;
    }
    end_ = std::max(end_, begin + length);
  }

  void Report(Findings& findings) const {
    if (total_ == 0) return;
    findings.Add(rules::kUnaccountedBytes,
                 absl::StrCat("no constant of the model refers to ",
                              Count(total_, "byte"), " of its weight file"),
                 {first_});
  }

 private:
  uint64_t end_ = kBlobBlockBytes;
  uint64_t first_ = 0;
  uint64_t total_ = 0;
};

}  // namespace

absl::Status ValidateBlobs(const Source& file, std::span<Array*> arrays,
                           Findings& findings) {
  std::array<uint8_t, kDownloadHeadBytes> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, file.ReadUpTo(0, buffer));
  RETURN_IF_ERROR(CheckNotFailedDownload(head, file.size()));
  RETURN_IF_ERROR(ParseBlobHeader(head).status());
  // A file in a compressed archive is cheap to read only in order.
  std::ranges::stable_sort(arrays, {}, &Array::blob_offset);
  UnusedBytes unused;
  for (Array* array : arrays) {
    const Place place = {array->blob_offset, array->name};
    const absl::StatusOr<BlobRecord> record =
        ReadBlobRecord(file, *place.offset);
    RETURN_IF_ERROR(At(record.ok() ? CheckRecord(*record, *array, file.size())
                                   : record.status(),
                       place));
    array->offset = record->data_offset;
    unused.Use(*place.offset, kBlobBlockBytes);
    unused.Use(record->data_offset, record->size);
  }
  unused.Use(file.size(), 0);
  unused.Report(findings);
  return absl::OkStatus();
}

}  // namespace tensorgate::coreml
