#ifndef TENSORGATE_CONTAINERS_TAR_ARCHIVE_H_
#define TENSORGATE_CONTAINERS_TAR_ARCHIVE_H_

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
#include "parsers/tar/walk.h"

namespace tensorgate {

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
  absl::Status List(const Source& source, Arena& arena, Budget& budget,
                    Findings& findings);

  absl::Status status_;
  std::vector<TarMember> members_;
  absl::flat_hash_map<std::string_view, size_t> by_name_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_TAR_ARCHIVE_H_
