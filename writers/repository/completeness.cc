#include "writers/repository/completeness.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "io/real_path.h"
#include "tensorgate/text.h"
#include "writers/conversion.h"
#include "writers/repository/settings.h"

namespace tensorgate::repository {
namespace {

using Folders = std::set<std::string_view>;

absl::Status WhyLeftOut(const Interim& interim, const std::string& path) {
  return Located(JoinPath(interim.folder, path),
                 interim.selection.left_out.at(path));
}

// A variant such as fp16 is optional, but does not stand in for the main
// weights.
absl::Status CheckStandardWeights(const Interim& interim) {
  const auto role_of = [](const Weights& weights) {
    return absl::StrCat(FolderPrefix(weights.path), weights.name.stem);
  };
  std::set<std::string> filled;
  for (const Weights& weights : interim.chosen) {
    filled.insert(role_of(weights));
    if (weights.name.variant.empty())
      filled.insert(role_of(weights) + ".safetensors");
  }
  for (const auto& [output, candidates] : interim.selection.weights) {
    const Weights& first = candidates.front();
    if (first.name.is_standard &&
        !filled.contains(first.name.variant.empty() ? output : role_of(first)))
      return WhyLeftOut(interim, first.path);
  }
  return absl::OkStatus();
}

absl::Status CheckConfigurations(const Interim& interim,
                                 const Folders& with_weights) {
  const bool has_components = interim.survey.contains("modules.json") ||
                              interim.survey.contains("model_index.json");
  for (const auto& [path, why] : interim.selection.left_out) {
    const std::string_view folder = FolderPrefix(path);
    const bool is_read =
        folder.empty() || with_weights.contains(folder) ||
        (has_components && std::ranges::count(folder, '/') == 1);
    if (is_read && IsEssentialName(BaseName(path)))
      return WhyLeftOut(interim, path);
  }
  return absl::OkStatus();
}

absl::Status CheckNamedWeights(const Interim& interim,
                               const Folders& with_weights,
                               const Limits& limits) {
  for (const std::string_view folder : with_weights) {
    const std::string name =
        SettingsIn(folder, interim.survey, limits).weights_file;
    if (name.empty() ||
        std::ranges::count(interim.written, absl::StrCat(folder, name),
                           &FolderConversion::Written::path) > 0)
      continue;
    return Located(
        JoinPath(interim.folder, absl::StrCat(folder, "config.json")),
        absl::FailedPreconditionError(
            absl::StrCat("\"transformers_weights\" names ", Quote(name),
                         ", which the new folder would not have")));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckComplete(const Interim& interim, const Limits& limits,
                           bool may_skip) {
  const auto& weights = interim.selection.weights;
  if (weights.empty()) {
    return Located(interim.folder,
                   absl::NotFoundError(
                       "holds no PyTorch or safetensors weights; a model of "
                       "another format converts to a FILE.safetensors"));
  }
  if (interim.chosen.empty())
    return WhyLeftOut(interim, weights.begin()->second.front().path);
  if (may_skip) return absl::OkStatus();
  Folders with_weights;
  for (const Weights& each : interim.chosen)
    with_weights.insert(FolderPrefix(each.path));
  absl::Status status = CheckStandardWeights(interim);
  status.Update(CheckConfigurations(interim, with_weights));
  status.Update(CheckNamedWeights(interim, with_weights, limits));
  return status.ok() ? status : WithSkipHint(status);
}

}  // namespace tensorgate::repository
