#include "base/opened_file.h"

#include "absl/strings/strip.h"

namespace tensorgate {

std::string_view BaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view FolderPrefix(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

bool IsBeneath(std::string_view path, std::string_view folder) {
  folder = absl::StripSuffix(folder, "/");
  return absl::ConsumePrefix(&path, folder) &&
         (path.empty() || path.front() == '/');
}

}  // namespace tensorgate
