#ifndef TENSORGATE_FUZZ_REPORT_ORACLE_H_
#define TENSORGATE_FUZZ_REPORT_ORACLE_H_

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/rules/common.h"
#include "base/utf8.h"
#include "fuzz/oracle.h"
#include "tensorgate/report.h"
#include "tensorgate/text.h"

namespace tensorgate::fuzz {

// No finding is internal or unprintable, and the verdict follows from them.
inline void CheckReport(const FileReport& report) {
  bool has_error = false;
  for (const Finding& finding : report.findings) {
    FUZZ_CHECK(finding.rule != &rules::kInternalError, finding.message);
    FUZZ_CHECK(FindRule(finding.rule->id) == finding.rule,
               "not in the table: ", finding.rule->id);
    FUZZ_CHECK(IsUtf8(finding.message) &&
                   std::ranges::none_of(finding.message, absl::ascii_iscntrl),
               Escape(finding.message));
    has_error |= finding.severity == Severity::kError;
  }
  FUZZ_CHECK(has_error == (report.verdict != Verdict::kOk));
}

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_REPORT_ORACLE_H_
