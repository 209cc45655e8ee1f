#include <filesystem>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "cli/review.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

std::string Conclusion(const Admission& admission, std::string_view how) {
  if (admission.passed()) {
    return absl::StrCat("Verified ", Count(admission.file_count, "file"),
                        " as ", how);
  }
  std::map<std::string_view, uint64_t> by_rule;
  for (const FileReport& file : admission.report.files) {
    for (const Finding& finding : file.findings) ++by_rule[finding.rule->id];
  }
  if (by_rule.contains("bad-signature"))
    return "Not verified: the signature does not hold";
  std::vector<std::string> counts;
  for (const auto& [rule, what] : {std::pair("file-differs", " changed"),
                                   std::pair("file-added", " added"),
                                   std::pair("file-removed", " removed")}) {
    if (by_rule.contains(rule))
      counts.push_back(Count(by_rule[rule], "file") + what);
  }
  return "Not verified: " + (counts.empty() ? "the check does not pass"
                                            : absl::StrJoin(counts, ", "));
}

bool LiesIn(const std::string& folder, const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path steps = std::filesystem::relative(
      std::filesystem::absolute(path, ignored).parent_path(), folder, ignored);
  return !steps.empty() && *steps.begin() != "..";
}

absl::StatusOr<Admission> Verify(const VerifyArguments& arguments,
                                 const Remote* remote,
                                 const AdmitOptions& options) {
  if (arguments.lock) {
    return remote != nullptr
               ? VerifyLock(*remote, *arguments.lock, options)
               : VerifyLock(arguments.folder, *arguments.lock, options);
  }
  if (remote != nullptr) {
    return absl::InvalidArgumentError(
        Escape(arguments.folder) + ": a signature is verified on a download");
  }
  return VerifySignature(arguments.folder, arguments.signature,
                         arguments.public_key, options);
}

}  // namespace

int Run(const VerifyArguments& arguments, const Inputs& inputs) {
  const std::string& page = arguments.report.html;
  if (!page.empty() && LiesIn(arguments.folder, page)) {
    return Fail(absl::InvalidArgumentError(
        Escape(page) + ": writing the page there would change the folder"));
  }
  ProgressBar bar;
  AdmitOptions options{.policy = arguments.policy,
                       .keep_templates = !page.empty()};
  if (!arguments.report.quiet) options.progress = bar.AsCallback();
  const absl::StatusOr<Admission> admission =
      Verify(arguments, inputs.Find(arguments.folder), options);
  bar.Clear();
  if (!admission.ok()) return Fail(admission.status());
  const Review review{.report = admission->report,
                      .policy = admission->policy,
                      .paths = {&arguments.folder, 1},
                      .conclusion = Conclusion(
                          *admission, arguments.lock ? "locked" : "signed")};
  Print(review, arguments.report);
  return Conclude(review, arguments.report);
}

}  // namespace tensorgate::cli
