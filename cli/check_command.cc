#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "cli/review.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

bool IsCuredByAdmitting(const Finding& finding) {
  constexpr std::string_view kRules[] = {
      "pickle-global",   "pickle-misuse",       "program-code",
      "keras-code",      "keras-custom-object", "tensorflow-operator",
      "coreml-operator", "coreml-custom-class", "openvino-operator"};
  return std::ranges::count(kRules, finding.rule->id) > 0;
}

// Errors that name no global go to standard error, since no list explains them.
void PrintGlobals(const Report& report) {
  std::map<std::string_view, bool> is_dangerous;
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings) {
      const bool dangerous = finding.rule->id == "pickle-dangerous-global";
      if (!finding.globals.empty() &&
          (dangerous || IsCuredByAdmitting(finding))) {
        for (const std::string& name : finding.globals)
          is_dangerous[name] |= dangerous;
      } else if (finding.severity == Severity::kError) {
        PrintFinding(Terminal::Err(), Escape(file.path) + ": ", finding);
      }
    }
  }
  for (const auto& [name, dangerous] : is_dangerous) {
    if (!dangerous && IsListableGlobal(name)) {
      Terminal::Out().PrintLine(name);
    } else {
      Terminal::Out().PrintLine(
          absl::StrCat("# ", Escape(name),
                       dangerous ? " (dangerous)" : " (cannot be listed)"));
    }
  }
  if (report.files.empty())
    Terminal::Err().PrintLine(std::string(kNothingChecked));
}

Value::Map ScopeJson(const CheckOptions& options) {
  const auto list = [](const std::vector<std::string>& texts) {
    return Value::List{{texts.begin(), texts.end()}};
  };
  return {{"quick", options.quick},
          {"include", list(options.include)},
          {"exclude", list(options.exclude)},
          {"checksums", uint64_t{options.checksums.size()}}};
}

}  // namespace

int Run(const CheckArguments& arguments, const Inputs& inputs) {
  CheckOptions options = arguments.options;
  for (const std::string& path : arguments.checksum_files) {
    absl::StatusOr<std::vector<Checksum>> checksums = ReadChecksums(path);
    if (!checksums.ok()) return Fail(checksums.status());
    std::ranges::move(*checksums, std::back_inserter(options.checksums));
  }
  options.keep_templates = !arguments.report.html.empty();
  ProgressBar bar;
  if (!arguments.report.quiet) options.progress = bar.AsCallback();
  std::vector<std::string> paths;
  std::vector<Remote> remotes;
  for (const std::string& path : arguments.paths) {
    const Remote* remote = inputs.Find(path);
    remote != nullptr ? remotes.push_back(*remote) : paths.push_back(path);
  }
  const Report report = CheckAll(paths, remotes, options);
  bar.Clear();
  const Review review{
      .report = report,
      .policy = {options.open, options.values, arguments.strict},
      .paths = arguments.paths,
      .scope = ScopeJson(options)};
  arguments.print_globals ? PrintGlobals(report)
                          : Print(review, arguments.report);
  return Conclude(review, arguments.report);
}

}  // namespace tensorgate::cli
