#include "validators/coreml/manifest.h"

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/safetensors.h"
#include "tensorgate/text.h"
#include "validators/containment.h"

namespace tensorgate::coreml {
namespace {

std::string InPackage(const Manifest::Item& item) {
  return absl::StrCat("Data/", item.path);
}

}  // namespace

// ModelPackage joins each path to the folder "Data" unchecked, and an absolute
// one replaces it. It reads the model from there, coremltools copies the
// weights' folder from there, and replacing an item deletes what is there.
void ValidateItemPaths(const Manifest& manifest, Findings& findings) {
  for (const Manifest::Item& item : manifest.items)
    findings.Add(At(CheckRelativePath(item.path), {item.offset}));
}

absl::StatusOr<PackagePaths> FindPackagePaths(const Manifest& manifest) {
  if (manifest.version != "1.0.0") {
    return Fault(rules::kUnsupportedVersion,
                 absl::StrCat("the package is of version ",
                              Quote(manifest.version), ", and not 1.0.0"));
  }
  PackagePaths paths;
  for (const Manifest::Item& item : manifest.items) {
    if (item.identifier == manifest.root_identifier)
      paths.model = InPackage(item);
    // coremltools finds the weights by this name and author.
    if (item.name != "weights" || item.author != "com.apple.CoreML") continue;
    if (paths.weights_folder) {
      return Fault(rules::kDuplicateName, "two items are named \"weights\"",
                   {item.offset});
    }
    paths.weights_folder = InPackage(item);
  }
  if (!paths.model.empty()) return paths;
  return Fault(rules::kJsonSchema,
               absl::StrCat("the root model ", Quote(manifest.root_identifier),
                            " is not among the items"));
}

}  // namespace tensorgate::coreml
