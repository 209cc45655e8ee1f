#include "writers/repository/selection.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "validators/companion.h"

namespace tensorgate::repository {
namespace {

bool IsCode(std::string_view format) {
  return format == "python" || format == "native" || format == "script";
}

// Other formats name and lay out their tensors for other frameworks.
bool HoldsStateDict(std::string_view format) {
  return format.starts_with("pytorch") || format == "pickle" ||
         format == "safetensors";
}

bool IsNamedLikeShard(std::string_view name) {
  return absl::StrContains(name, "-of-0");
}

// For a file that is not taken as weights. Success if it is copied.
absl::Status WhyNotCopied(const std::string& path, const SourceFile& file) {
  const std::string_view format = file.report.format;
  if (IsCode(format) || IsCode(CompanionFormat(path))) return NotWanted("code");
  if (IsTrainingState(BaseName(path))) return NotWanted("a trainer's state");
  RETURN_IF_ERROR(file.Failure());
  if (!IsNoModel(format)) {
    if (!HoldsStateDict(format))
      return NotWanted(absl::StrCat(format, ", not PyTorch weights"));
    if (IsNamedLikeShard(BaseName(path)))
      return NotWanted("a shard that no index names");
    return NotWanted(file.report.tensor_count == 0
                         ? "holds no tensors"
                         : "not named like PyTorch weights");
  }
  if (!IsCopiedName(path))
    return NotWanted("no configuration, tokenizer or text");
  if (file.leads_to_hidden) return NotWanted("a link to a hidden file");
  // The check passes over a pipe, or a link that leads nowhere.
  return file.Open().status();
}

std::optional<WeightsName> AsWeights(const std::string& path,
                                     const SourceFile& file) {
  const std::string_view base = BaseName(path);
  if (IsTrainingState(base) || IsNamedLikeShard(base)) return std::nullopt;
  std::optional<WeightsName> name = ParseWeightsName(base);
  // A loader needs a standard file, so it must not be passed over if it fails.
  if (name && !name->is_standard &&
      (!HoldsStateDict(file.report.format) || file.report.tensor_count == 0))
    return std::nullopt;
  return name;
}

}  // namespace

bool IsNoModel(std::string_view format) {
  return format == "unknown" || format == "config" || format == "tokenizer" ||
         format == "template";
}

absl::Status NotWanted(std::string_view why) {
  return absl::FailedPreconditionError(why);
}

absl::Status CheckUsable(const SourceFile& weights, bool skip_unreadable) {
  const FileReport& report = weights.report;
  for (const Finding& finding : report.findings) {
    const Rule& rule = *finding.rule;
    // A loader would take the later of the two, and we the earlier.
    if (&rule == &rules::kNameCollision && !report.parts.empty() &&
        !skip_unreadable)
      return Fault(rule, finding.message, {finding.offset, finding.tensor});
    if (finding.severity != Severity::kError) continue;
    const bool is_skipped =
        skip_unreadable && rule.verdict == Verdict::kUnchecked;
    if (rule.refuses_model || (MayHideTensors(rule) && !is_skipped))
      return Fault(rule, finding.message, {finding.offset, finding.tensor});
  }
  RETURN_IF_ERROR(weights.found.fault);
  if (HoldsStateDict(report.format) && report.tensor_count > 0)
    return absl::OkStatus();
  return NotWanted("holds no PyTorch weights");
}

Selection Select(const Survey& survey) {
  Selection selection;
  for (const auto& [path, file] : survey) {
    if (!file.found.selected) {
      selection.left_out[path] = NotWanted("hidden");
      continue;
    }
    const std::optional<WeightsName> name = AsWeights(path, file);
    // Another model must not take a loader's own files away by naming them.
    if (!file.owner.empty() && !(name && name->is_standard) &&
        !IsEssentialName(BaseName(path)))
      continue;
    if (name) {
      selection.weights[absl::StrCat(FolderPrefix(path), name->File())]
          .push_back({path, *name});
    } else if (absl::Status why = WhyNotCopied(path, file); !why.ok()) {
      selection.left_out[path] = std::move(why);
    } else {
      selection.copies.push_back(path);
    }
  }
  for (auto& [output, candidates] : selection.weights) {
    std::ranges::stable_sort(candidates, {},
                             [](const Weights& w) { return w.name.rank; });
  }
  return selection;
}

}  // namespace tensorgate::repository
