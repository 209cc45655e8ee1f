#include "tensorgate/report.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tensorgate/text.h"

namespace tensorgate {

std::string_view Name(Verdict verdict) {
  switch (verdict) {
    case Verdict::kOk:
      return "ok";
    case Verdict::kInvalid:
      return "invalid";
    case Verdict::kUnsafe:
      return "unsafe";
    case Verdict::kUnchecked:
      break;
  }
  return "unchecked";
}

std::string_view Name(Severity severity) {
  switch (severity) {
    case Severity::kNote:
      return "note";
    case Severity::kWarning:
      return "warning";
    case Severity::kError:
      break;
  }
  return "error";
}

std::string Describe(const Finding& finding) {
  std::string text;
  if (finding.offset) absl::StrAppend(&text, "byte ", *finding.offset, ": ");
  if (finding.tensor)
    absl::StrAppend(&text, "tensor ", Quote(*finding.tensor), ": ");
  text += finding.message;
  if (finding.count > 1)
    absl::StrAppend(&text, " (", Count(finding.count, "time"), ")");
  if (finding.rule != nullptr)
    absl::StrAppend(&text, " [", finding.rule->id, "]");
  return text;
}

Verdict Report::verdict() const {
  if (files.empty()) return Verdict::kUnchecked;
  return std::ranges::max_element(files, {}, &FileReport::verdict)->verdict;
}

}  // namespace tensorgate
