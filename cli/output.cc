#include "cli/output.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments.h"
#include "cli/json_printer.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {

int ExitCode(Verdict verdict) {
  if (verdict == Verdict::kOk) return kSuccess;
  return verdict == Verdict::kUnchecked ? kTrouble : kBadFile;
}

int ExitCode(const absl::Status& failure) {
  const Rule* rule = RuleOf(failure);
  return rule != nullptr && ExitCode(rule->verdict) == kBadFile ? kBadFile
                                                                : kTrouble;
}

absl::Status WithFolderHint(const absl::Status& failure,
                            std::string_view hint) {
  if (RuleOf(failure) != FindRule("not-regular-file") ||
      !absl::StrContains(failure.message(), ": is a folder"))
    return failure;
  return {failure.code(), absl::StrCat(failure.message(), "; ", hint)};
}

int Fail(const absl::Status& status) {
  const Terminal& err = Terminal::Err();
  err.PrintWrapped(
      absl::StrCat(err.Styled(Style::kRed, "error:"), " ", status.message()),
      2);
  return ExitCode(status);
}

std::string StyledVerdict(const Terminal& terminal, Verdict verdict) {
  constexpr Style kByExitCode[] = {Style::kGreen, Style::kRed, Style::kYellow};
  return terminal.Styled(kByExitCode[ExitCode(verdict)], Name(verdict));
}

size_t PrintFinding(const Terminal& terminal, std::string_view prefix,
                    const Finding& finding, ErrorLabel errors) {
  constexpr Style kBySeverity[] = {Style::kDim, Style::kYellow, Style::kRed};
  if (!finding.waiver.empty()) {
    return terminal.PrintWrapped(
        absl::StrCat(prefix, terminal.Styled(Style::kYellow, "waived:"), " ",
                     Describe(finding), " because ", Quote(finding.waiver)),
        4);
  }
  const bool by_verdict =
      errors == ErrorLabel::kVerdict && finding.severity == Severity::kError;
  const std::string label =
      terminal.Styled(kBySeverity[static_cast<int>(finding.severity)],
                      absl::StrCat(by_verdict ? Name(finding.rule->verdict)
                                              : Name(finding.severity),
                                   ":"));
  return terminal.PrintWrapped(
      absl::StrCat(prefix, label, " ", Describe(finding)), 4);
}

void PrintFindings(std::string_view prefix, const FileReport& report) {
  for (const Finding& finding : report.findings)
    PrintFinding(Terminal::Err(), prefix, finding, ErrorLabel::kVerdict);
}

Value::List GlobalsJson(const Finding& finding) {
  return {{finding.globals.begin(), finding.globals.end()}};
}

Value::List FindingsJson(const FileReport& report) {
  Value::List list{};
  for (const Finding& finding : report.findings) {
    Value::Map json = {{"rule", finding.rule->id},
                       {"severity", Name(finding.severity)},
                       {"message", finding.message}};
    if (finding.offset) json.emplace_back("offset", *finding.offset);
    if (finding.tensor) json.emplace_back("tensor", *finding.tensor);
    if (!finding.file.empty()) AddPath("file", finding.file, json);
    if (!finding.member.empty()) json.emplace_back("member", finding.member);
    if (finding.count > 1) json.emplace_back("count", finding.count);
    if (!finding.globals.empty())
      json.emplace_back("globals", GlobalsJson(finding));
    if (!finding.waiver.empty()) json.emplace_back("waiver", finding.waiver);
    list.items.emplace_back(std::move(json));
  }
  return list;
}

}  // namespace tensorgate::cli
