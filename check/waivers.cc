#include "check/waivers.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/opened_file.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/rules/remote.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// These describe one run and not a file's bytes, so no hash can pin them.
constexpr const Rule* kOfTheRun[] = {
    &rules::kCancelled,     &rules::kFileChanged, &rules::kIoError,
    &rules::kInternalError, &rules::kOutOfMemory, &rules::kFetchFailed,
    &rules::kBadListing};

std::string Normal(std::string_view path) {
  return std::filesystem::path(path).lexically_normal().string();
}

std::string_view PathOf(const FileReport& file, const Inventory& inventory) {
  return absl::StripPrefix(file.path, inventory.prefix);
}

// The waiver that would accept a finding, without a reason. It is for the shard
// or data file that the finding lies in, or else for the model's own file.
std::optional<Waiver> WaiverFor(const FileReport& file, const Finding& finding,
                                const Inventory& inventory) {
  if (finding.severity == Severity::kNote ||
      std::ranges::count(kOfTheRun, finding.rule) > 0)
    return std::nullopt;
  const std::string_view own = PathOf(file, inventory);
  auto found = inventory.files.find(
      Normal(absl::StrCat(FolderPrefix(own), finding.file)));
  if (finding.file.empty() || found == inventory.files.end())
    found = inventory.files.find(own);
  if (found == inventory.files.end() || found->second.digest.empty())
    return std::nullopt;
  return Waiver{.path = found->first,
                .rule = std::string(finding.rule->id),
                .sha256 = found->second.digest};
}

// The user may name the file of the finding, or the model that it is shown
// under, from the folder down or as the report spells it.
bool Names(std::string_view asked, std::string_view path,
           const Inventory& inventory) {
  const std::string normal = Normal(asked);
  return normal == path ||
         (!inventory.files.contains(normal) &&
          (normal == Escape(path) ||
           normal == Normal(absl::StrCat(inventory.prefix, path))));
}

}  // namespace

absl::StatusOr<std::vector<Waiver>> BindWaivers(std::span<const Waiver> asked,
                                                const Inventory& inventory) {
  std::set<Waiver> bound;
  for (const Waiver& wish : asked) {
    bool is_needed = false;
    for (const FileReport& file : inventory.admission.report.files) {
      for (const Finding& finding : file.findings) {
        if (finding.rule->id != wish.rule) continue;
        std::optional<Waiver> waiver = WaiverFor(file, finding, inventory);
        if (!waiver || (!Names(wish.path, waiver->path, inventory) &&
                        !Names(wish.path, PathOf(file, inventory), inventory)))
          continue;
        waiver->reason = wish.reason;
        bound.insert(*std::move(waiver));
        is_needed = true;
      }
    }
    if (!is_needed) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quote(wish.path), " has no finding under the rule ",
                       Quote(wish.rule), " that could be waived"));
    }
  }
  return std::vector(bound.begin(), bound.end());
}

void ApplyWaivers(std::span<const Waiver> waivers, Inventory& inventory) {
  std::map<Waiver, std::string_view> reasons;
  for (const Waiver& waiver : waivers) {
    reasons[{
        .path = waiver.path, .rule = waiver.rule, .sha256 = waiver.sha256}] =
        waiver.reason;
  }
  for (FileReport& file : inventory.admission.report.files) {
    for (Finding& finding : file.findings) {
      const std::optional<Waiver> needed = WaiverFor(file, finding, inventory);
      const auto reason = needed ? reasons.find(*needed) : reasons.end();
      if (reason != reasons.end()) finding.waiver = reason->second;
    }
  }
}

std::vector<Waiver> MissingWaivers(const Inventory& inventory) {
  const Admission& admission = inventory.admission;
  std::set<Waiver> missing;
  for (const FileReport& file : admission.report.files) {
    for (const Finding& finding : file.findings) {
      if (!admission.policy.IsFailure(finding)) continue;
      if (std::optional<Waiver> waiver = WaiverFor(file, finding, inventory))
        missing.insert(*std::move(waiver));
    }
  }
  return {missing.begin(), missing.end()};
}

}  // namespace tensorgate
