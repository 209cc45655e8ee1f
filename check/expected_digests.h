#ifndef TENSORGATE_CHECK_EXPECTED_DIGESTS_H_
#define TENSORGATE_CHECK_EXPECTED_DIGESTS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "check/entry.h"
#include "io/folder_walk.h"
#include "tensorgate/check.h"

namespace tensorgate {

struct ExpectedDigest {
  std::string sha256;  // In lower case.
  // Where the digest comes from, for the message "... but WITNESS says ...".
  std::string_view witness;
};

// What the options and the cache say that each file's SHA-256 should be.
class ExpectedDigests {
 public:
  ExpectedDigests(const CheckOptions& options, const Listing& listing);

  std::vector<ExpectedDigest> Of(const FoundFile& file) const;

  // Whether the checksums have a line for the file.
  bool Lists(const FoundFile& file) const { return !LinesOf(file).empty(); }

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
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_EXPECTED_DIGESTS_H_
