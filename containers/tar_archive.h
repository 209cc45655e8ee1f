#ifndef TENSORGATE_CONTAINERS_TAR_ARCHIVE_H_
#define TENSORGATE_CONTAINERS_TAR_ARCHIVE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/region.h"
#include "base/source.h"
#include "containers/container.h"
#include "parsers/tar/walk.h"

namespace tensorgate {

// The files of a TAR archive, as Python's tarfile sees them. HasTarChecksum()
// says whether it would take a file for one.
class TarArchive final : public Container {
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

  std::string_view kind() const override { return "tar"; }
  size_t size() const override { return members_.size(); }
  std::string PathOf(size_t index) const override;
  bool Has(std::string_view name) const override {
    return Find(name) != nullptr;
  }
  const TarArchive* tar() const override { return this; }

 private:
  absl::StatusOr<Member> OpenData(const std::shared_ptr<const Source>& whole,
                                  size_t index) override;
  absl::Status List(const Source& source, Arena& arena, Budget& budget,
                    Findings& findings);

  absl::Status status_;
  std::vector<TarMember> members_;
  absl::flat_hash_map<std::string_view, size_t> by_name_;
};

// Where a member lies, for an archive that is all of `whole`.
Region RegionOf(const Region& whole, const TarMember& member);

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_TAR_ARCHIVE_H_
