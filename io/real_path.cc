#include "io/real_path.h"

#include <unistd.h>

#include <cerrno>
#include <climits>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/opened_file.h"

namespace tensorgate {
namespace {

constexpr size_t kMostLinks = 40;  // As in Linux.

}  // namespace

absl::StatusOr<std::string> RealPath(std::string_view path) {
  if (path.size() >= PATH_MAX) return SystemFault(ENAMETOOLONG, "cannot open");
  char buffer[PATH_MAX];
  std::string pending(path);
  if (!pending.starts_with('/')) {
    if (getcwd(buffer, sizeof buffer) == nullptr)
      return SystemFault(errno, "cannot find the working folder");
    pending = absl::StrCat(buffer, "/", pending);
  }
  std::string real;
  size_t links = 0;
  for (size_t next = 0; next < pending.size();) {
    const size_t end = std::min(pending.find('/', next), pending.size());
    const std::string step = pending.substr(next, end - next);
    next = end + 1;
    if (step == ".." && !real.empty()) real.resize(real.rfind('/'));
    if (step.empty() || step == "." || step == "..") continue;
    std::string candidate = absl::StrCat(real, "/", step);
    const ssize_t length = readlink(candidate.c_str(), buffer, sizeof buffer);
    if (length <= 0) {
      real = std::move(candidate);
      if (real.size() >= PATH_MAX)
        return SystemFault(ENAMETOOLONG, "cannot open");
      continue;
    }
    if (++links > kMostLinks) return SystemFault(ELOOP, "cannot open");
    if (buffer[0] == '/') real.clear();
    pending.replace(0, end, buffer, length);
    next = 0;
  }
  return real.empty() ? "/" : real;
}

std::string LocationOf(std::string_view path) {
  const absl::StatusOr<std::string> folder = RealPath(FolderPrefix(path));
  return folder.ok() ? JoinPath(*folder, BaseName(path)) : std::string(path);
}

std::vector<std::string> LinkChain(const std::string& location) {
  std::vector<std::string> chain = {location};
  char buffer[PATH_MAX];
  while (chain.size() <= kMostLinks) {
    const ssize_t length =
        readlink(chain.back().c_str(), buffer, sizeof buffer);
    if (length <= 0) break;
    const std::string_view target(buffer, length);
    chain.push_back(LocationOf(absl::StrCat(
        target.starts_with('/') ? "" : FolderPrefix(chain.back()), target)));
  }
  return chain;
}

std::string JoinPath(std::string_view folder, std::string_view name) {
  return absl::StrCat(folder,
                      folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

}  // namespace tensorgate
