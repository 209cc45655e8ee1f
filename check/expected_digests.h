#ifndef TENSORGATE_CHECK_EXPECTED_DIGESTS_H_
#define TENSORGATE_CHECK_EXPECTED_DIGESTS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "check/digests_at_hand.h"
#include "check/entry.h"
#include "io/folder_walk.h"
#include "tensorgate/check.h"

namespace tensorgate {

// What the options and the folder say that each file's digests should be.
class ExpectedDigests {
 public:
  ExpectedDigests(const CheckOptions& options, const Listing& listing);

  // For one thread at a time.
  std::vector<ExpectedDigest> Of(const FoundFile& file) const;

  // Whether the checksums have a line for the file.
  bool Lists(const FoundFile& file) const { return !LinesOf(file).empty(); }

  // The same, but a line for the target of a link counts only in a cache. A
  // link can give a listed file a name that means something else to loaders.
  bool ListsByName(const FoundFile& file) const;

  // The paths of the files that the checksums name and the folders lack.
  const std::vector<std::string>& missing() const { return missing_; }

  // A file that the checksums name, and that lies in a folder of the check.
  struct Present {
    std::string folder;
    std::string path;
    std::string location;
  };
  // Those that `exclude` keeps out are among them.
  const std::vector<Present>& present() const { return present_; }

 private:
  // The lines that name one file. If they reach it from several base folders,
  // only those from the likeliest are kept.
  struct Lines {
    size_t base;
    std::vector<const Checksum*> checksums;
  };

  void AssignToFile(const Checksum& checksum,
                    std::span<const std::string> bases, const Listing& listing);
  std::span<const Checksum* const> LinesOf(const FoundFile& file) const;

  const CheckOptions& options_;
  absl::flat_hash_map<std::string, Lines> by_location_;
  std::vector<std::string> missing_;
  std::vector<Present> present_;
  mutable DownloadRecords records_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_EXPECTED_DIGESTS_H_
