#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "cli/review.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// People paste this into a shell, and a stranger chose the file's name.
std::string ForShell(std::string_view word) {
  if (std::ranges::all_of(word, [](char c) {
        return absl::ascii_isalnum(c) || absl::StrContains("/._-:", c);
      }))
    return std::string(word);
  return absl::StrCat("'", absl::StrReplaceAll(Escape(word), {{"'", "'\\''"}}),
                      "'");
}

void SuggestWaivers(const Admission& admission) {
  const Terminal& out = Terminal::Out();
  if (admission.waivable.empty()) return;
  out.PrintWrapped(
      "To accept a failure that you have reviewed, give --reason TEXT and:", 2);
  for (const Waiver& waiver : admission.waivable) {
    out.PrintLine("  --waive " +
                  ForShell(absl::StrCat(waiver.path, ":", waiver.rule)));
  }
}

}  // namespace

int Run(const LockArguments& arguments, const Inputs& inputs) {
  const ReportArguments& shown = arguments.report;
  ProgressBar bar;
  AdmitOptions options{.policy = arguments.policy, .cancel = CatchInterrupts()};
  if (!shown.quiet) options.progress = bar.AsCallback();
  const auto lock = [&](const auto& folder) {
    return LockFolder(folder, arguments.output, arguments.waivers, options);
  };
  const Remote* remote = inputs.Find(arguments.folder);
  const absl::StatusOr<Admission> admission =
      remote != nullptr ? lock(*remote) : lock(arguments.folder);
  bar.Clear();
  EndIfInterrupted();
  if (!admission.ok()) return Fail(admission.status());
  const Review review{
      .report = admission->report,
      .policy = admission->policy,
      .paths = {&arguments.folder, 1},
      .conclusion =
          admission->passed()
              ? absl::StrCat("Locked ", Count(admission->file_count, "file"),
                             " in ", Escape(arguments.output))
              : "No lock was written."};
  Print(review, shown);
  if (!shown.json && !shown.sarif && !shown.quiet) SuggestWaivers(*admission);
  return review.exit_code();
}

}  // namespace tensorgate::cli
