#include "check/unrelated_files.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/strip.h"
#include "base/slice.h"
#include "io/real_path.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

std::string_view FolderAbove(std::string_view prefix) {
  return FolderPrefix(absl::StripSuffix(prefix, "/"));
}

bool IsMalformed(const Finding& finding) {
  return finding.rule->verdict == Verdict::kInvalid;
}

}  // namespace

void ExcuseUnrelatedFiles(Listing& listing) {
  absl::flat_hash_set<std::string> of_models;
  for (const Listing::Folder& folder : listing.folders)
    of_models.insert(JoinPath(folder.path, ""));
  for (const Entry& entry : listing.entries) {
    const std::string_view folder = FolderPrefix(entry.file.path);
    const std::string_view name = BaseName(entry.file.path);
    if (name == "tokenizer_config.json" || name.ends_with("model_index.json"))
      of_models.emplace(folder);
    if (entry.state != Entry::State::kSkipped) {
      // An export keeps its weights in a subfolder, such as onnx/.
      of_models.emplace(folder);
      of_models.emplace(FolderAbove(folder));
    }
  }
  for (Entry& entry : listing.entries) {
    const std::string_view folder = FolderPrefix(entry.file.path);
    const bool is_component =
        of_models.contains(FolderAbove(folder)) &&
        !DropPrefix(folder, FolderAbove(folder).size()).starts_with('.');
    if (entry.state != Entry::State::kSkipped || entry.stored ||
        CompanionFormat(entry.file.path).empty() ||
        of_models.contains(folder) || is_component)
      continue;
    FileReport& report = entry.report;
    if (std::erase_if(report.findings, IsMalformed) == 0) continue;
    report.verdict = Verdict::kOk;
    for (const Finding& finding : report.findings) {
      if (finding.severity == Severity::kError)
        report.verdict = std::max(report.verdict, finding.rule->verdict);
    }
  }
}

}  // namespace tensorgate
