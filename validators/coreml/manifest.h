#ifndef TENSORGATE_VALIDATORS_COREML_MANIFEST_H_
#define TENSORGATE_VALIDATORS_COREML_MANIFEST_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/findings.h"
#include "parsers/coreml/manifest.h"

namespace tensorgate::coreml {

// The items that loaders open, relative to the package's folder.
struct PackagePaths {
  std::string model;
  std::optional<std::string> weights_folder;
};

// Reports each item whose path leaves the package. An item need not exist: it
// may be an empty folder, which Git and archives drop.
void ValidateItemPaths(const Manifest& manifest, Findings& findings);

absl::StatusOr<PackagePaths> FindPackagePaths(const Manifest& manifest);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_VALIDATORS_COREML_MANIFEST_H_
