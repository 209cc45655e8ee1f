// The lock, our own record of a folder. docs/admission.md defines its format.
#ifndef TENSORGATE_PARSERS_LOCK_LOCK_FILE_H_
#define TENSORGATE_PARSERS_LOCK_LOCK_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/admit.h"
#include "tensorgate/buffer.h"
#include "tensorgate/policy.h"

namespace tensorgate {

struct LockedFile {
  std::string path;
  uint64_t size = 0;
  std::string sha256;
  std::string verdict;
  // Set, in place of the three above, for a second name of a folder: the path
  // under which the folder's files are listed.
  std::string same_as;

  bool operator==(const LockedFile&) const = default;
};

struct LockFile {
  // Of the program that wrote it.
  std::string version;
  Policy policy;
  // Both are sorted by path, and no file is there twice.
  std::vector<Waiver> waivers;
  std::vector<LockedFile> files;
};

// Any fault in `json` is `lock-syntax`.
absl::StatusOr<LockFile> ParseLockFile(ByteSpan json, Budget& budget);

std::string LockFileText(const LockFile& lock);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_LOCK_LOCK_FILE_H_
