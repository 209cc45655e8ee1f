#include "base/resolver.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Empty if the path is harmless.
std::string_view Objection(std::string_view path) {
  if (path.starts_with('/'))
    return "is absolute; name the file relative to the model's folder";
  if (absl::StrContains(path, '\0')) return "holds a NUL byte";
  if (absl::StrContains(path, '\\'))
    return "holds a backslash, which separates folders on Windows";
  if (path.size() >= 2 && absl::ascii_isalpha(path[0]) && path[1] == ':') {
    return "starts with a drive letter, which is absolute on Windows";
  }
  for (const std::string_view step : absl::StrSplit(path, '/')) {
    if (step == "..")
      return "has a \"..\" step, which can leave the model's folder";
    if (step.starts_with('.') && step != ".") return "has a hidden step";
  }
  return "";
}

}  // namespace

absl::Status CheckRelativePath(std::string_view path) {
  const std::string_view objection = Objection(path);
  if (objection.empty()) return absl::OkStatus();
  return Fault(rules::kUnsafePath,
               absl::StrCat("the path ", Quote(path), " ", objection));
}

std::string_view BaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view FolderPrefix(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

absl::StatusOr<OpenedFile> Resolver::Open(
    std::string_view relative_path) const {
  RETURN_IF_ERROR(CheckRelativePath(relative_path));
  if (relative_path.empty()) return Missing(relative_path, "has an empty name");
  return OpenChecked(relative_path);
}

absl::Status Resolver::Missing(std::string_view relative_path,
                               std::string_view why) {
  return Fault(rules::kMissingFile,
               absl::StrCat("the file ", Quote(relative_path), " ", why));
}

absl::StatusOr<OpenedFile> MemoryResolver::OpenChecked(
    std::string_view relative_path) const {
  const auto found = files_.find(relative_path);
  if (found == files_.end()) return Missing(relative_path);
  return OpenedFile{.path = found->first, .source = found->second};
}

}  // namespace tensorgate
