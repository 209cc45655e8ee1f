#ifndef TENSORGATE_IO_FOLDER_WALK_H_
#define TENSORGATE_IO_FOLDER_WALK_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tensorgate {

// A name that a walk met, or that a user or a model gave.
struct FoundFile {
  // As the user would name it.
  std::string path;
  // LocationOf(path): the same for every spelling of this name.
  std::string location;
  // Where its links lead.
  std::string real_path;
  uint64_t size = 0;
  // Why it must not or cannot be opened. A folder that cannot be listed is
  // found as a file with a fault.
  absl::Status fault;
  // Whether the globs let it through. A folder that they keep out is found as
  // one file, with a slash at its end.
  bool selected = true;
  // Whether the user named it.
  bool named = false;
};

// `*` and `?` match slashes too.
struct Globs {
  std::span<const std::string> include;
  std::span<const std::string> exclude;

  // For a path from the walked folder down.
  bool Excludes(std::string_view relative_path) const;
  bool Selects(std::string_view relative_path) const;
};

// Fails if a link must not lead to this real path.
using LinkCheck = std::function<absl::Status(std::string_view target)>;

// Is asked before each name is looked at, with its location.
using Proceed = absl::FunctionRef<absl::Status(std::string_view location)>;

// A second name of a folder, whose files the walk found under the first.
struct FolderAlias {
  std::string path;
  std::string first_path;
};

struct WalkedFolder {
  // Everything but folders, sorted by path.
  std::vector<FoundFile> files;
  std::vector<FolderAlias> aliases;
};

bool IsFolder(const std::string& path);

// Whether anything has this name, be it a dangling link.
bool Exists(const std::string& path);

// A file that the user named, wherever its links lead.
FoundFile FindFile(const std::string& path);

// One file beneath `folder`, as WalkFolder() would find it.
FoundFile FindInFolder(const std::string& folder, const LinkCheck& check_link,
                       const std::string& path);

// Walks with one descriptor open at a time and no file opened. A link that
// fails `check_link` has that fault, unless it leads to the blobs of its cache
// repository. No folder is listed twice. Once `proceed` fails, the folders that
// are left have its fault.
WalkedFolder WalkFolder(const std::string& folder, const LinkCheck& check_link,
                        const Globs& globs, Proceed proceed);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_FOLDER_WALK_H_
