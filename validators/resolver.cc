#include "validators/resolver.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/containment.h"

namespace tensorgate {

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
