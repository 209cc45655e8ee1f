#include "check/remote_state.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "io/real_path.h"
#include "validators/listing.h"

namespace tensorgate {
namespace {

void AddTo(FileReport& file, const Finding& finding) {
  file.findings.push_back(finding);
  if (finding.severity == Severity::kError)
    file.verdict = std::max(file.verdict, finding.rule->verdict);
}

// To a parser, a read that failed can look like a malformed file.
void ExcuseDamageIn(std::string_view path, FileReport& file) {
  file.verdict = Verdict::kOk;
  for (const Finding& finding : std::exchange(file.findings, {})) {
    const std::string place =
        finding.file.empty()
            ? file.path
            : absl::StrCat(FolderPrefix(file.path), finding.file);
    if (finding.rule->verdict != Verdict::kInvalid || place != path)
      AddTo(file, finding);
  }
}

// A failure is left out if the file's report, or its owner's, has that rule.
void AddFailures(std::map<std::string, Finding> failures, Report& report) {
  std::erase_if(report.skipped, [&](const std::string& path) {
    return failures.contains(path);
  });
  const auto take = [&](const std::string& path, FileReport& file) {
    const auto failure = failures.find(path);
    if (failure == failures.end()) return;
    ExcuseDamageIn(path, file);
    if (std::ranges::count(file.findings, failure->second.rule,
                           &Finding::rule) == 0) {
      Finding finding = failure->second;
      if (path != file.path)
        finding.file = absl::StripPrefix(path, FolderPrefix(file.path));
      AddTo(file, finding);
    }
    failures.erase(failure);
  };
  for (FileReport& file : report.files) {
    take(file.path, file);
    for (const std::string& part : file.parts) take(part, file);
  }
  for (const auto& [path, finding] : failures)
    AddTo(report.files.emplace_back(FileReport{.path = path}), finding);
}

template <typename T>
void Append(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

}  // namespace

RemoteState::RemoteState(std::string name, std::shared_ptr<Transport> transport,
                         const RemoteOptions& options)
    : name_(std::move(name)),
      max_entries_(options.max_entries),
      fetcher_(std::make_shared<Fetcher>(std::move(transport),
                                         options.max_kept_bytes,
                                         options.max_scratch_bytes)) {}

absl::Status RemoteState::List() {
  return ResultWithLock(mutex_, [this]() -> absl::Status {
    if (tree_) return absl::OkStatus();
    absl::StatusOr<RemoteListing> listing = fetcher_->transport().List();
    RETURN_IF_ERROR(TransportFault(listing.status(), "cannot list it"));
    listing->root = std::string(absl::StripSuffix(listing->root, "/"));
    listing_findings_ = {};
    RETURN_IF_ERROR(ValidateListing(*listing, max_entries_, listing_findings_));
    tree_.emplace(fetcher_, *std::move(listing));
    return absl::OkStatus();
  });
}

std::string RemoteState::PathOf(std::string_view from_root) const {
  const std::string& root = tree_->listing().root;
  if (!from_root.empty()) return JoinPath(root, from_root);
  return root.empty() ? "." : root;
}

RemoteReport RemoteState::report() {
  RemoteReport report{.path = name_,
                      .bytes_fetched = fetcher_->bytes_fetched(),
                      .requests = fetcher_->requests()};
  WithLock(mutex_, [&] {
    if (!tree_) return;
    report.path = PathOf(tree_->listing().start);
    report.revision = tree_->listing().revision;
    report.bytes_listed = tree_->bytes_listed();
  });
  return report;
}

absl::StatusOr<Model> RemoteState::Open(const OpenOptions& options) {
  RETURN_IF_ERROR(Located(name_, List()));
  RemoteCall call(*tree_);
  absl::StatusOr<Model> model;
  call.Run([&] {
    model = tensorgate::Open(PathOf(tree_->listing().start), options);
  });
  // Whatever else the loader made of it, this is the cause.
  for (const auto& [path, fault] : call.failures())
    return Located(PathOf(path), fault);
  return model;
}

void RemoteState::Check(
    Report& report, absl::FunctionRef<void(const std::string& path)> check) {
  if (const absl::Status listed = List(); !listed.ok()) {
    AddFailures({{name_, ToFinding(listed)}}, report);
    report.remotes.push_back(this->report());
    return;
  }
  const std::string start = PathOf(tree_->listing().start);
  RemoteCall call(*tree_);
  call.Run([&] { check(start); });
  std::map<std::string, Finding> failures;
  for (const auto& [path, fault] : call.failures())
    failures.emplace(PathOf(path), ToFinding(fault));
  AddFailures(std::move(failures), report);
  if (!listing_findings_.list().empty()) {
    FileReport& entry =
        report.files.emplace_back(FileReport{.path = PathOf("")});
    for (const Finding& finding : listing_findings_.list())
      AddTo(entry, finding);
  }
  if (!tree_->listing().is_local) report.remotes.push_back(this->report());
}

OpenOptions ForRemote(OpenOptions options) {
  constexpr unsigned kFilesAtOnce = 4;
  if (options.threads == 0) options.threads = kFilesAtOnce;
  return options;
}

Remote::Remote(std::string name, std::shared_ptr<Transport> transport,
               const RemoteOptions& options)
    : state_(std::make_shared<RemoteState>(std::move(name),
                                           std::move(transport), options)) {}

RemoteReport Remote::report() const { return state_->report(); }

absl::StatusOr<Model> Open(const Remote& remote, const OpenOptions& options) {
  return remote.state().Open(options);
}

Report Check(const Remote& remote, const CheckOptions& options) {
  CheckOptions own = options;
  own.open = ForRemote(options.open);
  Report report;
  remote.state().Check(
      report, [&](const std::string& path) { report = Check(path, own); });
  return report;
}

Report CheckAll(std::span<const std::string> paths,
                std::span<const Remote> remotes, const CheckOptions& options) {
  Report all;
  const auto add = [&](Report report, const std::string& path) {
    // It must not pass because another does.
    if (report.files.empty() && remotes.size() + (paths.empty() ? 0 : 1) > 1) {
      AddTo(report.files.emplace_back(FileReport{.path = path}),
            ToFinding(Fault(rules::kNothingToCheck,
                            "no model was found in this folder")));
    }
    Append(report.files, all.files);
    Append(report.skipped, all.skipped);
    Append(report.other_files, all.other_files);
    Append(report.remotes, all.remotes);
  };
  if (!paths.empty()) add(CheckAll(paths, options), paths.front());
  for (const Remote& remote : remotes) {
    Report report = Check(remote, options);
    add(std::move(report), remote.report().path);
  }
  std::ranges::stable_sort(all.other_files, {}, &OtherFile::path);
  return all;
}

}  // namespace tensorgate
