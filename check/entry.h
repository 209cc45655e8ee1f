#ifndef TENSORGATE_CHECK_ENTRY_H_
#define TENSORGATE_CHECK_ENTRY_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/findings.h"
#include "io/folder_walk.h"
#include "loaders/format.h"
#include "tensorgate/check.h"

namespace tensorgate {

// One file of a check, and what has become of it. The top of check.cc shows how
// the passes change its state.
struct Entry {
  enum class State {
    kPending,
    kChecked,  // It is reported as a model, even if it failed to load.
    kSkipped,  // It is excluded or no model, and is reported only if it
               // has findings.
    kCovered,  // It is checked with another entry: as its part, or under
               // another name.
  };

  FoundFile file;
  State state = State::kPending;
  FileReport report;
  // Null until it is loaded, and if it is of no known format.
  const Format* format = nullptr;
  // Copied from the loader's result; see Outcome.
  bool holds_no_model = false;
  // The files that its loader opened.
  std::vector<FoundFile> parts;
  // Whether its loader asked for any other file, even one that is missing.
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

// Walks the folders among `paths`. It also sets the state of the files that
// need no reading: those that the globs exclude, the bookkeeping of Git and of
// caches, and cache blobs that are checked through a link.
Listing ListEntries(std::span<const std::string> paths,
                    const CheckOptions& options);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_ENTRY_H_
