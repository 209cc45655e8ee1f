// Prints docs/rules.md from the rule table.
#include <cstdio>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "tensorgate/rule.h"

namespace tensorgate {
namespace {

struct Section {
  Severity severity;
  Verdict verdict;
  std::string_view heading;
};

constexpr Section kSections[] = {
    {Severity::kError, Verdict::kUnsafe,
     "Unsafe\n\nAnother loader would run code, or reach outside the model's "
     "folder. Exit 1."},
    {Severity::kError, Verdict::kInvalid,
     "Invalid\n\nThe file is damaged, contradicts itself, or is a failed "
     "download. Exit 1."},
    {Severity::kError, Verdict::kUnchecked,
     "Unchecked\n\nThe file was not fully understood. Exit 2."},
    {Severity::kWarning, Verdict::kOk,
     "Warnings\n\nThe verdict stays `ok`. Exit 1 with `--strict`."},
    {Severity::kNote, Verdict::kOk,
     "Notes\n\nThey change neither the verdict nor the exit code."},
};

std::string TableCell(std::string_view text) {
  std::string cell;
  bool in_code = false;
  for (const char c : text) {
    if (c == '`') in_code = !in_code;
    if (c == '|' || (!in_code && (c == '<' || c == '*' || c == '_')))
      cell += '\\';
    cell += c;
  }
  return cell;
}

std::string Page() {
  std::string page =
      "<!-- Generated: tools/bazel run //tools/docs:rules_page > docs/rules.md "
      "-->\n"
      "# Rules\n\n"
      "Every finding names one of these rules, and their ids are stable. "
      "`tensorgate explain RULE` prints the same text.\n";
  for (const Section& section : kSections) {
    absl::StrAppend(&page, "\n## ", section.heading,
                    "\n\n| Rule | Meaning |\n|---|---|\n");
    for (const Rule* rule : AllRules()) {
      if (rule->severity == section.severity &&
          rule->verdict == section.verdict)
        absl::StrAppend(&page, "| `", rule->id, "` | ",
                        TableCell(rule->explanation), " |\n");
    }
  }
  return page;
}

}  // namespace

}  // namespace tensorgate

int main() {
  return std::fputs(tensorgate::Page().c_str(), stdout) < 0 ? 1 : 0;
}
