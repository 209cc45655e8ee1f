#ifndef TENSORGATE_LOADERS_ARCHIVE_TAR_ARCHIVE_H_
#define TENSORGATE_LOADERS_ARCHIVE_TAR_ARCHIVE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/source.h"
#include "parsers/tar/header.h"

namespace tensorgate {

// A regular file. Its bytes lie in the archive as they are, and in full.
struct TarMember {
  // After PAX and GNU overrides, and without a leading "./".
  std::string_view name;
  uint64_t header_offset = 0;
  uint64_t data_offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return data_offset + size; }
};

// The files of a TAR archive, as Python's tarfile sees them. HasTarChecksum()
// says whether it would take a file for one.
class TarArchive {
 public:
  // Every fault goes to `findings`. The members before one that stops the
  // listing are kept, so that a damaged file's pickles are still scanned. Names
  // point into `arena`.
  static TarArchive Open(const Source& source, Arena& arena, Budget& budget,
                         Findings& findings);

  // The fault that stopped the listing, if one did.
  const absl::Status& status() const { return status_; }

  // In the file's order. Folders are left out, and links are findings.
  std::span<const TarMember> members() const { return members_; }

  // The last member of that name, or null.
  const TarMember* Find(std::string_view name) const;

 private:
  class Walk;

  absl::Status status_;
  std::vector<TarMember> members_;
  absl::flat_hash_map<std::string_view, size_t> by_name_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ARCHIVE_TAR_ARCHIVE_H_
