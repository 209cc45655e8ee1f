#include "writers/repository/survey.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/budget.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "check/tracked_files.h"
#include "containers/folder.h"
#include "io/real_path.h"
#include "tensorgate/check.h"
#include "writers/repository/file_names.h"

namespace tensorgate::repository {
namespace {

// Copies what the check says of each file. It reports a blob that a cache has
// under one name in several folders only once.
void AddReports(const Report& report, const std::string& prefix,
                Survey& survey) {
  std::map<std::string, const FileReport*> by_location;
  const FileReport no_model;
  for (const std::string& path : report.skipped)
    by_location[LocationOf(path)] = &no_model;
  for (const FileReport& file : report.files) {
    for (const std::string& part : file.parts)
      by_location.try_emplace(LocationOf(part), &no_model);
    by_location[LocationOf(file.path)] = &file;
  }
  std::map<std::pair<std::string_view, std::string_view>, const FileReport*>
      by_blob;
  std::map<std::string_view, std::string_view> path_at;
  for (const auto& [path, file] : survey) {
    path_at[file.found.location] = path;
    if (const auto known = by_location.find(file.found.location);
        known != by_location.end())
      by_blob[{file.found.real_path, BaseName(path)}] = known->second;
  }
  for (auto& [path, file] : survey) {
    const auto own = by_location.find(file.found.location);
    const FileReport* known =
        own != by_location.end()
            ? own->second
            : by_blob[{file.found.real_path, BaseName(path)}];
    if (known == nullptr) {
      file.found.fault.Update(
          Fault(rules::kFileChanged, "the check did not meet this file"));
      continue;
    }
    file.report = *known;
    for (const std::string& part : known->parts) {
      file.parts.emplace_back(absl::StripPrefix(part, prefix));
      if (const auto found = path_at.find(LocationOf(part));
          found != path_at.end() && found->second != path)
        survey.at(std::string(found->second)).owner = path;
    }
  }
}

// An index may have "model.safetensors" as its one shard, which a loader then
// opens by itself. The check reports it only with that index.
void LendReportsToStandardShards(Survey& survey) {
  for (auto& [path, file] : survey) {
    if (file.owner.empty() || file.report.format != "unknown") continue;
    const std::optional<WeightsName> name = ParseWeightsName(BaseName(path));
    if (!name || !name->is_standard) continue;
    file.report = survey.at(file.owner).report;
  }
}

// git-annex keeps the content of ordinary files in .git/.
bool IsHiddenIn(std::string_view real_folder, std::string_view real_path) {
  return IsBeneath(real_path, real_folder) &&
         absl::ConsumePrefix(&real_path, real_folder) &&
         absl::StrContains(real_path, "/.") &&
         !real_path.starts_with("/.git/annex/objects/");
}

// A pipeline may link one component's folder to another's.
absl::Status AddAliases(const WalkedFolder& walked, const std::string& prefix,
                        const Limits& limits, Survey& survey) {
  Survey added;
  for (const FolderAlias& alias : walked.aliases) {
    const std::string from(absl::StripPrefix(alias.first_path + "/", prefix));
    const std::string to(absl::StripPrefix(alias.path + "/", prefix));
    // A link to a folder above it would never end.
    if (to.starts_with(from)) continue;
    const auto moved = [&](std::string_view path) {
      return absl::StrCat(to, absl::StripPrefix(path, from));
    };
    for (auto file = survey.lower_bound(from);
         file != survey.end() && file->first.starts_with(from); ++file) {
      if (added.size() == limits.max_files)
        return OverLimit(limits, &Limits::max_files, "the linked files");
      SourceFile& copy = added[moved(file->first)] = file->second;
      for (std::string& part : copy.parts) part = moved(part);
      if (!copy.owner.empty()) copy.owner = moved(copy.owner);
    }
  }
  survey.merge(added);
  return absl::OkStatus();
}

}  // namespace

absl::Status SourceFile::Failure() const {
  const Finding* worst = nullptr;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::kError &&
        (worst == nullptr || finding.rule->verdict > worst->rule->verdict))
      worst = &finding;
  }
  if (worst == nullptr) return found.fault;
  return Fault(*worst->rule, worst->message);
}

absl::StatusOr<OpenedFile> SourceFile::Open() const {
  absl::StatusOr<OpenedFile> file = OpenFound(found);
  RETURN_IF_ERROR(Located(found.path, file.status()));
  return file;
}

absl::StatusOr<Survey> SurveyFolder(const std::string& folder,
                                    const OpenOptions& open,
                                    const std::atomic<bool>* cancel) {
  const auto proceed = [&](std::string_view /*location*/) {
    if (cancel == nullptr || !*cancel) return absl::OkStatus();
    return Located(folder, absl::CancelledError("the write was cancelled"));
  };
  const CheckOptions options{.open = open, .exclude = {".*"}, .cancel = cancel};
  const WalkedFolder walked =
      WalkFolder(folder, LinksBeneath(folder, open.roots),
                 {.exclude = options.exclude}, proceed);
  const Report report = Check(folder, options);
  RETURN_IF_ERROR(proceed(folder));
  const std::string prefix = JoinPath(folder, "");
  const std::string real_folder = RealPath(folder).value_or("");
  Survey survey;
  for (const FoundFile& file : walked.files) {
    if (!file.path.starts_with(prefix) || file.path == prefix)
      return Located(folder, file.fault);
    survey[file.path.substr(prefix.size())] = {
        .found = file,
        .leads_to_hidden = IsHiddenIn(real_folder, file.real_path)};
  }
  WithPathCache([&] { AddReports(report, prefix, survey); });
  LendReportsToStandardShards(survey);
  RETURN_IF_ERROR(
      Located(folder, AddAliases(walked, prefix, open.limits, survey)));
  return survey;
}

}  // namespace tensorgate::repository
