#include "io/folder_resolver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "io/file_source.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "tensorgate/text.h"

namespace tensorgate {

FolderResolver::FolderResolver(const OpenedFile& model,
                               std::span<const std::string> roots)
    : prefix_(FolderPrefix(model.path)) {
  if (const absl::StatusOr<std::string> given = RealPath(prefix_); given.ok()) {
    allowed_.push_back(*given);
    if (IsInNamedRepository(*given + "/")) snapshot_ = *given + "/";
    const std::string_view real_folder = FolderPrefix(model.real_path);
    if (!real_folder.empty() && !IsBeneath(*given, real_folder))
      allowed_.emplace_back(real_folder);
  }
  for (const std::string& root : roots) {
    if (const absl::StatusOr<std::string> real = RealPath(root); real.ok())
      allowed_.push_back(*real);
  }
}

absl::StatusOr<OpenedFile> FolderResolver::OpenChecked(
    std::string_view relative_path) const {
  const std::string path = absl::StrCat(prefix_, relative_path);
  const absl::StatusOr<std::string> real = RealPath(path);
  if (!real.ok())
    return Missing(relative_path, absl::StrCat("cannot be reached (",
                                               real.status().message(), ")"));
  if (!IsCacheLink(snapshot_, *real) &&
      std::ranges::none_of(allowed_, [&](const std::string& folder) {
        return IsBeneath(*real, folder);
      })) {
    return Fault(rules::kLinkEscapes,
                 absl::StrCat("a symbolic link leads ", Quote(relative_path),
                              " out of the model's folder, to ", Quote(*real)));
  }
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
