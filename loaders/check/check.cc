#include "tensorgate/check.h"

#include "base/fault.h"
#include "io/file_source.h"
#include "io/folder_resolver.h"
#include "loaders/load.h"

namespace tensorgate {

Report Check(const std::string& path, const CheckOptions& options) {
  const absl::StatusOr<OpenedFile> file = OpenFile(path);
  if (!file.ok()) {
    return {{{.path = path,
              .verdict = Verdict::kUnchecked,
              .findings = {ToFinding(file.status())}}}};
  }
  const LoadMode mode{.verify_payloads = !options.quick,
                      .close_siblings = true};
  return {{Load(*file, FolderResolver(*file, options.open.roots), options.open,
                mode)
               .report}};
}

Report CheckAll(std::span<const std::string> paths,
                const CheckOptions& options) {
  Report report;
  for (const std::string& path : paths)
    report.files.push_back(Check(path, options).files.front());
  return report;
}

}  // namespace tensorgate
