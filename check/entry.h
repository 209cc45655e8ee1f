#ifndef TENSORGATE_CHECK_ENTRY_H_
#define TENSORGATE_CHECK_ENTRY_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/findings.h"
#include "check/meter.h"
#include "io/folder_walk.h"
#include "loaders/format.h"
#include "tensorgate/check.h"

namespace tensorgate {

// One file of a check, and what has become of it.
struct Entry {
  enum class State {
    kPending,
    kChecked,  // It is a model or stands in the place of one.
    kSkipped,  // It is reported only if it has findings all the same.
    kCovered,  // It is checked with another entry: as its part, or under
               // another name.
  };

  FoundFile file;
  State state = State::kPending;
  FileReport report;
  // Null until it is loaded, and if it is of no known format.
  const Format* format = nullptr;
  // As in Outcome.
  bool holds_no_model = false;
  // The files that its loader opened.
  std::vector<FoundFile> parts;
  bool names_files = false;
  // It is kept out of the check, but the checksums list it.
  bool only_hashed = false;

  Outcome outcome() const { return {report, format, holds_no_model}; }
  Parts part_kind() const {
    return format != nullptr ? format->parts : Parts::kNone;
  }
  void Add(const Findings& findings);
  void Add(const absl::Status& fault);
};

// The entries of a check in the order of the report, each name once.
struct Listing {
  struct Folder {
    std::string path;
    // The entries beneath it.
    std::vector<size_t> entries;
  };

  std::vector<Entry> entries;
  std::vector<Folder> folders;
};

// Walks the folders among `paths`, and settles what takes no reading: files
// that the globs keep out, the bookkeeping of Git and of caches, and blobs with
// a link.
Listing ListEntries(std::span<const std::string> paths,
                    const CheckOptions& options, const Meter& meter);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_ENTRY_H_
