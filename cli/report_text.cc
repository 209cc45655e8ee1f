#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/cache_names.h"
#include "cli/output.h"
#include "cli/review.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr size_t kVerdictColumns = 10;

// Good news takes no line of its own.
bool IsFact(const Finding& finding) {
  return finding.rule->id == "sha256-verified" ||
         finding.rule->id == "digest-verified";
}

// A pipe keeps the path, which a program may want to open.
std::string ShownPath(const std::string& path, const Review& review) {
  return Escape(Terminal::Out().interactive() ? ShortPath(path, review.paths)
                                              : path);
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
  if (const std::optional<CacheName> cached = FindCacheName(file.path);
      cached && !Terminal::Out().interactive())
    facts.push_back(
        Escape(absl::StrCat(cached->repository, "@", cached->revision)));
  return facts.empty() ? ""
                       : absl::StrCat("(", absl::StrJoin(facts, ", "), ")");
}

void PrintFile(const FileReport& file, const Review& review) {
  const Terminal& out = Terminal::Out();
  std::string line =
      PadRight(StyledVerdict(out, file.verdict), kVerdictColumns) +
      ShownPath(file.path, review);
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

}  // namespace

void PrintText(const Review& review, const ReportArguments& arguments) {
  const Terminal& out = Terminal::Out();
  const Report& report = review.report;
  for (const FileReport& file : report.files) {
    if (!arguments.quiet || review.ExitCodeOf(file) != kSuccess)
      PrintFile(file, review);
  }
  if (arguments.list_skipped) {
    for (const std::string& path : report.skipped)
      out.PrintLine(out.Styled(
          Style::kDim,
          PadRight("skipped", kVerdictColumns) + ShownPath(path, review)));
  }
  if (arguments.quiet && !report.files.empty()) return;
  for (const RemoteReport& remote : report.remotes)
    out.PrintWrapped(Summary(remote), 2);
  const std::string summary = Summary(
      report, [&out](Verdict verdict) { return StyledVerdict(out, verdict); });
  const bool hint = !report.skipped.empty() && !arguments.list_skipped;
  out.PrintWrapped(summary + (hint ? " (--list-skipped)" : ""), 2);
  if (!review.conclusion.empty()) out.PrintWrapped(review.conclusion, 2);
}

}  // namespace tensorgate::cli
