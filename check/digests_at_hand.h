// The digests that need no flag, because the program that downloaded a file
// left them in a blob's name or in a record beside it. They lie in the folder
// that is checked, so they can add findings but never vouch for a file.
#ifndef TENSORGATE_CHECK_DIGESTS_AT_HAND_H_
#define TENSORGATE_CHECK_DIGESTS_AT_HAND_H_

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "io/folder_walk.h"
#include "validators/checksum.h"

namespace tensorgate {

struct ExpectedDigest {
  std::string hex;  // In lower case.
  // Where the digest comes from, for the message "... but WITNESS says ...".
  std::string_view witness;
  Hash kind = Hash::kSha256;
  // The file was written after the digest was recorded, so a difference may be
  // the user's own edit.
  bool outdated = false;
};

// What must be computed to compare a file with `expected`.
std::set<Hash> KindsFor(std::span<const ExpectedDigest> expected);

// The digest in a path like Ollama's blobs/sha256-HEX or OCI's
// blobs/sha256/HEX.
std::optional<ExpectedDigest> DigestInStorePath(std::string_view path);

// The digests that name the file, or a blob that it links to.
std::vector<ExpectedDigest> DigestsInNames(const FoundFile& file);

// Those that the listing of a remote place gives. Empty for a file on disk.
std::vector<ExpectedDigest> DigestsInListing(std::string_view real_path);

// Finds the records of `hf download --local-dir`. For one thread at a time.
class DownloadRecords {
 public:
  std::vector<ExpectedDigest> Of(const FoundFile& file);

 private:
  // The destinations of downloads at or above `folder`, which ends in a slash.
  const std::vector<size_t>& DestinationsOf(std::string_view folder);

  // A destination is held as the length of its path.
  absl::node_hash_map<std::string, std::vector<size_t>> destinations_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_DIGESTS_AT_HAND_H_
