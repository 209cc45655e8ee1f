#include "cli/review.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "tensorgate/atomic_file.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// `check --html a.pt b.pt` is a slip that must not cost a model.
absl::Status CheckMayReplace(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) ||
      std::filesystem::is_empty(path, ignored) || path.ends_with(".html") ||
      path.ends_with(".htm"))
    return absl::OkStatus();
  return absl::AlreadyExistsError(
      Escape(path) + ": exists, and --html replaces only a file named *.html");
}

}  // namespace

int Review::ExitCodeOf(const FileReport& file) const {
  int code = kSuccess;
  for (const Finding& finding : file.findings) {
    if (!policy.IsFailure(finding)) continue;
    if (finding.severity == Severity::kWarning ||
        ExitCode(finding.rule->verdict) == kBadFile)
      return kBadFile;
    code = kTrouble;
  }
  return code;
}

int Review::exit_code() const {
  int worst = report.files.empty() ? kTrouble : kSuccess;
  for (const FileReport& file : report.files) {
    const int code = ExitCodeOf(file);
    if (code == kBadFile) return code;
    worst = std::max(worst, code);
  }
  return worst;
}

Value::Map Review::PolicyInForce() const {
  Value::Map json = PolicyJson(policy);
  const std::vector<std::string>& roots = policy.open.roots;
  json.emplace_back("roots", Value::List{{roots.begin(), roots.end()}});
  json.insert(json.end(), scope.begin(), scope.end());
  return json;
}

void Print(const Review& review, const ReportArguments& arguments) {
  if (arguments.sarif) {
    PrintSarif(review);
  } else if (arguments.json) {
    PrintReportJson(review, arguments.list_skipped);
  } else {
    PrintText(review, arguments);
  }
}

int Conclude(const Review& review, const ReportArguments& arguments) {
  if (arguments.html.empty()) return review.exit_code();
  absl::Status written = CheckMayReplace(arguments.html);
  if (written.ok()) {
    written = WriteAtomically(
        arguments.html, [&](Sink& sink) { return WriteHtml(review, sink); },
        {.cancel = CatchInterrupts()});
  }
  if (written.ok()) return review.exit_code();
  Fail(written);
  return review.exit_code() == kBadFile ? kBadFile : kTrouble;
}

std::string Summary(const Report& report,
                    absl::FunctionRef<std::string(Verdict)> show) {
  std::vector<std::string> counts;
  for (const Verdict verdict : {Verdict::kUnsafe, Verdict::kInvalid,
                                Verdict::kUnchecked, Verdict::kOk}) {
    const uint64_t count =
        std::ranges::count(report.files, verdict, &FileReport::verdict);
    if (count > 0)
      counts.push_back(absl::StrCat(Count(count, ""), " ", show(verdict)));
  }
  std::string summary = counts.empty()
                            ? std::string(kNothingChecked)
                            : "Summary: " + absl::StrJoin(counts, ", ");
  uint64_t warnings = 0;
  uint64_t waived = 0;
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings) {
      if (!finding.waiver.empty()) {
        ++waived;
      } else if (finding.severity == Severity::kWarning) {
        ++warnings;
      }
    }
  }
  if (warnings > 0) absl::StrAppend(&summary, "; ", Count(warnings, "warning"));
  if (waived > 0)
    absl::StrAppend(&summary, "; ", Count(waived, "finding"), " waived");
  if (!report.skipped.empty())
    absl::StrAppend(&summary, "; ", Count(report.skipped.size(), "file"),
                    " skipped");
  return summary;
}

std::string Summary(const RemoteReport& remote) {
  return absl::StrCat(
      Escape(remote.path),
      remote.revision.empty() ? "" : " at commit " + Escape(remote.revision),
      ": fetched ", HumanBytes(remote.bytes_fetched), " of ",
      HumanBytes(remote.bytes_listed), " in ",
      Count(remote.requests, "request"));
}

}  // namespace tensorgate::cli
