// Walks a ZIP archive's directory and local headers (APPNOTE 4.3.6 to 4.3.16).
//
//   [local header, data, descriptor]... [central header]... [end records]
//
// Each member is described twice. PyTorch and Python list members from the
// directory, and read the local header only to find where the data starts.
#ifndef TENSORGATE_PARSERS_ZIP_DIRECTORY_H_
#define TENSORGATE_PARSERS_ZIP_DIRECTORY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/huge_pages.h"
#include "base/read_ahead.h"
#include "base/source.h"
#include "parsers/zip/end_record.h"
#include "parsers/zip/headers.h"

namespace tensorgate {

struct ZipMember : ZipCentralHeader {
  // Where its stored or deflated bytes start. Zero if they were not found.
  uint64_t data_offset = 0;
  // False if the archive was saved without checksums.
  bool has_crc = true;
  // Whether its local header was left unread, so that `data_offset` is zero.
  bool is_skipped = false;

  bool is_folder() const { return size == 0 && name.ends_with('/'); }
  bool deflated() const { return method == kZipDeflated; }
  // `member "name"`, for messages.
  std::string label() const;
};

// Whether a file starts with a member, or is an archive without any.
bool StartsLikeZip(ByteSpan head);

// False if the source has no end record where readers look for one.
bool MayEndInZip(const Source& source);

// False if Python's zipfile certainly lists no member, or more than one. It
// goes by the directory's length, and allows any bytes before the archive.
bool MayEndInZipOfOne(const Source& source);

absl::StatusOr<ZipEnd> ReadZipEnd(const Source& source);

// Appends the declared members, or those before a fault, and returns the offset
// after the last. `directory` has been validated. Names point into `arena`.
absl::StatusOr<uint64_t> ReadZipCentralHeaders(
    const Source& source, const ZipDirectoryClaim& directory, Arena& arena,
    Budget& budget, LargeVector<ZipMember>& members);

// Where the data starts behind the local header at `header_offset`.
absl::StatusOr<uint64_t> FindZipData(const Source& source,
                                     uint64_t header_offset);

// Reads the records around the members' data, in the file's order, so that
// neighbouring headers share a read. Members are numbered in that order.
class ZipLocalReader {
 public:
  ZipLocalReader(const Source& source, LargeVector<ZipMember>& members,
                 uint64_t directory_offset);

  size_t size() const { return order_.size(); }
  ZipMember& member(size_t index) const { return *order_[index]; }
  uint64_t directory_offset() const { return directory_offset_; }
  // No further than the directory, which is also where member size() starts.
  uint64_t StartOf(size_t index) const;

  // Tells a remote source which records will be read.
  void Prefetch(const Source& source) const;

  // Empty if the header would reach into the directory. The name lasts until
  // the next read.
  absl::StatusOr<std::optional<ZipHeader>> ReadHeader(size_t index);
  // How far the last header was parsed, even if that failed.
  uint64_t header_end() const { return header_end_; }

  // The bytes from `offset` that the member's data descriptor could take up.
  absl::StatusOr<Cursor> ReadDescriptor(size_t index, uint64_t offset);

 private:
  absl::StatusOr<Cursor> CursorAt(uint64_t offset, uint64_t length,
                                  size_t next);

  ReadAhead reader_;
  uint64_t directory_offset_;
  std::vector<ZipMember*> order_;
  uint64_t header_end_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_ZIP_DIRECTORY_H_
