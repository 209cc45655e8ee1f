#ifndef TENSORGATE_IO_REAL_PATH_H_
#define TENSORGATE_IO_REAL_PATH_H_

#include <sys/stat.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "io/descriptor.h"

namespace tensorgate {

// During `work`, the functions below look at each folder and link only once.
// Otherwise every file could lead through the same thousands of steps.
void WithPathCache(absl::FunctionRef<void()> work);

// The absolute path, free of links, that `path` leads to. Unlike realpath(3) it
// also says where a dangling link points. An empty path is the working folder.
absl::StatusOr<std::string> RealPath(std::string_view path);

// stat(2) or lstat(2), but for remote files too. These have only a type and a
// size. A failure leaves its cause in errno.
enum class Links : bool { kKeep, kFollow };
bool Stat(const std::string& path, Links links, struct stat& facts);

// `path`, or its real path if the kernel would take long over its links.
std::string QuickSpelling(const std::string& path);

// Opens a folder by its real path, step by step, and fails if a step has
// become a link. A failure leaves its cause in errno.
Descriptor OpenRealFolder(std::string_view real_path);

// The real path of the folder, and then the last step, which may be a link.
// Every spelling of one name gives the same.
std::string LocationOf(std::string_view path);

// A location, and then that of each name that its links lead to.
std::vector<std::string> LinkChain(const std::string& location);

// Without its slash. Empty for a path of one step.
std::string_view ParentFolder(std::string_view path);

// With one slash between them, unless `folder` is empty.
std::string JoinPath(std::string_view folder, std::string_view name);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_REAL_PATH_H_
