#include "containers/folder.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "io/file_source.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "tensorgate/text.h"
#include "validators/containment.h"

namespace tensorgate {
namespace {

std::vector<std::string> RealFolders(std::span<const std::string> folders) {
  std::vector<std::string> real_folders;
  for (const std::string& folder : folders) {
    if (const absl::StatusOr<std::string> real = RealPath(folder); real.ok())
      real_folders.push_back(*real);
  }
  return real_folders;
}

}  // namespace

LinkCheck LinksBeneath(const std::string& folder,
                       std::span<const std::string> roots) {
  std::vector<std::string> allowed = RealFolders(roots);
  if (const absl::StatusOr<std::string> real = RealPath(folder); real.ok())
    allowed.push_back(*real);
  return [allowed = std::move(allowed)](std::string_view target) {
    return CheckLinkTarget(target, allowed);
  };
}

FolderResolver::FolderResolver(const OpenedFile& model,
                               std::span<const std::string> roots)
    : prefix_(FolderPrefix(model.path)), allowed_(RealFolders(roots)) {
  if (const absl::StatusOr<std::string> given = RealPath(prefix_); given.ok()) {
    allowed_.push_back(*given);
    if (IsInNamedRepository(*given + "/")) snapshot_ = *given + "/";
    const std::string_view real_folder = FolderPrefix(model.real_path);
    if (!real_folder.empty() && !IsBeneath(*given, real_folder))
      allowed_.emplace_back(real_folder);
  }
}

absl::StatusOr<OpenedFile> FolderResolver::OpenChecked(
    std::string_view relative_path) const {
  const std::string path = absl::StrCat(prefix_, relative_path);
  const absl::StatusOr<std::string> real = RealPath(path);
  if (!real.ok())
    return Missing(relative_path, absl::StrCat("cannot be reached (",
                                               real.status().message(), ")"));
  if (!IsCacheLink(snapshot_, *real))
    RETURN_IF_ERROR(CheckLinkTarget(*real, allowed_, relative_path));
  absl::StatusOr<OpenedFile> file = OpenRealPath(*real);
  if (file.ok()) {
    file->path = path;
    return file;
  }
  if (RuleOf(file.status()) == &rules::kNotRegularFile)
    return Missing(relative_path, file.status().message());
  // A name too long for the file system is as absent as one that is not there.
  if (absl::IsNotFound(file.status()) ||
      absl::IsInvalidArgument(file.status()) ||
      absl::IsFailedPrecondition(file.status())) {
    return Missing(relative_path);
  }
  return Within(Quote(relative_path), file.status());
}

}  // namespace tensorgate
