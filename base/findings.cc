#include "base/findings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/work.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kOverflowMessage =
    "more findings of this kind are not shown";
// Making a finding and comparing it with the others.
constexpr uint64_t kWorkPerFinding = 1 << 10;

// Returns the bytes that are left.
size_t Shorten(std::string& text) {
  if (text.size() > kLongestReported) text = std::string(Shortened(text));
  return text.size();
}

size_t ShortenTexts(Finding& finding) {
  return Shorten(finding.message) + Shorten(finding.file) +
         Shorten(finding.member) +
         (finding.tensor ? Shorten(*finding.tensor) : 0);
}

}  // namespace

void Findings::Add(const Rule& rule, std::string_view message, Place place) {
  Finding finding{.rule = &rule,
                  .severity = rule.severity,
                  .message = std::string(message),
                  .offset = place.offset};
  if (place.tensor) finding.tensor = std::string(Shortened(*place.tensor));
  Add(std::move(finding));
}

void Findings::Add(const absl::Status& status) {
  if (!status.ok()) Add(ToFinding(status));
}

void Findings::Add(Finding finding) {
  ++total_;
  if (std::ranges::count(lowered_, finding.rule) > 0)
    finding.severity = Severity::kWarning;
  if (!file_.empty()) {
    finding.file = file_;
    finding.message = absl::StrCat("in ", Quote(file_), ": ", finding.message);
  }
  if (finding.severity == Severity::kError) ++total_errors_;
  const size_t text_bytes = ShortenTexts(finding);
  CountWork(kWorkPerFinding + text_bytes);

  std::vector<std::string> globals = std::exchange(finding.globals, {});
  size_t of_this_rule = 0;
  for (Finding& earlier : list_) {
    if (earlier.rule != finding.rule) continue;
    ++of_this_rule;
    if (earlier.message == kOverflowMessage ||
        (earlier.tensor == finding.tensor &&
         earlier.message == finding.message)) {
      earlier.count += finding.count;
      return AddGlobals(std::move(globals), earlier);
    }
  }
  if (of_this_rule == kMaxPerRule ||
      (of_this_rule > 0 && text_bytes_ + text_bytes > kMaxTextBytes)) {
    finding = {.rule = finding.rule,
               .severity = finding.severity,
               .message = std::string(kOverflowMessage),
               .count = finding.count};
  } else {
    text_bytes_ += text_bytes;
  }
  AddGlobals(std::move(globals), list_.emplace_back(std::move(finding)));
}

void Findings::AddGlobals(std::vector<std::string> names, Finding& finding) {
  for (std::string& name : names) {
    if (globals_ == kMaxGlobals) return;
    CountWork(name.size() + finding.globals.size() * sizeof(std::string));
    if (std::ranges::count(finding.globals, name) > 0) continue;
    finding.globals.push_back(std::move(name));
    ++globals_;
  }
}

std::string Findings::SetFile(std::string name) {
  return std::exchange(file_, std::move(name));
}

Verdict Findings::verdict() const {
  Verdict verdict = Verdict::kOk;
  for (const Finding& finding : list_) {
    if (finding.severity == Severity::kError)
      verdict = std::max(verdict, finding.rule->verdict);
  }
  return verdict;
}

bool Findings::Has(const Rule& rule) const {
  return std::ranges::count(list_, &rule, &Finding::rule) > 0;
}

const Finding* Findings::refusal() const {
  const Finding* worst = nullptr;
  for (const Finding& finding : list_) {
    if (finding.severity != Severity::kError || !finding.rule->refuses_model)
      continue;
    if (worst == nullptr || finding.rule->verdict > worst->rule->verdict)
      worst = &finding;
  }
  return worst;
}

}  // namespace tensorgate
