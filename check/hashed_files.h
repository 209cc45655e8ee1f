#ifndef TENSORGATE_CHECK_HASHED_FILES_H_
#define TENSORGATE_CHECK_HASHED_FILES_H_

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "check/entry.h"
#include "check/tracked_files.h"
#include "tensorgate/report.h"
#include "validators/checksum.h"

namespace tensorgate {

struct HashedFile {
  const FoundFile* file;
  // All that any name of the file calls for.
  std::set<Hash> kinds;
  // Of the bytes that were hashed.
  uint64_t size = 0;
  absl::StatusOr<Digests> digests = Digests();
};

// The digests of a check's files. Each is hashed once, under all its names.
class HashedFiles {
 public:
  explicit HashedFiles(FileShares& shares) : shares_(shares) {}

  FileHistory& history() { return shares_.history(); }

  // `file` must outlive this. The result has its digests after Compute().
  const HashedFile& Request(const FoundFile& file, const std::set<Hash>& kinds);
  void Compute(const Limits& limits, unsigned threads);
  // Null if it was not requested.
  const HashedFile* Find(const FoundFile& file) const;

  // Puts sizes and digests into a report of these entries.
  void AddTo(Report& report, std::span<const Entry> entries) const;

 private:
  FileShares& shares_;
  std::map<std::string_view, HashedFile> files_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_HASHED_FILES_H_
