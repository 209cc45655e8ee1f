#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/json_printer.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "cli/sarif.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr size_t kVerdictColumns = 10;
constexpr Verdict kWorstFirst[] = {Verdict::kUnsafe, Verdict::kInvalid,
                                   Verdict::kUnchecked, Verdict::kOk};

uint64_t CountWarnings(const FileReport& file) {
  return std::ranges::count(file.findings, Severity::kWarning,
                            &Finding::severity);
}

int ExitCodeOf(const FileReport& file, bool strict) {
  return strict && CountWarnings(file) > 0 ? kBadFile : ExitCode(file.verdict);
}

int ExitCodeOf(const Report& report, bool strict) {
  const auto is_bad = [strict](const FileReport& file) {
    return ExitCodeOf(file, strict) == kBadFile;
  };
  return std::ranges::any_of(report.files, is_bad) ? kBadFile
                                                   : ExitCode(report.verdict());
}

// Good news takes no line of its own.
bool IsFact(const Finding& finding) {
  return finding.rule->id == "sha256-verified" ||
         finding.rule->id == "digest-verified";
}

std::string Facts(const FileReport& file) {
  std::vector<std::string> facts;
  if (file.format != "unknown") facts.push_back(file.format);
  if (file.tensor_count > 0 && file.verdict != Verdict::kInvalid)
    facts.push_back(Count(file.tensor_count, "tensor"));
  if (!file.parts.empty())
    facts.push_back(Count(file.parts.size() + 1, "file"));
  for (const Finding& finding : file.findings) {
    if (IsFact(finding)) facts.push_back(finding.message);
  }
  return facts.empty() ? ""
                       : absl::StrCat("(", absl::StrJoin(facts, ", "), ")");
}

void PrintFile(const FileReport& file) {
  const Terminal& out = Terminal::Out();
  std::string line =
      PadRight(StyledVerdict(out, file.verdict), kVerdictColumns) +
      Escape(file.path);
  if (const std::string facts = Facts(file); !facts.empty()) {
    const bool fits =
        !out.interactive() || Columns(line) + 1 + facts.size() <= out.width();
    absl::StrAppend(&line,
                    fits ? " " : "\n" + std::string(kVerdictColumns, ' '),
                    out.Styled(Style::kDim, facts));
  }
  out.PrintLine(line);
  for (const Finding& finding : file.findings) {
    if (!IsFact(finding)) PrintFinding(out, "  ", finding);
  }
}

std::string Summary(const Report& report, bool list_skipped) {
  std::vector<std::string> counts;
  for (const Verdict verdict : kWorstFirst) {
    const uint64_t count =
        std::ranges::count(report.files, verdict, &FileReport::verdict);
    if (count > 0)
      counts.push_back(absl::StrCat(Count(count, ""), " ",
                                    StyledVerdict(Terminal::Out(), verdict)));
  }
  std::string summary = counts.empty()
                            ? "No model found, so nothing was checked"
                            : "Summary: " + absl::StrJoin(counts, ", ");
  uint64_t warnings = 0;
  for (const FileReport& file : report.files) warnings += CountWarnings(file);
  if (warnings > 0) absl::StrAppend(&summary, "; ", Count(warnings, "warning"));
  if (!report.skipped.empty())
    absl::StrAppend(&summary, "; ", Count(report.skipped.size(), "file"),
                    " skipped", list_skipped ? "" : " (--list-skipped)");
  return summary;
}

void PrintText(const Report& report, const CheckArguments& arguments) {
  const Terminal& out = Terminal::Out();
  for (const FileReport& file : report.files) {
    if (!arguments.quiet || ExitCodeOf(file, arguments.strict) != kSuccess)
      PrintFile(file);
  }
  if (arguments.list_skipped) {
    for (const std::string& path : report.skipped)
      out.PrintLine(out.Styled(
          Style::kDim, PadRight("skipped", kVerdictColumns) + Escape(path)));
  }
  if (!arguments.quiet || report.files.empty())
    out.PrintWrapped(Summary(report, arguments.list_skipped), 2);
}

void PrintPaths(std::string_view key, const std::vector<std::string>& paths,
                JsonPrinter& json) {
  json.OpenList(key);
  for (const std::string& path : paths) json.Append(PathText(path));
  json.Close();
}

void PrintReportJson(const Report& report, bool list_skipped) {
  JsonPrinter json;
  json.OpenObject();
  json.Put({{"schema", int64_t{1}}, {"verdict", Name(report.verdict())}});
  json.OpenList("files");
  for (const FileReport& file : report.files) {
    Value::Map path;
    AddPath("path", file.path, path);
    json.OpenObject();
    json.Put(path);
    json.Put({{"format", file.format}, {"verdict", Name(file.verdict)}});
    json.Put("findings", FindingsJson(file));
    if (!file.parts.empty()) PrintPaths("parts", file.parts, json);
    json.Close();
  }
  json.Close();
  json.Put("skipped_count", uint64_t{report.skipped.size()});
  if (list_skipped) PrintPaths("skipped", report.skipped, json);
  json.Close();
}

bool IsCuredByAdmitting(const Finding& finding) {
  const std::string_view id = finding.rule->id;
  return id == "pickle-global" || id == "pickle-misuse" || id == "program-code";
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
    Terminal::Err().PrintLine(Summary(report, /*list_skipped=*/false));
}

}  // namespace

int Run(const CheckArguments& arguments) {
  CheckOptions options = arguments.options;
  for (const std::string& path : arguments.checksum_files) {
    absl::StatusOr<std::vector<Checksum>> checksums = ReadChecksums(path);
    if (!checksums.ok()) return Fail(checksums.status());
    std::ranges::move(*checksums, std::back_inserter(options.checksums));
  }
  ProgressBar bar;
  if (!arguments.quiet) options.progress = bar.AsCallback();
  const Report report = CheckAll(arguments.paths, options);
  bar.Clear();
  const int exit_code = ExitCodeOf(report, arguments.strict);
  if (arguments.sarif) {
    PrintSarif(report, exit_code);
  } else if (arguments.print_globals) {
    PrintGlobals(report);
  } else if (arguments.json) {
    PrintReportJson(report, arguments.list_skipped);
  } else {
    PrintText(report, arguments);
  }
  return exit_code;
}

}  // namespace tensorgate::cli
