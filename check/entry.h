#ifndef TENSORGATE_CHECK_ENTRY_H_
#define TENSORGATE_CHECK_ENTRY_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/findings.h"
#include "io/folder_walk.h"
#include "loaders/format.h"
#include "tensorgate/check.h"

namespace tensorgate {

// The file names of a model's blobs, by the paths that they are unpacked to.
using BlobNames = std::map<std::string, std::string, std::less<>>;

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

  // What the manifests of a store say of a file in it.
  struct Stored {
    // It must not be skipped as no model.
    bool holds_weights = false;
    // It is an archive that is unpacked into one folder with others.
    bool shares_folder = false;
    // Where it is unpacked to, if a manifest says, and the rest of that model.
    std::string path;
    std::shared_ptr<const BlobNames> siblings;
    // The same for its other places, in this model or another.
    std::vector<std::pair<std::string, std::shared_ptr<const BlobNames>>>
        others;
    // Those of its paths that validators/companion.h knows.
    std::set<std::string> companion_paths;
    // The same where it is called an archive, which a client may not heed.
    std::set<std::string> packed_companion_paths;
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
  // It is hashed for a lock or a signature; see inventory.h.
  bool inventoried = false;
  // Empty unless it is a manifest or a blob that one names.
  std::optional<Stored> stored;

  // Its path, but for a blob with the name that loaders will see.
  std::string PathForLoaders() const;
  // Whether loaders read it along with a model, going by its name or place.
  bool IsReadWithModel() const;
  Outcome outcome() const { return {report, format, holds_no_model}; }
  Parts part_kind() const {
    return format != nullptr ? format->parts : Parts::kNone;
  }
  void Add(const Findings& findings);
  void Add(const absl::Status& fault);
};

// The model that names each part, by the part's location.
using Owners = absl::flat_hash_map<std::string_view, const Entry*>;

// The entries of a check in the order of the report, each name once.
struct Listing {
  struct Folder {
    std::string path;
    // The entries beneath it.
    std::vector<size_t> entries;
    std::vector<FolderAlias> aliases;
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
