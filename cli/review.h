// The result of `check`, `lock` or `verify`, and the forms that it is shown in.
#ifndef TENSORGATE_CLI_REVIEW_H_
#define TENSORGATE_CLI_REVIEW_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/arguments.h"
#include "cli/json_printer.h"
#include "tensorgate/policy.h"
#include "tensorgate/report.h"
#include "tensorgate/sink.h"

namespace tensorgate::cli {

inline constexpr std::string_view kNothingChecked =
    "No model found, so nothing was checked";

struct Review {
  const Report& report;
  Policy policy;
  // As the user gave them.
  std::span<const std::string> paths;
  // What limited the check, beyond the policy.
  Value::Map scope;
  // A last line, safe to print. May be empty.
  std::string conclusion;

  int ExitCodeOf(const FileReport& file) const;
  int exit_code() const;
  Value::Map PolicyInForce() const;
};

// Prints the review on standard output, in the form that was asked for.
void Print(const Review& review, const ReportArguments& arguments);

// Writes the page if one was asked for, and returns the exit code.
int Conclude(const Review& review, const ReportArguments& arguments);

// "Summary: 1 unsafe, 2 ok; 3 warnings".
std::string Summary(const Report& report,
                    absl::FunctionRef<std::string(Verdict)> show);

// "hf://owner/name at commit 607a: fetched 2.8 MiB of 526 MiB in 9 requests".
std::string Summary(const RemoteReport& remote);

// Each form is in the file report_FORM.cc.
void PrintText(const Review& review, const ReportArguments& arguments);
void PrintReportJson(const Review& review, bool list_skipped);
void PrintOtherFiles(const Report& report, JsonPrinter& json);
// Prints nothing if there are none.
void PrintRemotes(const Report& report, JsonPrinter& json);
void PrintSarif(const Review& review);
absl::Status WriteHtml(const Review& review, Sink& sink);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_REVIEW_H_
