#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

void PrintFile(const FileReport& file) {
  const Terminal& out = Terminal::Out();
  std::string facts = file.format == "unknown" ? "" : file.format;
  if (!facts.empty() && file.verdict != Verdict::kInvalid)
    absl::StrAppend(&facts, ", ", Count(file.tensor_count, "tensor"));
  if (!file.parts.empty())
    absl::StrAppend(&facts, ", ", Count(file.parts.size() + 1, "file"));
  out.PrintLine(absl::StrCat(
      PadRight(StyledVerdict(out, file.verdict), 10), Escape(file.path),
      facts.empty() ? ""
                    : out.Styled(Style::kDim, absl::StrCat(" (", facts, ")"))));
  for (const Finding& finding : file.findings) PrintFinding(out, "  ", finding);
}

Value ReportJson(const Report& report) {
  Value::List files{};
  for (const FileReport& file : report.files) {
    files.items.emplace_back(Value::Map{{"path", file.path},
                                        {"format", file.format},
                                        {"verdict", Name(file.verdict)},
                                        {"findings", FindingsJson(file)}});
  }
  return Value::Map{{"schema", int64_t{1}}, {"files", std::move(files)}};
}

bool HasWarning(const FileReport& file) {
  return std::ranges::count(file.findings, Severity::kWarning,
                            &Finding::severity) > 0;
}

}  // namespace

int Run(const CheckArguments& arguments) {
  Report report;
  for (const std::string& path : arguments.paths) {
    for (FileReport& file : Check(path, arguments.options).files) {
      if (!arguments.json) PrintFile(file);
      report.files.push_back(std::move(file));
    }
  }
  if (arguments.json) Terminal::Out().PrintLine(ToJson(ReportJson(report), 2));
  if (arguments.strict && std::ranges::any_of(report.files, HasWarning))
    return kBadFile;
  return ExitCode(report.verdict());
}

}  // namespace tensorgate::cli
